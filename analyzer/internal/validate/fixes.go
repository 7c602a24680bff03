package validate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Each function here returns nil unless a fault has exactly one right correction.

// correction replaces a word with the only choice that it is a typo of.
func correction(word string, choices []string) *finding.Fix {
	near := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return !nearmiss.Typo(word, choice) })
	if len(near) != 1 || word == "" || slices.Contains(choices, word) {
		return nil
	}
	return &finding.Fix{Old: word, New: near[0]}
}

// keyFix is for an unknown field. A key that is right at another depth may as well be indented wrongly.
func (ov *objectValidator) keyFix(at path, node *value.Node) *finding.Fix {
	fix := correction(at.name(), ov.fieldsAt(at.parent()))
	if fix == nil || ov.mayBeOutdated(at) || node.ShownKey() != at.name() {
		return nil
	}
	below := shapeAt(ov.shape, at.parent().child(fix.New))
	takesList := below != nil && below.isList()
	if ov.hasRival(at, node, fix.New) || takesList != (node.Kind() == value.List) {
		return nil
	}
	if home, taken := ov.homeOf(at.name(), at.parent()); home != nil && !taken {
		return nil
	}
	return fix
}

// hasRival reports whether the key that was meant is written beside a wrong one, rightly or with another typo.
// A key from another file, or without a place, is no rival: a patch or a kustomization adds it, and will merge the two.
func (ov *objectValidator) hasRival(at path, node *value.Node, meant string) bool {
	parent, _ := at.parent().follow(ov.object.Root)
	known := ov.fieldsAt(at.parent())
	for key, sibling := range parent.Fields() {
		meansIt := key == meant || key != at.name() && !slices.Contains(known, key) && nearmiss.Typo(key, meant)
		hasPlace := sibling.KeySpan() != sibling.ValueSpan()
		if meansIt && hasPlace && sibling.KeySpan().File() == node.KeySpan().File() {
			return true
		}
	}
	return false
}

// choiceFix is for a value that an enum does not have.
func choiceFix(r *refusal) *finding.Fix {
	listed, isEnum := strings.CutPrefix(r.Detail, "supported values: ")
	if r.Type != field.ErrorTypeNotSupported || !isEnum || !r.isOnScalar() || r.onKey {
		return nil
	}
	return correction(r.node.InClear(), strings.Split(strings.Trim(listed, `"`), `", "`))
}

// binaryUnit matches a quantity such as 512MiB or 1gi. Without the i, as in 1GB, a unit may be decimal or binary.
var binaryUnit = lazy.Regexp(`^(\d+(?:\.\d+)?) ?([kKmMgGtTpP])[iI]B?$`)

// countsBytes matches the keys of sizes. Elsewhere a binary unit is itself the slip: cpu: 500mi means 500m.
var countsBytes = lazy.Regexp(`(?i)memory|storage|hugepages|size`)

// typeFix is for a value of the wrong type.
func typeFix(node *value.Node, wanted want) *finding.Fix {
	switch kind := node.Kind(); {
	case wanted == wantString && (kind == value.Bool || kind == value.Int || kind == value.Float):
		return &finding.Fix{Quote: true}
	case wanted == wantQuantity && countsBytes().MatchString(node.Key()):
		if parts := binaryUnit().FindStringSubmatch(node.InClear()); parts != nil {
			return &finding.Fix{Old: node.Str(), New: parts[1] + strings.ToUpper(parts[2]) + "i"}
		}
	}
	return nil
}

// unchangedKinds have the same fields, defaults and meaning in the API that replaces this one. Unless lists a field
// that the object must not have, and needs one that it must.
// Source: https://kubernetes.io/docs/reference/using-api/deprecation-guide/
var unchangedKinds = [...]struct{ apiVersion, kinds, unless, needs string }{
	{apiVersion: "apiregistration.k8s.io/v1beta1", kinds: "APIService"},
	{apiVersion: "apps/v1beta2", kinds: "DaemonSet Deployment ReplicaSet StatefulSet", needs: "spec.selector"},
	{apiVersion: "autoscaling/v2beta1", kinds: "HorizontalPodAutoscaler", unless: "spec.metrics"},
	{apiVersion: "autoscaling/v2beta2", kinds: "HorizontalPodAutoscaler"},
	{apiVersion: "batch/v1beta1", kinds: "CronJob"},
	{apiVersion: "coordination.k8s.io/v1beta1", kinds: "Lease"},
	{apiVersion: "extensions/v1beta1", kinds: "NetworkPolicy"},
	{apiVersion: "flowcontrol.apiserver.k8s.io/v1beta1", kinds: "FlowSchema"},
	{apiVersion: "flowcontrol.apiserver.k8s.io/v1beta2", kinds: "FlowSchema"},
	{apiVersion: "flowcontrol.apiserver.k8s.io/v1beta3", kinds: "FlowSchema"},
	{apiVersion: "networking.k8s.io/v1beta1", kinds: "IngressClass"},
	{apiVersion: "node.k8s.io/v1beta1", kinds: "RuntimeClass"},
	// An empty selector selected no pod, and now selects all.
	{apiVersion: "policy/v1beta1", kinds: "PodDisruptionBudget", needs: "spec.selector.matchLabels"},
	{apiVersion: "policy/v1beta1", kinds: "PodDisruptionBudget", needs: "spec.selector.matchExpressions"},
	{apiVersion: "rbac.authorization.k8s.io/v1beta1", kinds: "ClusterRole ClusterRoleBinding Role RoleBinding"},
	{apiVersion: "scheduling.k8s.io/v1beta1", kinds: "PriorityClass"},
	{apiVersion: "storage.k8s.io/v1beta1", kinds: "CSIDriver CSINode CSIStorageCapacity StorageClass VolumeAttachment"},
}

// apiFix is for an API that is no longer served.
func (ov *objectValidator) apiFix(removed, successor kinds.API) *finding.Fix {
	has := func(at string) bool { return ov.object.Get(strings.Split(at, ".")...).Len() > 0 }
	for _, row := range unchangedKinds {
		isListed := row.apiVersion == removed.APIVersion && slices.Contains(strings.Fields(row.kinds), removed.Kind)
		if isListed && successor.OnByDefault() && (row.needs == "" || has(row.needs)) && !has(row.unless) {
			return &finding.Fix{Old: removed.APIVersion, New: successor.APIVersion}
		}
	}
	return nil
}
