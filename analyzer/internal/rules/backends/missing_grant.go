package backends

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var missingGrant = rule.Rule{
	ID: "missing-grant", Severity: finding.Error, Missing: true,
	Summary: "A Gateway API reference across namespaces without a ReferenceGrant.",
	Check: func(pass *rule.Pass) {
		var grants grantIndex
		for _, ref := range pass.Graph.References() {
			// An absent target that is an error has its own finding, whose fix may need no grant.
			if !ref.NeedsGrant() || ref.Severity() > finding.Note || isMeshRoute(ref.From) {
				continue
			}
			if grants == nil {
				grants = indexGrants(pass.Graph)
			}
			checkGrant(pass, ref, grants)
		}
	},
}

// isMeshRoute is true if all the route's parents are Services.
// A mesh's clients can reach any namespace anyway, so it asks for no grant.
func isMeshRoute(route *object.Object) bool {
	parents := route.Get("spec", "parentRefs")
	for parent := range parents.Items() {
		if parent.Get("kind").Str() != kinds.Service.Kind {
			return false
		}
	}
	return parents.Len() > 0
}

// grantIndex files ReferenceGrants under their own namespace, and under the namespaces that they admit.
type grantIndex map[grantKey][]*object.Object

type grantKey struct {
	// namespace is empty for a grant that does not state its own, and so may be anywhere.
	namespace string
	// from is a namespace, everyGrant or unknownSource.
	from string
}

// These cannot be the names of namespaces.
const (
	everyGrant    = "*"
	unknownSource = "?"
)

func indexGrants(scope *graph.Scope) grantIndex {
	grants := grantIndex{}
	for grant := range scope.Visible(kinds.ReferenceGrant) {
		namespace := grant.Namespace
		if grant.NamespaceGuessed || grant.NamespaceUnknown {
			namespace = ""
		}
		for _, from := range append(admittedNamespaces(grant), everyGrant) {
			key := grantKey{namespace, from}
			grants[key] = append(grants[key], grant)
		}
	}
	return grants
}

func admittedNamespaces(grant *object.Object) []string {
	sources := grant.Get("spec", "from")
	if grant.Role != object.Whole || sources.IsUnknown() {
		return []string{unknownSource}
	}
	var namespaces []string
	for from := range sources.Items() {
		if !isPlainText(from.Get("namespace")) {
			return []string{unknownSource}
		}
		namespaces = append(namespaces, from.Get("namespace").Str())
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

// allowing returns a grant in the namespace that allows the reference, or may, or else nil.
func (x grantIndex) allowing(namespace string, ref *graph.Reference) *object.Object {
	sources := []string{ref.From.Namespace, unknownSource}
	if ref.From.NamespaceGuessed {
		sources = []string{everyGrant}
	}
	for _, from := range sources {
		for _, grant := range x[grantKey{namespace, from}] {
			if isGranted(grant, ref) {
				return grant
			}
		}
	}
	return nil
}

func checkGrant(pass *rule.Pass, ref *graph.Reference, grants grantIndex) {
	if grants.allowing(ref.Namespace, ref) != nil || grants.allowing("", ref) != nil {
		return
	}
	fault := rule.Fault{
		Object:  ref.From,
		At:      cmp.Or(ref.Holder.Get("namespace"), ref.At),
		Target:  ref.From.Kind + "/" + ref.From.Namespace + " " + ref.Sought(),
		Message: fmt.Sprintf("%s %s %s, but no ReferenceGrant there allows it", ref.From, ref.Verb(), ref.Sought()),
		Help: fmt.Sprintf(
			"Add a ReferenceGrant in namespace %s, from {group: %s, kind: %s, namespace: %s} to {group: \"\", kind: %s}.",
			ref.Namespace, ref.From.Group, ref.From.Kind, ref.From.Namespace, ref.Kind,
		),
	}
	if grant := grants.allowing(ref.From.Namespace, ref); grant != nil {
		fault.Help = fmt.Sprintf("%s would allow it, but a grant must be in the target's namespace: move it to %s.", grant, ref.Namespace)
		fault.Related = []source.Related{grant.Related()}
	}
	if len(ref.Targets) > 0 {
		fault.Related = append(fault.Related, ref.Targets[0].Related())
	}
	partial := slices.ContainsFunc(pass.Unit.PossibleCreators, func(creator object.PossibleCreator) bool { return creator.Partial })
	if partial || ref.From.NamespaceGuessed || len(ref.Targets) == 0 && ref.Status != graph.External {
		fault.Severity = finding.Note
	}
	pass.Report(fault)
}

func isGranted(grant *object.Object, ref *graph.Reference) bool {
	mayBe := func(stated *value.Node, wanted string) bool { return !isPlainText(stated) || stated.Str() == wanted }
	hasEntry := func(list *value.Node, fits func(*value.Node) bool) bool {
		return list.IsUnknown() || slices.ContainsFunc(slices.Collect(list.Items()), fits)
	}
	return grant.Role != object.Whole && grant.Role != object.External ||
		hasEntry(grant.Get("spec", "from"), func(from *value.Node) bool {
			return mayBe(from.Get("group"), ref.From.Group) && mayBe(from.Get("kind"), ref.From.Kind) &&
				(ref.From.NamespaceGuessed || mayBe(from.Get("namespace"), ref.From.Namespace))
		}) && hasEntry(grant.Get("spec", "to"), func(to *value.Node) bool {
			return mayBe(to.Get("group"), ref.Group) && mayBe(to.Get("kind"), ref.Kind) &&
				(to.Get("name").Str() == "" || ref.At.IsUnknown() || mayBe(to.Get("name"), ref.Key().Name))
		})
}
