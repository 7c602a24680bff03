package validate

import (
	"context"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/operation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage/names"
	"k8s.io/apiserver/pkg/warning"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/apis/apps"
	"k8s.io/kubernetes/pkg/apis/authentication"
	"k8s.io/kubernetes/pkg/apis/authorization"
	reviews "k8s.io/kubernetes/pkg/apis/authorization/validation"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/resource"
	podsecurity "k8s.io/pod-security-admission/api"
)

// requestFor is the context in which the server would create the kind. Its logger is silent.
func requestFor(ctx context.Context, kind schema.GroupVersionKind) context.Context {
	info := &request.RequestInfo{IsResourceRequest: true, Verb: "create", APIGroup: kind.Group, APIVersion: kind.Version}
	return request.WithRequestInfo(klog.NewContext(ctx, klog.Logger{}), info)
}

// judgeBuiltIn takes a built-in object through the server's steps: decoding, defaulting, conversion and validation.
func (ov *objectValidator) judgeBuiltIn(ctx context.Context, kind schema.GroupVersionKind) {
	if kind.Group == "autoscaling" && kind.Version == "v2beta2" {
		kind.Version = "v2" // The libraries have dropped it, and it had the same fields.
	}
	typed, err := legacyscheme.Scheme.New(kind)
	if err != nil {
		// This is an old alpha or beta API, whose types the libraries no longer have.
		ov.withoutSchema = true
		return
	}
	ov.shape = planFor(reflect.TypeOf(typed))
	ov.decode(ov.object.Root, typed)
	legacyscheme.Scheme.Default(typed)
	internal, err := legacyscheme.Scheme.UnsafeConvertToVersion(typed, runtime.InternalGroupVersioner)
	if err != nil {
		ov.refuse(field.ErrorList{field.Invalid(nil, field.OmitValueType{}, err.Error())})
		return
	}
	var warnings warningList
	ctx = warning.WithWarningRecorder(requestFor(ctx, kind), &warnings)
	var errs field.ErrorList
	strategy := strategies()[kind.Kind]
	if strategy != nil {
		errs = ov.admit(internal)
		errs = append(ov.create(ctx, strategy, internal), errs...)
	} else {
		errs = review(ctx, internal)
	}
	if set, ok := internal.(*apps.StatefulSet); ok {
		renumberVolumes(&set.Spec, errs)
	}
	ov.refuse(errs)
	if strategy == nil {
		return
	}
	// The code for warnings takes for granted that all values are valid, dummy ones too.
	if len(errs) == 0 && ov.isAccepted() {
		ov.reportWarnings(append(warnings, strategy.WarningsOnCreate(ctx, withoutBadAddress(internal))...))
	}
	ov.passAdmission(ctx, kind, internal)
}

// generatedSuffix stands for the random end of a generated name.
const generatedSuffix = "xxxxx"

const madeUpUID = "00000000-0000-4000-8000-000000000000"

// create fills in what kubectl and the server's handler would, and runs the strategy.
func (ov *objectValidator) create(ctx context.Context, strategy rest.RESTCreateStrategy, obj runtime.Object) field.ErrorList {
	metadata, err := meta.Accessor(obj)
	if err != nil {
		return field.ErrorList{field.InternalError(nil, err)}
	}
	if !strategy.NamespaceScoped() {
		metadata.SetNamespace("")
	} else if metadata.GetNamespace() == "" {
		metadata.SetNamespace(metav1.NamespaceDefault)
	}
	switch prefix := metadata.GetGenerateName(); {
	case metadata.GetName() != "":
	case prefix != "":
		metadata.SetName(prefix[:min(len(prefix), names.MaxGeneratedNameLength)] + generatedSuffix)
	case ov.object.NameUnknown || ov.fromPulumi():
		metadata.SetName(ov.dummyValue(nil))
		ov.uncertainPaths = append(ov.uncertainPaths, keys("metadata", "name"))
	}
	// An export keeps its own uid, which a Job's generated selector holds.
	if metadata.GetUID() == "" {
		metadata.SetUID(madeUpUID)
	}
	metadata.SetResourceVersion("")
	metadata.SetManagedFields(nil)
	metadata.SetDeletionTimestamp(nil)
	metadata.SetDeletionGracePeriodSeconds(nil)

	ctx = request.WithNamespace(ctx, metadata.GetNamespace())
	strategy.PrepareForCreate(ctx, obj)
	if declarative, ok := strategy.(rest.DeclarativeValidationStrategy); ok {
		strategy = bounded{strategy, declarative}
	}
	return rest.ValidateCreate(ctx, obj, strategy)
}

// bounded leaves out declarative validation where there are many errors already, since it compares each with every other.
type bounded struct {
	rest.RESTCreateStrategy
	rest.DeclarativeValidationStrategy
}

func (b bounded) ValidateDeclaratively(
	ctx context.Context, obj, old runtime.Object, errs field.ErrorList, op operation.Type, config rest.DeclarativeValidationConfig,
) field.ErrorList {
	if len(errs) > maxFaults {
		return errs.MarkFromImperative()
	}
	return b.DeclarativeValidationStrategy.ValidateDeclaratively(ctx, obj, old, errs, op, config)
}

// admit does what the server does outside the strategy, as far as that needs no cluster.
func (ov *objectValidator) admit(obj runtime.Object) field.ErrorList {
	switch obj := obj.(type) {
	case *core.Service:
		return allocate(obj, ov.wasStored())
	case *core.Namespace:
		_, errs := podsecurity.PolicyToEvaluate(obj.Labels, podsecurity.Policy{})
		return errs
	case *core.Pod:
		if _, isMirror := obj.Annotations[core.MirrorPodAnnotationKey]; !isMirror && obj.Spec.ServiceAccountName == "" {
			// The ServiceAccount admission plugin does this, and a projected token needs it.
			obj.Spec.ServiceAccountName = "default"
			obj.Spec.DeprecatedServiceAccount = "default" //nolint:staticcheck // Validation demands that the two agree.
		}
		if ov.wasStored() {
			obj.Spec.EphemeralContainers = nil // They are added to a running pod.
		}
	}
	return nil
}

// review validates the kinds that the server answers and does not store.
func review(ctx context.Context, obj runtime.Object) field.ErrorList {
	switch obj := obj.(type) {
	case *authorization.SubjectAccessReview:
		return reviews.ValidateSubjectAccessReviewCreate(ctx, legacyscheme.Scheme, obj)
	case *authorization.SelfSubjectAccessReview:
		return reviews.ValidateSelfSubjectAccessReviewCreate(ctx, legacyscheme.Scheme, obj)
	case *authorization.LocalSubjectAccessReview:
		if obj.Namespace == "" && obj.Spec.ResourceAttributes != nil {
			obj.Namespace = obj.Spec.ResourceAttributes.Namespace
		}
		return reviews.ValidateLocalSubjectAccessReviewCreate(ctx, legacyscheme.Scheme, obj)
	case *authentication.TokenReview:
		if obj.Spec.Token == "" {
			return field.ErrorList{field.Required(field.NewPath("spec", "token"), "")}
		}
	}
	return nil
}

// noResources satisfies the strategies of admission policies, which resolve nothing where there is no authorizer.
type noResources struct{}

func (noResources) Resolve(kind schema.GroupVersionKind) (schema.GroupVersionResource, error) {
	return schema.GroupVersionResource{}, &meta.NoKindMatchError{GroupKind: kind.GroupKind()}
}

// adminNamespaces gives every namespace the label that admin access to devices needs, as the real one may have it.
type adminNamespaces struct{ coreclient.NamespaceInterface }

func (adminNamespaces) Get(context.Context, string, metav1.GetOptions) (*corev1.Namespace, error) {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{resource.DRAAdminNamespaceLabelKey: "true"}}}, nil
}
