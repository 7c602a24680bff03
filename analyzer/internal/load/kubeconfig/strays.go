package kubeconfig

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// intent is where the author meant a key that the loader drops.
type intent struct {
	// home may have no node: a key can belong in a map that is empty or absent.
	home place
	// via is the key of home, where that lies below the key as written.
	via, name, help string
	misplaced       bool
}

// checkKeys reports the keys of a map that the loader drops. Several that are indented wrongly are one fault.
func (in *inspection) checkKeys(here *place) {
	misplaced := -1
	for name, field := range here.node.Fields() {
		if here.shape.field(name) != nil || value.HasPlaceholder(name) {
			continue
		}
		flaw := object.Flaw{
			At: field.KeySpan(), Path: in.root.PathTo(field), Severity: finding.Note, Section: here.section, Index: here.index,
			Message: fmt.Sprintf("clients silently ignore the key %q here", name), Help: "Remove it, unless another tool reads it.",
		}
		if !field.IsSet() {
			// A credential that slipped onto a line of its own reads as a key.
			flaw.Message, flaw.At.Secret, flaw.Path = "clients silently ignore this key", true, in.root.PathTo(here.node)
		}
		meant, found := here.intentOf(name)
		if !found || object.Given(meant.home.node.Get(meant.name)) != nil {
			in.flaws = append(in.flaws, flaw)
			continue
		}
		in.lose(here, meant, field)
		flaw.At, flaw.Severity, flaw.Help = field.KeySpan(), finding.Warning, meant.help
		flaw.Message = fmt.Sprintf("clients silently ignore the key %q here", name)
		if lacking := meant.leavesWithout(); lacking != "" {
			flaw.Severity, flaw.Message = finding.Error, flaw.Message+", which leaves them without "+lacking
		}
		if meant.home.shape == top {
			flaw.Section = ""
		}
		switch {
		case !meant.misplaced:
			in.flaws = append(in.flaws, flaw)
		case misplaced < 0:
			misplaced, in.flaws = len(in.flaws), append(in.flaws, flaw)
		case flaw.Severity > in.flaws[misplaced].Severity:
			in.flaws[misplaced] = flaw
		}
	}
}

func (in *inspection) lose(here *place, meant intent, field *value.Node) {
	if meant.home.node.Kind() == value.Map {
		in.losses = append(in.losses, loss{meant.home.node, meant.home.depth, unknownFor(meant.name, field)})
	} else {
		in.losses = append(in.losses, loss{here.node, here.depth, unknownFor(meant.via, field)})
	}
}

func (p *place) intentOf(name string) (intent, bool) {
	// A map that is there comes first: `name` beside `auth-provider` is its name, and otherwise the entry's.
	if meant, found := p.intentBelow(name); found && meant.home.node != nil {
		return meant, true
	}
	above := p.parent
	for name == "current-context" && above.shape != nil && above.shape != top {
		above = above.parent
	}
	if above.shape.field(name) != nil && name != "extensions" {
		return intent{home: *above, name: name, misplaced: true, help: "It is indented too far: move it out."}, true
	}
	if right, found := p.shape.misspelt(name); found {
		return intent{home: *p, name: right, help: fmt.Sprintf("Did you mean %q?", right)}, true
	}
	return p.intentBelow(name)
}

func (p *place) intentBelow(name string) (intent, bool) {
	for _, k := range p.shape.keys {
		if k.shape.keys != nil && k.shape.field(name) != nil {
			home := place{node: p.node.Get(k.name), shape: k.shape, parent: p, depth: p.depth + 1}
			return intent{
				home:      home,
				via:       k.name,
				name:      name,
				misplaced: true,
				help:      fmt.Sprintf("Indent it so that it stands under %q.", k.name),
			}, true
		}
	}
	return intent{}, false
}

// leavesWithout names what a client cannot do without, if the lost key takes that away.
func (i intent) leavesWithout() string {
	const credentials = "credentials"
	switch home := i.home; {
	case home.shape == top:
		return map[string]string{"clusters": "a server", "contexts": "a context", "current-context": "a context", "users": credentials}[i.name]
	case home.shape == cluster && i.name == "server", home.shape == context && i.name == "cluster":
		return "a server"
	case home.shape == context && i.name == "user":
		return credentials
	case home.shape == user && slices.Contains(credentialKeys, i.name) && !HasCredentials(home.node):
		return credentials
	case home.shape == plugin || home.shape == authProvider:
		needed := slices.Contains([]string{"apiVersion", "command", "name", "config"}, i.name) ||
			i.name == "interactiveMode" && strings.HasSuffix(home.node.Get("apiVersion").Str(), "/v1")
		if needed && (home.node != nil || !HasCredentials(home.parent.node)) {
			return credentials
		}
	case home.section != "" && home.shape == top.field(home.section.ListKey()).each:
		return "this " + string(home.section)
	}
	return ""
}

var credentialKeys = []string{
	"token", "tokenFile", "exec", "auth-provider", "username", "password",
	"client-certificate", "client-certificate-data", "client-key", "client-key-data",
}

// HasCredentials reports whether a user's settings hold a whole way to sign in.
func HasCredentials(settings *value.Node) bool {
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return object.Given(settings.Get(name)) != nil })
	}
	return has("token", "tokenFile", "exec", "auth-provider") || has("username") && has("password") ||
		has("client-certificate", "client-certificate-data") && has("client-key", "client-key-data")
}
