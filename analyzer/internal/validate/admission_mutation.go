package validate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// mutators are the kinds that change objects before they are validated. Each names what it changes in lists under
// the keys "resources" or "kinds".
var mutators = [...]struct {
	kind kinds.GroupKind
	// needs is a key that the object has if it mutates, where the kind also does other things.
	needs string
}{
	{kind: kinds.GroupKind{Group: admissionGroup, Kind: "MutatingWebhookConfiguration"}},
	{kind: kinds.GroupKind{Group: admissionGroup, Kind: "MutatingAdmissionPolicy"}},
	{kind: kinds.GroupKind{Group: "kyverno.io", Kind: "ClusterPolicy"}, needs: "mutate"},
	{kind: kinds.GroupKind{Group: "kyverno.io", Kind: "Policy"}, needs: "mutate"},
	{kind: kinds.GroupKind{Group: "policies.kyverno.io", Kind: "MutatingPolicy"}},
	{kind: kinds.GroupKind{Group: "mutations.gatekeeper.sh", Kind: "Assign"}},
	{kind: kinds.GroupKind{Group: "mutations.gatekeeper.sh", Kind: "AssignMetadata"}},
	{kind: kinds.GroupKind{Group: "mutations.gatekeeper.sh", Kind: "ModifySet"}},
}

// mayBeMutated reports whether the input has a mutating policy for the request's kind, or for that of its workload.
func (r *admissionRequest) mayBeMutated() bool {
	return r.admission.mutates(r.kind.Kind) || r.admission.mutates(r.object.Kind)
}

func (a *admission) mutates(kind string) bool {
	return a.mutated.Get(kind, func() bool {
		for _, mutator := range mutators {
			for o := range a.lookup.Visible(mutator.kind) {
				hasKey := func(node *value.Node) bool { return node.Key() == mutator.needs }
				if (mutator.needs == "" || holds(o.Root, hasKey)) && namesKind(o, kind) {
					return true
				}
			}
		}
		return false
	})
}

func namesKind(mutator *object.Object, kind string) bool {
	names := []string{"*", kind, guessResource(kind)}
	return holds(mutator.Root, func(node *value.Node) bool {
		if node.Key() != "resources" && node.Key() != "kinds" {
			return false
		}
		for item := range node.Items() {
			// Kyverno also takes v1/Pod.
			name := item.Str()
			if slices.Contains(names, name) || strings.HasSuffix(name, "/"+kind) {
				return true
			}
		}
		return false
	})
}

// guessResource gives the name by which the API knows a kind, unless its CRD says otherwise.
func guessResource(kind string) string {
	name := strings.ToLower(kind)
	if strings.HasSuffix(name, "ay") || strings.HasSuffix(name, "ey") {
		return name + "s"
	}
	plural, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})
	return plural.Resource
}
