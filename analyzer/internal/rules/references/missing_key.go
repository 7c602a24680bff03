package references

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var missingKey = rule.Rule{
	ID: "missing-key", Severity: finding.Error, Missing: true,
	Summary: "A ConfigMap or Secret that exists but lacks the key, or the file that a subPath names.",
	Check: func(pass *rule.Pass) {
		known := keySets{}
		for ref := range pass.Graph.ReferencesFor("missing-reference") {
			if !ref.Edge.Key.IsSet() || ref.Optional || len(ref.Targets) == 0 {
				continue
			}
			keys := ref.Keys()
			if len(keys) == 0 && ref.Edge.DefaultKey != "" {
				keys = append(keys, new(value.NewString(ref.Edge.DefaultKey, ref.At.Span())))
			}
			for _, key := range keys {
				checkKey(pass, ref, key, known.of(ref))
			}
		}
		for o := range pass.Objects() {
			checkSubPaths(pass, o, known)
		}
	},
}

type keySets map[keySource]*keySet

// of returns the keys of a reference's targets, of which it must have some.
func (k keySets) of(ref *graph.Reference) *keySet {
	from := keySource{ref.Targets[0], len(ref.Targets), ref.Edge.Volume}
	if k[from] == nil {
		k[from] = keysOf(ref.Targets, ref.Edge.Volume)
	}
	return k[from]
}

// keySource identifies a set of keys, so that all the users of one large ConfigMap share it.
type keySource struct {
	first   *object.Object
	targets int
	volume  bool
}

type keySet struct {
	keys map[string]bool
	// open means that there may be further keys.
	open bool
	// secrets are those of the target's unit, where a slip in an env file makes a key of one.
	secrets *secret.Set
}

func keysOf(targets []*object.Object, volume bool) *keySet {
	set := &keySet{
		keys: map[string]bool{},
		open: !slices.ContainsFunc(targets, func(o *object.Object) bool { return o.Role != object.Fragment }),
	}
	var units []*object.Unit
	for _, target := range targets {
		if target.Unit != nil && !slices.Contains(units, target.Unit) {
			units = append(units, target.Unit)
		}
		set.open = set.open || target.Role == object.Opaque || isFilledIn(target)
		for _, field := range []string{"data", "stringData", "binaryData"} {
			if field == "binaryData" && !volume {
				continue
			}
			data := target.Get(field)
			set.open = set.open || data.IsSet() && data.Kind() != value.Map
			for key, entry := range data.Fields() {
				set.keys[entry.ShownKey()] = true
				set.open = set.open || value.HasPlaceholder(key)
			}
		}
		if target.GroupKind == kinds.Secret && target.Get("type").Str() == "kubernetes.io/service-account-token" {
			set.keys["token"] = true
			set.keys["ca.crt"] = true
			set.keys["namespace"] = true
			// OpenShift adds this one.
			set.keys["service-ca.crt"] = true
		}
	}
	set.secrets = object.SecretsOf(units...)
	return set
}

func isFilledIn(o *object.Object) bool {
	return slices.ContainsFunc(registry.FillingAnnotations(), func(key string) bool { return o.Annotation(key).Text() != "" })
}

func checkKey(pass *rule.Pass, ref *graph.Reference, key *value.Node, set *keySet) {
	if key.Str() == "" || set.open || set.keys[key.Str()] || value.HasFillInMarker(key.Str()) {
		return
	}
	target := ref.Targets[0]
	fault := rule.Fault{
		Object:  ref.From,
		At:      key,
		Related: []source.Related{target.Related()},
		Target:  target.Key().String(),
		Message: fmt.Sprintf("%s %s the key %q of %s, which has no such key", ref.From, ref.Verb(), key, target),
	}
	if ref.From.PodTemplate() != nil {
		fault.Message += ", so its pods will not start"
	}
	if pass.Graph.MayGainKeys(target) {
		fault.Severity = finding.Warning
	}
	switch {
	case target.Get("binaryData", key.Str()) != nil:
		fault.Help = "That key is in binaryData, which serves volumes but not variables: move it to data."
	case len(set.keys) == 0:
		fault.Severity = finding.Note
		fault.Message = fmt.Sprintf("%s %s the key %q of %s, which has no keys yet", ref.From, ref.Verb(), key, target)
		fault.Help = "That is fine if a program fills it in before the pods start."
	default:
		fault.Help = suggestKey(set, key.Str())
	}
	pass.Report(fault)
}

func suggestKey(set *keySet, wanted string) string {
	const most = 8
	keys := make([]string, 0, len(set.keys))
	for key := range set.keys {
		if set.secrets.Holds(key) {
			key = source.Mask
		}
		keys = append(keys, key)
	}
	if nearest, ok := nearmiss.Nearest(wanted, keys); ok {
		if strings.EqualFold(nearest, wanted) {
			return fmt.Sprintf("Did you mean %q? Keys are case-sensitive.", nearest)
		}
		return fmt.Sprintf("Did you mean %q?", nearest)
	}
	slices.Sort(keys)
	if len(keys) > most {
		keys = append(keys[:most], "…")
	}
	return fmt.Sprintf("Its keys are %s: use one of them, or add this one.", strings.Join(keys, ", "))
}
