package validate

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

func metadataPlan() *plan { return planFor(reflect.TypeFor[metav1.ObjectMeta]()) }

// judgeCustom takes a custom object through the server's steps: pruning, defaulting, its schema and its CEL rules.
func (ov *objectValidator) judgeCustom(ctx context.Context, kind schema.GroupVersionKind, crd *compiled) {
	root := ov.object.Root
	ov.shape = schemaShape{crd.schema, true}
	var metadata metav1.ObjectMeta
	ov.decode(root.Get("metadata"), &metadata, "metadata")
	content := map[string]any{"apiVersion": kind.GroupVersion().String(), "kind": kind.Kind}
	if ov.basis != byMetadata {
		content = ov.content(root.Without("metadata"), crd.schema).(map[string]any)
	}

	unknownFields := pruning.PruneWithOptions(content, crd.schema, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(content, crd.schema)
	var errs field.ErrorList
	malformed, embedded := objectmeta.CoerceWithOptions(
		nil,
		content,
		crd.schema,
		false,
		objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true},
	)
	if malformed != nil {
		errs = append(errs, malformed)
	}
	unknownFields = append(unknownFields, embedded...)
	for _, unknown := range unknownFields[:min(len(unknownFields), 2*maxFaults+1)] {
		at := parsePath(unknown, root)
		if strings.HasSuffix(unknown, ".") && at.child("").exists(root) {
			at = at.child("")
		}
		// Pruning also empties a map that stands where none should, which is a wrong type.
		if at.exists(root) && ov.takesMaps(at.parent()) {
			ov.unknownFields = append(ov.unknownFields, at)
		}
	}
	if err := objectmeta.SetObjectMeta(content, &metadata); err != nil {
		errs = append(errs, field.InternalError(field.NewPath("metadata"), err))
	}
	defaulting.Default(content, crd.schema)
	ctx = requestFor(ctx, kind)
	created := &unstructured.Unstructured{Object: content}
	ov.refuse(append(errs, ov.create(ctx, crd.strategy, created)...))
	ov.passAdmission(ctx, kind, created)
}

// takesMaps reports whether the schema agrees with the object on each map and list on the way to a map.
func (ov *objectValidator) takesMaps(at path) bool {
	s := ov.shape.(schemaShape).Structural
	for _, next := range append(slices.Clip(at), step{}) {
		if s == nil {
			return true
		}
		if fits := s.Type == "" || s.Type == "array" && next.item || s.Type == "object" && !next.item; !fits || s.XIntOrString {
			return false
		}
		s = schemaBelow(s, next)
	}
	return true
}

// content is plain, but with a dummy value for each open value, since one of the wrong type would
// keep all CEL rules from running.
func (ov *objectValidator) content(node *value.Node, s *structural.Structural) any {
	switch {
	case s != nil && isOpen(node) && mayBecome(node, wantOfType(s.Type)):
		return ov.dummyValueFor(node, s)
	case s != nil && node.Kind() == value.Map:
		fields := make(map[string]any, node.Len())
		for key, child := range node.Fields() {
			fields[key] = ov.content(child, schemaBelow(s, step{key: key}))
		}
		return fields
	case s != nil && node.Kind() == value.List:
		items := make([]any, 0, node.Len())
		for item := range node.Items() {
			items = append(items, ov.content(item, s.Items))
		}
		return items
	}
	return plain(node)
}

func (ov *objectValidator) dummyValueFor(node *value.Node, s *structural.Structural) any {
	switch s.Type {
	case "object":
		return map[string]any{}
	case "array":
		return []any{}
	case "boolean":
		return false
	case "integer", "number":
		return int64(1)
	}
	if s.ValueValidation != nil && len(s.ValueValidation.Enum) > 0 {
		if first, isText := s.ValueValidation.Enum[0].Object.(string); isText {
			return first
		}
	}
	return ov.dummyValue(node)
}

// lastLooseInt32 is the last version known to let any number into a custom field of the format int32, and into
// its bounds. See https://github.com/metallb/metallb/issues/3034, where the upgrade to 1.36 breaks such a CRD.
const lastLooseInt32 kinds.Version = 35

// placeCustom completes the placing of an error in a custom object. It returns false if there is no more to report.
func (ov *objectValidator) placeCustom(r *refusal) bool {
	root := ov.object.Root
	switch {
	case strings.HasPrefix(r.Detail, "some validation rules were not checked"), strings.HasPrefix(r.Detail, "rule compile error"):
		return false // The first follows from other errors, and the second is a fault of the CRD.
	case r.isAlternatives():
		quoted, _ := strconv.QuotedPrefix(r.Detail)
		name, _ := strconv.Unquote(quoted)
		r.moveTo(parsePath(name, root), root)
	case strings.HasPrefix(r.Detail, "Checked value must be of type"):
		r.moveTo(parsePath(r.Detail[strings.LastIndex(r.Detail, " in ")+len(" in "):], root), root)
		if _, whole := r.node.Int(); whole && ov.version > lastLooseInt32 && !r.absent {
			ov.wrongType(r.at, r.node, wantSmaller)
		}
		return false
	case strings.Contains(r.Detail, " boundary value must be of type integer with format int32"):
		return ov.version > lastLooseInt32
	case r.Type == field.ErrorTypeTypeInvalid && !r.absent:
		if wanted := wantedType(r); wanted != "" {
			if !ov.isUncertain(r.at) || isOpen(r.node) && !mayBecome(r.node, wanted) {
				ov.wrongType(r.at, r.node, wanted)
			}
			return false
		}
	default:
		r.scope = ov.ruleScope(r)
	}
	return true
}

// isAlternatives is for the failure of a schema's oneOf, anyOf, allOf or not.
func (r *refusal) isAlternatives() bool {
	return strings.HasPrefix(r.Detail, `"`) &&
		(strings.Contains(r.Detail, `" must validate `) || strings.Contains(r.Detail, `" must not validate `))
}

// wantedType is empty where the type is right and only the format is not.
func wantedType(r *refusal) want {
	_, rest, _ := strings.Cut(r.Detail, " must be of type ")
	name, _, _ := strings.Cut(rest, ":")
	return wantOfType(name)
}

// wantOfType takes the name of a type or a format of OpenAPI.
func wantOfType(name string) want {
	switch name {
	case "object":
		return wantMap
	case "array":
		return wantList
	case "string":
		return wantString
	case "boolean":
		return wantBool
	case "integer", "int32", "int64":
		return wantInteger
	case "number", "float", "double":
		return wantNumber
	case "integer,string":
		return wantIntOrString
	}
	return ""
}

// ruleScope returns the value that carries the CEL rule which gave the error, or nil if none did.
// A rule is reported where it stands, unless its fieldPath points below.
func (ov *objectValidator) ruleScope(r *refusal) *path {
	if r.Type == field.ErrorTypeNotSupported || r.Type == field.ErrorTypeTooLong || r.Type == field.ErrorTypeTooMany ||
		r.Detail == "" || strings.Contains(r.Detail, "in body ") {
		return nil
	}
	s := ov.shape.(schemaShape).Structural
	for i := 0; s != nil; i++ {
		scope := r.at[:i]
		if i == len(r.at) {
			if len(s.XValidations) == 0 {
				return nil
			}
			return &scope
		}
		if slices.ContainsFunc(s.XValidations, func(rule apiextensionsv1.ValidationRule) bool {
			return rule.FieldPath != "" && (rule.Message == r.Detail || rule.Message == "" || rule.MessageExpression != "") &&
				!r.at.passes("metadata")
		}) {
			return &scope
		}
		s = schemaBelow(s, r.at[i])
	}
	return nil
}

func (ov *objectValidator) noSuchVersion(d *definition, served []string) string {
	if len(served) == 0 {
		return fmt.Sprintf("Set served: true on a version of %s.", d.crd)
	}
	return fmt.Sprintf("Use a version that it serves: %s.", source.Clip(strings.Join(served, ", "), longestQuote))
}
