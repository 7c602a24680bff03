// Package absence words the finding for a reference whose target is absent, for the rules that share it.
package absence

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// Report gives a finding for each absent target of the registry's rows for this rule. A target in
// another cluster is left to cross-cluster-reference.
func Report(pass *rule.Pass, id string) {
	for ref := range pass.Graph.ReferencesFor(id) {
		ReportOne(pass, ref)
	}
}

// ReportOne is Report for one reference.
func ReportOne(pass *rule.Pass, ref *graph.Reference) {
	if ref.Severity() != 0 && ref.Reason != graph.OtherCluster {
		pass.Report(Fault(pass.Graph, ref))
	}
}

// Fault describes one absent target.
func Fault(scope *graph.Scope, ref *graph.Reference) rule.Fault {
	fault := rule.Fault{Severity: ref.Severity(), Object: ref.From, At: ref.At, Missing: ref.IsMissing()}
	if ref.Selector != nil {
		describeSelection(&fault, scope, ref)
	} else {
		describeName(&fault, scope, ref)
	}
	switch {
	case ref.Unlisted != nil:
		fault.Help = fmt.Sprintf("%s is in a file that the kustomization does not list: add that file to its resources.", ref.Unlisted)
		fault.Related = append(fault.Related, ref.Unlisted.Related())
	case ref.Creator != nil:
		fault.Help = fmt.Sprintf("klint cannot tell: %s may make it.", ref.Creator.What)
		fault.Related = append(fault.Related, source.Related{Message: "what may make it", At: ref.Creator.At})
	}
	if ref.Selector == nil {
		describeID(&fault, scope, ref)
	}
	return fault
}

func describeName(fault *rule.Fault, scope *graph.Scope, ref *graph.Reference) {
	state := "does not exist"
	switch {
	case ref.Reason == graph.Deleted:
		state = "is being deleted"
	case ref.Reason == graph.OtherCluster:
		state = "exists only in another cluster"
	case ref.Reason == graph.LacksPrefix:
		state = "Traefik does not know by that name"
	case ref.Reason == graph.ShortHost:
		state = "Istio takes as a full host name, which no Service has"
	case fault.Severity == finding.Note:
		state = "is not in the input"
	}
	fault.Message = fmt.Sprintf("%s %s %s, which %s", ref.From, ref.Verb(), ref.Sought(), state)
	fault.Target = object.Key{GroupKind: ref.GroupKind, Namespace: ref.Namespace, Name: ref.Name}.String()
	fault.Help = helpForName(scope, ref)
	if ref.Candidate != nil {
		fault.Related = []source.Related{ref.Candidate.Related()}
	}
}

func helpForName(scope *graph.Scope, ref *graph.Reference) string {
	candidate := ref.Candidate
	switch ref.Reason {
	case graph.Misspelt, graph.OptionalMisspelt:
		return fmt.Sprintf("%s exists; did you mean %q?", candidate, candidate.Name)
	case graph.ShortHost:
		return fmt.Sprintf("Istio expands only a host with no dot: write %s.", graph.FullHost(candidate.Name, candidate.Namespace))
	case graph.LacksPrefix:
		return fmt.Sprintf("Traefik puts the namespace before the name: write %s%s.", graph.TraefikID(candidate), graph.TraefikProvider)
	case graph.HasTheKeys:
		return fmt.Sprintf("%s has the keys that the pod asks for, and nothing uses it; did you mean %q?", candidate, candidate.Name)
	case graph.OnlyUnused:
		return fmt.Sprintf("%s is the only %s here that nothing uses; did you mean %q?", candidate, ref.Kind, candidate.Name)
	case graph.Renamed:
		if candidate.Resource != nil {
			return fmt.Sprintf(
				"That is the resource's logical name, but the object gets a generated one (%s): refer to its metadata.name, "+
					"or give it a fixed name.",
				candidate,
			)
		}
		return fmt.Sprintf(
			"The build renames it to %q, but does not rewrite this field: write that name here, "+
				"or add a nameReference configuration.",
			candidate.Name,
		)
	case graph.OtherNamespace, graph.SharedElsewhere:
		return fmt.Sprintf("%s is in namespace %s, not %s: %s.", candidate, candidate.Namespace, ref.Namespace, acrossNamespaces(ref))
	case graph.OtherKind:
		if candidate.Namespaced() && !ref.From.Namespaced() {
			return fmt.Sprintf(
				"%s has that name, but a %s cannot refer to a %s: make it a %s.",
				candidate, ref.From.Kind, candidate.Kind, ref.Kind,
			)
		}
		return fmt.Sprintf("%s has that name; did you mean the kind %s?", candidate, candidate.Kind)
	case graph.Deleted:
		return fmt.Sprintf("Keep the %s, or remove this reference with it.", ref.Kind)
	case graph.OtherCluster:
		return helpForClusters(ref)
	case graph.GuessedNamespace:
		return fmt.Sprintf("%s fits if both are applied to one namespace: state the namespace on both, or pass --namespace.", candidate)
	case graph.MadeElsewhere:
		return fmt.Sprintf(
			"That is fine if something else makes the %s before this is applied.%s",
			ref.Kind, listSiblings(scope.Siblings(ref)),
		)
	case graph.UnmanagedNamespace:
		return fmt.Sprintf("That is fine if namespace %s is deployed from somewhere else.", ref.Namespace)
	}
	if ref.GroupKind == kinds.Namespace {
		return "Add the Namespace, since neither kubectl nor Flux creates it, or correct the name."
	}
	return fmt.Sprintf("Add the %s, or correct the name.%s", ref.Kind, listSiblings(scope.Siblings(ref)))
}

func acrossNamespaces(ref *graph.Reference) string {
	if ref.Edge.NeedsGrant {
		return "set this reference's namespace to " + ref.Candidate.Namespace + ", where a ReferenceGrant must allow it"
	}
	if ref.Edge.Form == registry.SlashForm {
		return "write " + ref.Candidate.Namespace + "/" + ref.Candidate.Name
	}
	if ref.Edge.Form == registry.TraefikForm {
		return "write " + graph.TraefikID(ref.Candidate) + graph.TraefikProvider
	}
	if ref.Edge.Namespace.IsSet() {
		return "set this reference's namespace to " + ref.Candidate.Namespace
	}
	return "put both in one namespace"
}

func helpForClusters(ref *graph.Reference) string {
	return fmt.Sprintf(
		"%s goes through provider %s, and %s through %s: use one provider for both, or make the target in this cluster too.",
		ref.From, ref.From.Cluster.Name, ref.Candidate, ref.Candidate.Cluster.Name,
	)
}

func listSiblings(siblings []*object.Object) string {
	const most = 5
	var names []string
	for _, sibling := range siblings[:min(len(siblings), most)] {
		names = append(names, fmt.Sprintf("%q", sibling.Name))
	}
	switch {
	case len(names) == 0:
		return ""
	case len(siblings) > most:
		return fmt.Sprintf(" There are %s and %d more.", strings.Join(names, ", "), len(siblings)-most)
	case len(names) == 1:
		return " There is only " + names[0] + "."
	}
	return " There are " + strings.Join(names, ", ") + "."
}

func describeSelection(fault *rule.Fault, scope *graph.Scope, ref *graph.Reference) {
	selected := "pod"
	if ref.GroupKind == kinds.Service {
		selected = "Service"
	}
	state := "but no " + selected + " has these labels"
	switch {
	case ref.Reason == graph.Deleted:
		state = "but the last of them is being deleted"
	case ref.Reason == graph.OtherCluster:
		state = "but those exist only in another cluster"
	case ref.Selector.SelectsAll():
		state = "but there is none"
	case fault.Severity == finding.Note:
		state = "but no " + selected + " in the input has these labels"
	}
	with := "with " + ref.Selector.String()
	if ref.Selector.SelectsAll() {
		with = "with any labels"
	}
	fault.Message = fmt.Sprintf("%s %s %ss %s%s, %s", ref.From, ref.Verb(), selected, with, ref.Searched(), state)
	closest, labels := scope.Closest(ref)
	if closest == nil {
		fault.Help = fmt.Sprintf(
			"The input has no %s%s: unless it is deployed from somewhere else, add it or correct the namespace.",
			selected, cmp.Or(ref.Searched(), " in that namespace"),
		)
		return
	}
	fault.Related = []source.Related{closest.Related()}
	owner := closest.String()
	if ref.GroupKind == kinds.Pod && closest.GroupKind != kinds.Pod {
		owner = "the pod template of " + owner
	}
	has := "no labels"
	if labels.Len() > 0 {
		has = "the labels " + graph.FormatLabels(labels)
	}
	fault.Help = helpForSelection(ref, fmt.Sprintf("%s has %s", owner, has), ref.Selector.Unmet(labels, closest.GroupKind))
}

func helpForSelection(ref *graph.Reference, nearest string, unmet *graph.Selector) string {
	switch ref.Reason {
	case graph.OtherNamespace:
		if ref.Edge.Rule == registry.MonitorRule {
			return fmt.Sprintf(
				"%s fits, but is in namespace %s: name that in spec.namespaceSelector.matchNames.",
				ref.Candidate, ref.Candidate.Namespace,
			)
		}
		return fmt.Sprintf(
			"%s fits, but is in namespace %s, and a selector sees only its own: put both in one namespace.",
			ref.Candidate, ref.Candidate.Namespace,
		)
	case graph.WrongLabels:
		if ref.GroupKind == kinds.Service {
			return fmt.Sprintf(
				"That is the pod selector of the Service, but a ServiceMonitor selects by the Service's own metadata.labels, "+
					"and %s. Add %s to them.",
				nearest,
				unmet,
			)
		}
		return fmt.Sprintf(
			"Those are the labels of the %s itself, but only its pods' count, and %s. Add %s there.",
			ref.Candidate.Kind, nearest, unmet,
		)
	case graph.Deleted:
		return fmt.Sprintf("Keep %s, or remove this %s with it.", ref.Candidate, ref.From.Kind)
	case graph.OtherCluster:
		return helpForClusters(ref)
	case graph.GuessedNamespace:
		return fmt.Sprintf(
			"%s fits if both are applied to one namespace: state the namespace on both, or pass --namespace.",
			ref.Candidate,
		)
	case graph.SelfLabelled:
		return fmt.Sprintf("That is fine if the pods of %s give themselves %s.", ref.Candidate, unmet)
	}
	return fmt.Sprintf("The nearest: %s, not %s. Change the selector or the labels.", nearest, unmet)
}
