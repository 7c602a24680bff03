package update

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

// undeletable are the Namespaces that the API server refuses to delete.
var undeletable = []string{"default", "kube-system", "kube-public"}

// isHolder reports whether data, or other objects, go with the object when it is deleted.
func isHolder(o *object.Object) bool {
	switch o.GroupKind {
	case kinds.Claim, kinds.CRD:
		return true
	case kinds.Namespace:
		return !slices.Contains(undeletable, o.Name)
	case persistentVolume:
		return reclaimPolicyOf(o) == "Delete"
	}
	return false
}

// namesClaims reports whether an object's name is a part of the names of claims.
func namesClaims(o *object.Object) bool {
	return o.GroupKind == kinds.StatefulSet && o.Get("spec", "volumeClaimTemplates").Len() > 0
}

func reclaimPolicyOf(volume *object.Object) string {
	return volume.Get("spec", "persistentVolumeReclaimPolicy").Str()
}

// contentsOf says what goes with a holder.
func contentsOf(holder *object.Object) string {
	switch holder.GroupKind {
	case kinds.Namespace:
		return "everything in it"
	case kinds.CRD:
		return "every object of its kind"
	}
	return "its data"
}

// holds reports whether an object is deleted together with a Namespace or a CRD.
func holds(holder, o *object.Object) bool {
	if holder.GroupKind == kinds.Namespace {
		return o.Namespace == holder.Name && !o.NamespaceGuessed
	}
	kind, _ := holder.Defines()
	return o.GroupKind == kind
}

// whyDataSurvives says why a claim's data outlives the claim, whatever deletes it. The successor may be nil.
func (c *Change) whyDataSurvives(before, after *object.Object) string {
	spec := before.Get("spec")
	switch {
	case namesClaims(before):
		spec = spec.Get("volumeClaimTemplates").Index(0).Get("spec")
	case before.GroupKind != kinds.Claim:
		return ""
	case after == nil:
	case after.Get("spec", "volumeName").Text() != "":
		return "the new claim names its volume"
	case after.Get("spec", "dataSource").Len() > 0, after.Get("spec", "dataSourceRef").Len() > 0:
		return "the new claim names a data source"
	}
	class := spec.Get("storageClassName")
	for _, o := range c.storage {
		if c.history.relate(before, o) == object.DifferentCluster {
			continue
		}
		claim := o.Get("spec", "claimRef")
		isItsVolume := o.Name == spec.Get("volumeName").Str() || class.Str() != "" && class.Equal(o.Get("spec", "storageClassName")) ||
			claim.Get("name").Str() == before.Name && claim.Get("namespace").Str() == before.Namespace
		isItsClass := o.Name == class.Str() || !class.IsSet() && o.Annotation(defaultClass).Canonical() == "true"
		// A volume that is written by hand is retained unless it says otherwise.
		if o.GroupKind == persistentVolume && isItsVolume && reclaimPolicyOf(o) != "Delete" ||
			o.GroupKind == kinds.StorageClass && isItsClass && o.Get("reclaimPolicy").Str() == "Retain" {
			return o.String() + " has the reclaim policy Retain"
		}
	}
	return ""
}

const defaultClass = "storageclass.kubernetes.io/is-default-class"
