package validate

import (
	"context"
	"encoding/json"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/apis/apps"
	"k8s.io/kubernetes/pkg/apis/core"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// builtInServer updates an object of a built-in kind. It panics on what it cannot convert, which CheckUpdate catches.
type builtInServer struct {
	ctx               context.Context
	update            Update
	earlierKind, kind schema.GroupVersionKind
	strategy          rest.RESTCreateUpdateStrategy
	decoder           *objectValidator
}

// newBuiltInServer returns nil for a kind that the server does not store, or whose types the libraries no longer have.
func newBuiltInServer(
	ctx context.Context, version kinds.Version, update Update, earlierKind, kind schema.GroupVersionKind,
) updateServer {
	strategy, isStored := strategies()[kind.Kind].(rest.RESTCreateUpdateStrategy)
	if !isStored || !legacyscheme.Scheme.Recognizes(earlierKind) || !legacyscheme.Scheme.Recognizes(kind) {
		return nil
	}
	return &builtInServer{
		ctx: requestFor(ctx, kind), update: update, earlierKind: earlierKind, kind: kind,
		strategy: strategy, decoder: newDecoder(update.After, version),
	}
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func (s *builtInServer) isCatalogue() bool { return false }

// typed is a manifest in its API version, without defaults.
func (s *builtInServer) typed(manifest *value.Node) runtime.Object {
	kind := s.kind
	if manifest.Get("apiVersion").Equal(s.update.Before.Get("apiVersion")) {
		kind = s.earlierKind
	}
	typed := must(legacyscheme.Scheme.New(kind))
	s.decoder.decodeTyped(manifest, typed)
	return typed
}

// internal takes ownership of an object, and gives it its defaults.
func internal(typed runtime.Object) runtime.Object {
	legacyscheme.Scheme.Default(typed)
	return must(legacyscheme.Scheme.UnsafeConvertToVersion(typed, runtime.InternalGroupVersioner))
}

func (s *builtInServer) create(manifest *value.Node) field.ErrorList {
	obj := internal(s.typed(manifest))
	if service, isService := obj.(*core.Service); isService {
		allocate(service, true)
	}
	return s.decoder.create(s.ctx, s.strategy, obj)
}

// apply first sends the manifest whole, which costs far less than a merge. A merge only carries more of the live
// object over, so it is needed only to confirm a refusal. The exception is a ReplicationController, whose selector
// defaults to the earlier labels and then no longer fits.
func (s *builtInServer) apply(manifest *value.Node) field.ErrorList {
	wanted := internal(s.typed(manifest))
	live := internal(s.typed(s.update.Before.Root))
	store(s.ctx, s.strategy, live)
	supplyClusterState(live, wanted)
	errs := s.send(wanted, live)
	if len(errs) == 0 && s.kind.Kind != "ReplicationController" || s.earlierKind != s.kind {
		return errs
	}
	return s.send(s.merge(manifest, live), live)
}

// merge does what `kubectl apply` and the server's patch handler do.
func (s *builtInServer) merge(manifest *value.Node, live runtime.Object) runtime.Object {
	original := must(json.Marshal(s.typed(s.update.Before.Root)))
	modified := must(json.Marshal(s.typed(manifest)))
	current := must(json.Marshal(must(legacyscheme.Scheme.ConvertToVersion(live, s.kind.GroupVersion()))))
	merged := must(legacyscheme.Scheme.New(s.kind))
	fields := must(strategicpatch.NewPatchMetaFromStruct(merged))
	patch := must(strategicpatch.CreateThreeWayMergePatch(original, modified, current, fields, true))
	patched := must(strategicpatch.StrategicMergePatchUsingLookupPatchMeta(current, patch, fields))
	if err := json.Unmarshal(patched, merged); err != nil {
		panic(err)
	}
	return internal(merged)
}

func (s *builtInServer) send(obj, live runtime.Object) field.ErrorList {
	switch obj := obj.(type) {
	case *core.Service:
		keepAllocated(obj, live.(*core.Service))
	case *apps.Deployment:
		// Server-side apply removes only the fields that the earlier manifest had, and nobody owns a default.
		stated := s.update.Before.Get("spec", "strategy", "rollingUpdate")
		hasDefault := !stated.Get("maxSurge").IsSet() || !stated.Get("maxUnavailable").IsSet()
		if s.update.After.IsAppliedServerSide() && hasDefault && obj.Spec.Strategy.RollingUpdate == nil {
			obj.Spec.Strategy.RollingUpdate = live.(*apps.Deployment).Spec.Strategy.RollingUpdate
		}
	}
	return beforeUpdate(s.ctx, s.strategy, obj, live)
}

// store makes of a new object what the server would have stored.
func store(ctx context.Context, strategy rest.RESTCreateStrategy, obj runtime.Object) {
	metadata := must(meta.Accessor(obj))
	if metadata.GetName() == "" {
		metadata.SetName(generatedSuffix)
	}
	if !strategy.NamespaceScoped() {
		metadata.SetNamespace("")
	} else if metadata.GetNamespace() == "" {
		metadata.SetNamespace(metav1.NamespaceDefault)
	}
	if metadata.GetUID() == "" {
		metadata.SetUID(madeUpUID)
	}
	metadata.SetResourceVersion("1")
	strategy.PrepareForCreate(ctx, obj)
	strategy.Canonicalize(obj)
}

// beforeUpdate takes the steps of rest.BeforeUpdate, which would flatten the errors to text.
// The two objects are known to be one, whatever their manifests leave open.
func beforeUpdate(ctx context.Context, strategy rest.RESTUpdateStrategy, obj, live runtime.Object) field.ErrorList {
	metadata, stored := must(meta.Accessor(obj)), must(meta.Accessor(live))
	metadata.SetName(stored.GetName())
	metadata.SetNamespace(stored.GetNamespace())
	metadata.SetUID(stored.GetUID())
	metadata.SetResourceVersion(stored.GetResourceVersion())
	metadata.SetCreationTimestamp(stored.GetCreationTimestamp())
	metadata.SetGeneration(stored.GetGeneration())
	ctx = request.WithNamespace(ctx, stored.GetNamespace())
	strategy.PrepareForUpdate(ctx, obj, live)
	return rest.ValidateUpdate(ctx, obj, live, strategy)
}
