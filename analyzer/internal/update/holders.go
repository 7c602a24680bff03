package update

import (
	"cmp"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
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
	if storage := c.storageOf(before, spec); storage != nil && retains(storage) {
		return storage.String() + " has the reclaim policy Retain"
	}
	return ""
}

// storageOf finds what decides the reclaim policy of a claim's volume: that volume, else its class, else another
// volume of a class that is provisioned by hand.
func (c *Change) storageOf(claim *object.Object, spec *value.Node) *object.Object {
	className := spec.Get("storageClassName")
	var class, sibling *object.Object
	for _, o := range c.storage {
		bound := o.Get("spec", "claimRef")
		switch {
		case c.history.relate(claim, o) == object.DifferentCluster:
		case o.GroupKind == kinds.StorageClass:
			if o.Name == className.Str() || !className.IsSet() && o.Annotation(defaultClass).Canonical() == "true" {
				class = o
			}
		case o.Name == spec.Get("volumeName").Str(),
			bound.Get("name").Str() == claim.Name && bound.Get("namespace").Str() == claim.Namespace:
			return o
		case className.Str() != "" && className.Equal(o.Get("spec", "storageClassName")) && bound == nil:
			sibling = o
		}
	}
	if class != nil && class.Get("provisioner").Str() != "kubernetes.io/no-provisioner" {
		return class
	}
	return cmp.Or(sibling, class)
}

// retains goes by the defaults of the API, which differ between a volume that is written by hand and a class.
func retains(storage *object.Object) bool {
	if storage.GroupKind == persistentVolume {
		return reclaimPolicyOf(storage) != "Delete"
	}
	return storage.Get("reclaimPolicy").Str() == "Retain"
}

const defaultClass = "storageclass.kubernetes.io/is-default-class"
