package validate

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// customServer updates a custom resource. Only the CEL rules that read oldSelf can refuse that.
type customServer struct {
	ctx context.Context
	crd *compiled
	// original is the earlier manifest as JSON, and live the object that it made.
	original      []byte
	live          *unstructured.Unstructured
	decoder       *objectValidator
	fromCatalogue bool
}

// newCustomServer returns nil where no schema is at hand, or the schema has no rule for updates.
func (v *Validator) newCustomServer(ctx context.Context, update Update, kind schema.GroupVersionKind) updateServer {
	crd, fromCatalogue := v.schemaOf(update.After, kind)
	if crd == nil || !hasTransitionRule(crd.schema, update.After.Root) && !hasTransitionRule(crd.schema, update.Before.Root) {
		return nil
	}
	s := &customServer{
		ctx: requestFor(ctx, kind), crd: crd, decoder: newDecoder(update.After, v.version), fromCatalogue: fromCatalogue,
	}
	s.original = s.encode(update.Before.Root)
	// The live object has the defaults of the CRD that it was stored under, and gains those of the new one when read.
	stored := crd
	if earlier, _ := update.Earlier.schemaOf(update.Before, kind); earlier != nil {
		stored = earlier
	}
	s.live = defaulted(s.original, stored.schema)
	defaulting.Default(s.live.Object, crd.schema)
	store(s.ctx, crd.strategy, s.live)
	return s
}

// schemaOf finds an object's nearest CRD, or else a catalogue's schema.
func (v *Validator) schemaOf(o *object.Object, kind schema.GroupVersionKind) (crd *compiled, fromCatalogue bool) {
	if crds := v.crdsOf(kind.Group, o).find(kind.GroupKind(), o.Unit.FirstGuess()); len(crds) > 0 {
		crd, _ = crds[0].compile(kind, v.version)
		return crd, crds[0].isParkedElsewhere(o)
	}
	if !mayBeCustom(kind) || v.catalogues.Find(kind) == nil {
		return nil, false
	}
	return v.standInFor(kind, byCatalogue).compiled, true
}

// hasTransitionRule looks only at the parts of a schema that a manifest, or a default in it, fills.
func hasTransitionRule(s *structural.Structural, node *value.Node) bool {
	if s == nil {
		return false
	}
	readsOld := func(rule apiextensionsv1.ValidationRule) bool { return strings.Contains(rule.Rule, "oldSelf") }
	if slices.ContainsFunc(s.XValidations, readsOld) {
		return true
	}
	for key, child := range node.Fields() {
		if hasTransitionRule(schemaBelow(s, step{key: key}), child) {
			return true
		}
	}
	for item := range node.Items() {
		if hasTransitionRule(s.Items, item) {
			return true
		}
	}
	return false
}

// encode keeps only the name of the metadata, which is all of it that a rule can read.
func (s *customServer) encode(manifest *value.Node) []byte {
	content := s.decoder.content(manifest.Without("metadata"), s.crd.schema).(map[string]any)
	content["metadata"] = map[string]any{"name": s.decoder.object.Name}
	return must(json.Marshal(content))
}

func defaulted(text []byte, s *structural.Structural) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	if err := obj.UnmarshalJSON(text); err != nil {
		panic(err)
	}
	pruning.Prune(obj.Object, s, true)
	defaulting.PruneNonNullableNullsWithoutDefaults(obj.Object, s)
	defaulting.Default(obj.Object, s)
	return obj
}

func (s *customServer) isCatalogue() bool { return s.fromCatalogue }

func (s *customServer) create(manifest *value.Node) field.ErrorList {
	return s.decoder.create(s.ctx, s.crd.strategy, defaulted(s.encode(manifest), s.crd.schema))
}

func (s *customServer) apply(manifest *value.Node) field.ErrorList {
	current := must(s.live.MarshalJSON())
	patch := must(jsonmergepatch.CreateThreeWayJSONMergePatch(s.original, s.encode(manifest), current))
	merged := defaulted(must(jsonpatch.MergePatch(current, patch)), s.crd.schema)
	return beforeUpdate(s.ctx, s.crd.strategy.(rest.RESTUpdateStrategy), merged, s.live)
}
