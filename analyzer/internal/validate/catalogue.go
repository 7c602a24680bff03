package validate

import (
	"context"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

// basis is what an object's fields are judged by.
type basis uint8

const (
	// byServer is a built-in type or a CRD, which is what the server itself goes by.
	byServer basis = iota
	// byCatalogue is a schema that may be of another release than the installed CRD.
	byCatalogue
	// byMetadata is no schema at all.
	byMetadata
)

// CustomKinds lists, each once, the kinds among the objects that only a CRD or a catalogue can describe.
func CustomKinds(objects []*object.Object) (custom []schema.GroupVersionKind) {
	seen := map[schema.GroupVersionKind]bool{}
	for _, o := range objects {
		kind, known := kindOf(o)
		if known && isOwn(o) && !seen[kind] {
			seen[kind] = true
			if mayBeCustom(kind) {
				custom = append(custom, kind)
			}
		}
	}
	return custom
}

// standInKey names a kind that is compiled without its CRD.
type standInKey struct {
	kind   schema.GroupVersionKind
	target kinds.Version
	basis  basis
}

type standIn struct {
	*compiled
	err error
}

// judgeWithoutCRD goes by a catalogue's schema, or else checks the metadata alone. The error says why the schema is of no use.
func (v *Validator) judgeWithoutCRD(ctx context.Context, ov *objectValidator, kind schema.GroupVersionKind, by basis) (unusable error) {
	found := v.standInFor(kind, by)
	if found.err == nil {
		ov.basis = by
		ov.judgeCustom(ctx, kind, found.compiled)
	}
	return found.err
}

func (v *Validator) standInFor(kind schema.GroupVersionKind, by basis) standIn {
	return v.standIns.Get(standInKey{kind, v.version, by}, func() standIn {
		root := &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}
		if by == byCatalogue {
			var err error
			if root, err = v.catalogues.Find(kind).Structural(); err != nil {
				return standIn{err: err}
			}
		}
		// A catalogue does not tell whether the server drops an object's status, as it nearly always does.
		version := &apiextensionsv1.CustomResourceDefinitionVersion{
			Schema:       &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: root},
			Subresources: &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}},
		}
		result, err := compileVersion(version, kind, v.version, registry.Namespaced(kinds.GroupKind(kind.GroupKind())))
		if err != nil {
			return standIn{err: fmt.Errorf("it %w", err)}
		}
		return standIn{compiled: result}
	})
}

// ownServers are the groups that are known to be served by an API server of their own, which allows other names than a
// CRD does, such as system:image-pullers. They are those of openshift/api that have no CRD.
var ownServers = []string{
	"authorization.openshift.io", "image.openshift.io", "oauth.openshift.io", "template.openshift.io", "user.openshift.io",
}

// needsCRD reports whether only the kind's CRD would prove a refusal of its name.
func (ov *objectValidator) needsCRD(r *refusal) bool {
	if ov.basis == byServer || !slices.Equal(r.at, keys("metadata", "name")) {
		return false
	}
	// Programs keep their settings in the form of an object, and those need no name.
	return slices.Contains(ownServers, ov.object.Group) || ov.basis == byMetadata && r.isUnset() && !ov.object.Unit.Built
}

// mayBeOutdated reports whether only a catalogue's schema speaks against a field.
func (ov *objectValidator) mayBeOutdated(at path) bool {
	return ov.basis == byCatalogue && !keys("metadata").holds(at)
}

// reportUnproven reports a fault that another release of the CRD may not have, as a note or at most a warning.
func (ov *objectValidator) reportUnproven(id string, fault rule.Fault, severity finding.Severity) {
	fault.Severity = severity
	fault.Help += " The schema is a catalogue's, and may be of another release than your CRD."
	before := len(ov.findings)
	ov.report(id, fault)
	if len(ov.findings) > before {
		isExcused := fault.Missing && (ov.object.Role == object.Fragment || ov.object.Unit.IsParked())
		ov.findings[before].Unproven = !isExcused
	}
}

// isSlip reports whether an unknown field is a near miss of a known one, or belongs one level up or down.
// A field that a later release adds is hardly ever either.
func (ov *objectValidator) isSlip(at path) bool {
	key, parent := at.name(), at.parent()
	if slices.ContainsFunc(ov.unusedFields(parent), func(name string) bool { return nearmiss.Typo(key, name) }) {
		return true
	}
	if len(parent) > 0 {
		up := parent.parent()
		if parent[len(up)].item {
			up = up.parent()
		}
		if slices.Contains(ov.unusedFields(up), key) {
			return true
		}
	}
	absentHomes := 0
	for below := range ov.waysDown(parent, false) {
		switch {
		case below.passes("status"), !slices.Contains(ov.fieldsAt(below), key), below.child(key).exists(ov.object.Root):
		case below.exists(ov.object.Root):
			return true
		default:
			absentHomes++
		}
	}
	// A word that many absent fields have, such as name, points to none of them.
	return absentHomes == 1
}
