package update

import (
	"cmp"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// reinstall is an edit of a HelmRelease for which Flux uninstalls the release and installs another. It follows
// ReleaseTargetChanged in fluxcd/helm-controller's internal/action/verify.go.
type reinstall struct {
	// release is the later HelmRelease, and field the key of its spec that has changed.
	release *object.Object
	field   string
}

// pairOf takes an object as replaced if the uninstall of its release deletes it.
func (h *gitHistory) pairOf(before, after *object.Object) pair {
	p := pair{before: before, after: after}
	earlier, later := before.Unit.Deployer, after.Unit.Deployer
	if earlier == nil || earlier.GroupKind != kinds.HelmRelease || later == nil || later.Unit == nil ||
		!h.sameOwner(before, after) {
		return p
	}
	if field := changedTarget(earlier, later); field != "" && toolOf(before.Unit).onRemoval(before).outcome == deleted {
		p.replaced = true
		p.reinstall = &reinstall{release: later, field: field}
	}
	return p
}

// changedTarget names the field that makes the later HelmRelease stand for another release, if one does.
func changedTarget(earlier, later *object.Object) string {
	for _, field := range []string{"targetNamespace", "storageNamespace", "releaseName"} {
		from, to := targetOf(earlier, field), targetOf(later, field)
		if from != to && from != "" && to != "" {
			return field
		}
	}
	return ""
}

// targetOf returns a field or its default, and nothing if that is not known.
func targetOf(release *object.Object, field string) string {
	stated := release.Get("spec", field)
	target := stated.Text()
	switch {
	case stated.IsUnknown():
		return ""
	case field == "releaseName":
		prefix := release.Get("spec", "targetNamespace").Text()
		target = cmp.Or(target, strings.TrimPrefix(prefix+"-"+release.Name, "-"))
	case !release.NamespaceGuessed && !release.NamespaceUnknown:
		target = cmp.Or(target, release.Namespace)
	}
	if value.HasPlaceholder(target) {
		return ""
	}
	return target
}
