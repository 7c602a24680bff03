package references

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var (
	virtualService  = kinds.GroupKind{Group: "networking.istio.io", Kind: "VirtualService"}
	destinationRule = kinds.GroupKind{Group: "networking.istio.io", Kind: "DestinationRule"}
)

// checkSubsets finds the subsets that a VirtualService routes to and no DestinationRule of that host defines.
func checkSubsets(pass *rule.Pass) {
	for _, route := range pass.Graph.OfKind(virtualService) {
		if route.Role != object.Whole || route.NamespaceUnknown {
			continue
		}
		route.Get("spec").Walk(func(destination *value.Node) bool {
			if isFinalText(destination.Get("subset")) && isFinalText(destination.Get("host")) {
				checkSubset(pass, route, destination)
			}
			return true
		})
	}
}

func isFinalText(node *value.Node) bool { return node.InClear() != "" && graph.IsKnown(node) }

// destinationRules are those that a unit may meet.
type destinationRules struct {
	byHost map[string][]*object.Object
	// vague have a host with a wildcard or an unknown part, or one that a guessed namespace decides.
	vague []*object.Object
}

func indexDestinationRules(scope *graph.Scope) destinationRules {
	rules := destinationRules{byHost: map[string][]*object.Object{}}
	for o := range scope.Visible(destinationRule) {
		host := o.Get("spec", "host")
		if !isFinalText(host) || strings.Contains(host.Str(), "*") || o.NamespaceUnknown {
			rules.vague = append(rules.vague, o)
			continue
		}
		name, _, _ := strings.Cut(host.Str(), ".")
		rules.byHost[name] = append(rules.byHost[name], o)
	}
	return rules
}

// of lists the rules that apply to a route's host, or may.
func (r destinationRules) of(route *object.Object, host string) []*object.Object {
	full := graph.FullHost(host, route.Namespace)
	name, _, _ := strings.Cut(host, ".")
	return slices.DeleteFunc(slices.Concat(r.byHost[name], r.vague), func(o *object.Object) bool {
		own := o.Get("spec", "host")
		if !isFinalText(own) || o.NamespaceUnknown {
			return false
		}
		joinedByGuess := (o.NamespaceGuessed || route.NamespaceGuessed) && (own.Str() == name || host == name) &&
			!strings.Contains(own.Str(), "*")
		return !joinedByGuess && !registry.Pattern(graph.FullHost(own.Str(), o.Namespace)).Matches(full)
	})
}

func checkSubset(pass *rule.Pass, route *object.Object, destination *value.Node) {
	wanted, host := destination.Get("subset"), destination.Get("host")
	all := graph.Derived(pass.Graph, indexDestinationRules)
	defined := map[string]*object.Object{}
	for _, o := range all.of(route, host.Str()) {
		subsets := o.Get("spec", "subsets")
		if o.Role != object.Whole || subsets.IsUnknown() {
			return
		}
		for subset := range subsets.Items() {
			if !isFinalText(subset.Get("name")) || subset.Get("name").Str() == wanted.Str() {
				return
			}
			defined[subset.Get("name").Str()] = o
		}
	}
	fault := rule.Fault{
		Severity: finding.Warning, Object: route, At: wanted, Missing: true,
		Target:  fmt.Sprintf("subset %s of %s", wanted, host),
		Message: fmt.Sprintf("%s routes to the subset %q of %s, which no DestinationRule defines", route, wanted, host),
		Help:    "Add a DestinationRule for that host with this subset, or remove the field. Istio answers 503 until then.",
	}
	names := slices.Sorted(maps.Keys(defined))
	switch typo := slices.IndexFunc(names, func(name string) bool { return nearmiss.Typo(name, wanted.Str()) }); {
	case typo >= 0:
		fault.Severity = finding.Error
		fault.Missing = false
		fault.Help = fmt.Sprintf("%s has a similar one; did you mean %q?", defined[names[typo]], names[typo])
		fault.Related = []source.Related{defined[names[typo]].Related()}
	case len(names) > 0:
		fault.Help = fmt.Sprintf("The host has the subsets %s: use one of them, or add this one.", strings.Join(names, ", "))
		fault.Related = []source.Related{defined[names[0]].Related()}
	case len(all.byHost)+len(all.vague) == 0:
		fault.Severity = finding.Note
		fault.Help = "That is fine if the DestinationRule is applied from somewhere else."
	}
	pass.Report(fault)
}
