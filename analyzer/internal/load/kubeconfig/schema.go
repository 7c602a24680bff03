package kubeconfig

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// shape is what the loader takes at one place.
type shape struct {
	// kind is Unknown where it takes anything.
	kind value.Kind
	// keys are those of a map with fixed keys. Other maps, and lists, hold any number of each.
	keys []key
	each *shape
	// public values are no credentials, so they may be shown.
	public bool
}

type key struct {
	name  string
	shape *shape
}

var (
	plain      = &shape{kind: value.String, public: true}
	private    = &shape{kind: value.String}
	flag       = &shape{kind: value.Bool, public: true}
	plainList  = &shape{kind: value.List, each: plain}
	extensions = &shape{
		kind: value.List,
		each: &shape{kind: value.Map, keys: []key{{"name", plain}, {"extension", &shape{kind: value.Unknown}}}},
	}

	cluster = &shape{kind: value.Map, keys: []key{
		{"server", plain}, {"tls-server-name", plain}, {"proxy-url", plain},
		// A key that was pasted in place of a certificate must stay hidden too.
		{"certificate-authority", plain}, {"certificate-authority-data", private},
		{"insecure-skip-tls-verify", flag}, {"disable-compression", flag}, {"extensions", extensions},
	}}
	variable = &shape{kind: value.Map, keys: []key{{"name", plain}, {"value", private}}}
	plugin   = &shape{kind: value.Map, keys: []key{
		{"apiVersion", plain}, {"command", plain}, {"args", plainList}, {"env", &shape{kind: value.List, each: variable}},
		{"installHint", plain}, {"interactiveMode", plain}, {"provideClusterInfo", flag},
	}}
	authProvider = &shape{kind: value.Map, keys: []key{{"name", plain}, {"config", &shape{kind: value.Map, each: private}}}}
	user         = &shape{kind: value.Map, keys: []key{
		{"client-certificate", plain}, {"client-certificate-data", private}, {"client-key", plain}, {"client-key-data", private},
		{"token", private}, {"tokenFile", plain}, {"username", plain}, {"password", private},
		{"as", plain}, {"as-uid", plain}, {"as-groups", plainList}, {"as-user-extra", &shape{kind: value.Map, each: plainList}},
		{"exec", plugin}, {"auth-provider", authProvider}, {"extensions", extensions},
	}}
	context = &shape{kind: value.Map, keys: []key{{"cluster", plain}, {"user", plain}, {"namespace", plain}, {"extensions", extensions}}}

	top = &shape{kind: value.Map, keys: []key{
		{"apiVersion", plain}, {"kind", plain}, {"current-context", plain},
		{"clusters", &shape{kind: value.List, each: &shape{kind: value.Map, keys: []key{{"name", plain}, {"cluster", cluster}}}}},
		{"contexts", &shape{kind: value.List, each: &shape{kind: value.Map, keys: []key{{"name", plain}, {"context", context}}}}},
		{"users", &shape{kind: value.List, each: &shape{kind: value.Map, keys: []key{{"name", plain}, {"user", user}}}}},
		{"preferences", &shape{kind: value.Map, keys: []key{{"colors", flag}, {"extensions", extensions}}}},
		{"extensions", extensions},
	}}
)

// field is the shape under a key, or nil for a key that the loader drops.
func (s *shape) field(name string) *shape {
	if s == nil {
		return nil
	}
	if i := slices.IndexFunc(s.keys, func(k key) bool { return k.name == name }); i >= 0 {
		return s.keys[i].shape
	}
	return s.each
}

// misspelt returns the key that a name is a near miss of.
func (s *shape) misspelt(name string) (string, bool) {
	for _, k := range s.keys {
		if nearmiss.Typo(name, k.name) {
			return k.name, true
		}
	}
	return "", false
}
