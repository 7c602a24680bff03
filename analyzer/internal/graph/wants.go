package graph

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// Wants lists what further units could supply.
func (g *Graph) Wants() []object.Want {
	var wants []object.Want
	for _, scope := range g.checked {
		for _, ref := range scope.references {
			wants = append(wants, scope.wantsOf(ref)...)
		}
		if len(scope.own().byKind[ServiceMonitor])+len(scope.own().byKind[PodMonitor]) > 0 {
			wants = append(wants, object.Want{Words: []string{"serviceMonitorSelector"}}, object.Want{Words: []string{"podMonitorSelector"}})
		}
	}
	return wants
}

func (s *Scope) wantsOf(ref *Reference) (wants []object.Want) {
	if ref.borrowed || ref.Reason > sought {
		want := object.Want{Words: ref.words(), Labels: ref.Selector != nil, Fault: ref.Severity() > finding.Note, Home: folderOf(ref.From)}
		if ref.borrowed {
			want.Nearness = tree.SharedFolders(want.Home, folderOf(ref.Targets[0]))
		}
		wants = append(wants, want)
	}
	if ref.Reason == ForeignNamespace && !slices.ContainsFunc(ref.namespaces(), func(namespace string) bool { return s.staysForeign(ref, namespace) }) {
		for _, namespace := range ref.namespaces() {
			if s.isForeign(ref, namespace) {
				wants = append(wants, object.Want{Namespace: namespace})
			}
		}
	}
	if ref.NeedsGrant() {
		wants = append(wants, object.Want{Words: []string{ReferenceGrant.Kind}})
	}
	if ref.GroupKind == kinds.Gateway && ref.Namespace != ref.From.Namespace {
		wants = append(wants, object.Want{Words: []string{kinds.Namespace.Kind, ref.From.Namespace}})
	}
	return wants
}
