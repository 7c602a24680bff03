package validate

import (
	"context"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Update is the apply of one manifest over the object that an earlier one made.
type Update struct {
	Before, After *object.Object
	// Earlier has the CRDs of the earlier manifest's tree.
	Earlier *Validator
	// Ignored are JSON pointers to the fields whose changes are not sent.
	Ignored []string
}

// RefusedEdit is one changed value that the API server refuses on an object that exists.
type RefusedEdit struct {
	// At is the value in the later manifest, or what held it if it was removed.
	At *value.Node
	// Removed is the value in the earlier manifest, if the later one lacks it.
	Removed *value.Node
	// Field is the value's path, and Change says what becomes of it: `changes from "a" to "b"`.
	Field, Change string
	// Reason is the server's own.
	Reason string
	// Unproven means that only a catalogue's schema refuses it.
	Unproven bool
}

// Accepts reports whether the API server would have created the object.
func (v *Validator) Accepts(ctx context.Context, o *object.Object) bool {
	isError := func(found finding.Finding) bool { return found.Severity == finding.Error }
	return !slices.ContainsFunc(v.examine(ctx, o).findings, isError)
}

// CheckUpdate lists the edits that the API server refuses only because the object exists.
// What it would refuse of a new object too is left to Check.
func (v *Validator) CheckUpdate(ctx context.Context, update Update) (refused []RefusedEdit) {
	kind, known := kindOf(update.After)
	earlierKind, wasKnown := kindOf(update.Before)
	if !known || !wasKnown {
		return nil
	}
	edits := editsOf(update)
	if len(edits) == 0 || isRollout(update.After, edits) {
		return nil
	}
	_, isBuiltIn := builtIn().apis[kind]
	group := kinds.CRD.Group
	if isBuiltIn {
		group = kind.Group
	}
	// Check reports the objects on which Kubernetes' code fails, and nothing is known of their update.
	defer func() {
		if recover() != nil {
			refused = nil
		}
	}()
	_ = asServer(v.version, group, func() {
		var server updateServer
		if isBuiltIn {
			server = newBuiltInServer(ctx, v.version, update, earlierKind, kind)
		} else if earlierKind == kind {
			server = v.newCustomServer(ctx, update, kind)
		}
		if server != nil {
			refused = refusedEdits(server, update, edits)
		}
	})
	return refused
}

// isRollout reports whether only the pods of a workload change, which its controller then replaces. That is most of all
// updates, and the dearest to validate.
func isRollout(o *object.Object, edits []edit) bool {
	pods := keys("spec", "template")
	rollsOut := o.GroupKind == kinds.Deployment || o.GroupKind == kinds.StatefulSet || o.GroupKind == kinds.DaemonSet
	return rollsOut && !slices.ContainsFunc(edits, func(e edit) bool { return !pods.holds(e.at) })
}

// updateServer stands for an API server that holds the earlier object.
type updateServer interface {
	// apply returns the errors of an update to the manifest, and create those of the manifest as a new object.
	apply(manifest *value.Node) field.ErrorList
	create(manifest *value.Node) field.ErrorList
	isCatalogue() bool
}

func refusedEdits(server updateServer, update Update, edits []edit) (refused []RefusedEdit) {
	before := update.Before.Root
	after := withEdits(before, edits...)
	errs := server.apply(after)
	if len(errs) == 0 {
		return nil
	}
	// An error that the unchanged manifest earns too comes from how klint made up the live object.
	known := slices.Concat(server.create(after), server.apply(before))
	for _, err := range errs[:min(len(errs), maxFaults)] {
		if hasError(known, err) {
			continue
		}
		cause := causeOf(server, before, edits, err)
		found := cause.refusal(update, err)
		found.Unproven = server.isCatalogue()
		if !slices.ContainsFunc(refused, func(other RefusedEdit) bool { return other.Field == found.Field }) {
			refused = append(refused, found)
		}
	}
	return refused
}

func hasError(errs field.ErrorList, wanted *field.Error) bool {
	return slices.ContainsFunc(errs, func(err *field.Error) bool {
		return err.Field == wanted.Field && err.Type == wanted.Type && firstLine(err.Detail) == firstLine(wanted.Detail)
	})
}

// firstLine drops the difference of the two objects, which some errors print after their reason.
func firstLine(detail string) string {
	line, _, _ := strings.Cut(detail, "\n")
	return line
}

// causeOf finds the edit that earns an error by itself. The server often names a whole spec, in which some fields may
// change and others may not.
func causeOf(server updateServer, before *value.Node, edits []edit, err *field.Error) edit {
	const mostTried = 32
	blamed := parsePath(err.Field, before)
	suspects := slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return !blamed.overlaps(e.at) })
	if len(suspects) == 0 {
		suspects = edits
	}
	for _, suspect := range suspects[:min(len(suspects), mostTried)] {
		if len(suspects) == 1 || hasError(server.apply(withEdits(before, suspect)), err) {
			return suspect
		}
	}
	return suspects[0]
}

// refusal words an edit. A value that is secret on one side is shown on neither.
func (e edit) refusal(update Update, err *field.Error) RefusedEdit {
	const longestReason = 160
	earlier := &objectValidator{object: update.Before}
	later := &objectValidator{object: update.After}
	isSecret := e.before != nil && earlier.isSecret(e.at, e.before) || e.after != nil && later.isSecret(e.at, e.after)
	isShown := func(node *value.Node) bool { return !isSecret && node.Kind() != value.Map && node.Kind() != value.List }

	change := "changes"
	switch {
	case !e.after.IsSet():
		change = "is removed"
	case !e.before.IsSet() && isShown(e.after):
		change = "is set to " + later.shown(e.at, e.after)
	case !e.before.IsSet():
		change = "is added"
	case isShown(e.before) && isShown(e.after):
		change = "changes from " + earlier.shown(e.at, e.before) + " to " + later.shown(e.at, e.after)
	}

	reason := strings.TrimSuffix(firstLine(err.Detail), ".")
	if isSecret || e.before.HoldsSecret() || e.after.HoldsSecret() {
		reason = secret.HideWords(reason, scalarsIn(e.before)+" "+scalarsIn(e.after))
	}
	if reason == "" {
		reason = strings.ToLower(err.Type.String())
	}
	if blamed := parsePath(err.Field, update.After.Root); len(blamed) > 0 {
		reason = blamed.String() + ": " + reason
	}
	at, _ := e.at.follow(update.After.Root)
	refused := RefusedEdit{
		At: changedItem(e.before, at), Field: e.at.String(), Change: change, Reason: source.Clip(reason, longestReason),
	}
	if e.after == nil {
		refused.Removed = e.before
	}
	return refused
}

func scalarsIn(root *value.Node) string {
	var texts []string
	root.Walk(func(node *value.Node) bool {
		texts = append(texts, node.Text())
		return true
	})
	return strings.Join(texts, " ")
}

// changedItem narrows a list that has grown to its first new item.
func changedItem(before, after *value.Node) *value.Node {
	for i := 0; after.Kind() == value.List && after.Len() > before.Len() && i < after.Len(); i++ {
		if !after.Index(i).Equal(before.Index(i)) {
			return after.Index(i)
		}
	}
	return after
}

// newDecoder reads the manifests of one update, so that a placeholder gets one dummy value in all of them.
func newDecoder(o *object.Object, version kinds.Version) *objectValidator {
	return &objectValidator{object: o, version: version}
}

// decodeTyped is for a manifest whose faults Check reports.
func (ov *objectValidator) decodeTyped(manifest *value.Node, typed runtime.Object) {
	ov.shape = planFor(reflect.TypeOf(typed))
	crd, isCRD := typed.(*apiextensionsv1.CustomResourceDefinition)
	if !isCRD {
		ov.decode(manifest, typed)
		return
	}
	ov.decode(withoutSchemas(manifest), crd)
	for i := range crd.Spec.Versions {
		anything := &apiextensionsv1.JSONSchemaProps{Type: "object"}
		crd.Spec.Versions[i].Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: anything}
	}
}

// withoutSchemas spares compiling the rules of a CRD's schemas, which an update may change freely.
func withoutSchemas(crd *value.Node) *value.Node {
	versions := crd.Get("spec", "versions")
	if versions.Kind() != value.List {
		return crd
	}
	var bare []value.Node
	for version := range versions.Items() {
		bare = append(bare, *version.Without("schema", "selectableFields"))
	}
	return crd.With(*crd.Get("spec").With(*versions.WithChildren(bare)))
}
