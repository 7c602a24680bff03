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
	ID: "missing-grant", Severity: finding.Error,
	Summary: "A Gateway API reference across namespaces without a ReferenceGrant.",
	Check: func(pass *rule.Pass) {
		var grants map[string][]*object.Object
		for _, ref := range pass.Graph.References() {
			// An absent target that is an error has its own finding, whose fix may need no grant.
			if !ref.NeedsGrant() || ref.Severity() > finding.Note || isMeshRoute(ref.From) {
				continue
			}
			if grants == nil {
				grants = grantsByNamespace(pass.Graph)
			}
			checkGrant(pass, ref, grants)
		}
	},
}

// isMeshRoute is true if all the route's parents are Services. A mesh's clients can reach any namespace anyway, so it asks for no grant.
func isMeshRoute(route *object.Object) bool {
	parents := route.Get("spec", "parentRefs")
	for parent := range parents.Items() {
		if parent.Get("kind").Str() != kinds.Service.Kind {
			return false
		}
	}
	return parents.Len() > 0
}

// grantsByNamespace files those whose namespace is not stated under "", as they may be anywhere.
func grantsByNamespace(scope *graph.Scope) map[string][]*object.Object {
	grants := map[string][]*object.Object{}
	for grant := range scope.Visible(graph.ReferenceGrant) {
		namespace := grant.Namespace
		if grant.NamespaceGuessed || grant.NamespaceUnknown {
			namespace = ""
		}
		grants[namespace] = append(grants[namespace], grant)
	}
	return grants
}

func checkGrant(pass *rule.Pass, ref *graph.Reference, grants map[string][]*object.Object) {
	allows := func(grant *object.Object) bool { return isGranted(grant, ref) }
	if slices.ContainsFunc(grants[ref.Namespace], allows) || slices.ContainsFunc(grants[""], allows) {
		return
	}
	fault := rule.Fault{
		Object: ref.From, At: cmp.Or(ref.Holder.Get("namespace"), ref.At), Target: ref.From.Kind + "/" + ref.From.Namespace + " " + ref.Sought(),
		Message: fmt.Sprintf("%s %s %s, but no ReferenceGrant there allows it", ref.From, ref.Verb(), ref.Sought()),
		Help: fmt.Sprintf("Add a ReferenceGrant in namespace %s, from {group: %s, kind: %s, namespace: %s} to {group: \"\", kind: %s}.",
			ref.Namespace, ref.From.Group, ref.From.Kind, ref.From.Namespace, ref.Kind),
	}
	if misplaced := slices.IndexFunc(grants[ref.From.Namespace], allows); misplaced >= 0 {
		grant := grants[ref.From.Namespace][misplaced]
		fault.Help = fmt.Sprintf("%s would allow it, but a grant must be in the target's namespace: move it to %s.", grant, ref.Namespace)
		fault.Related = []source.Related{grant.Related()}
	}
	if len(ref.Targets) > 0 {
		fault.Related = append(fault.Related, ref.Targets[0].Related())
	}
	partial := slices.ContainsFunc(pass.Unit.Makers, func(maker object.Maker) bool { return maker.Partial })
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
