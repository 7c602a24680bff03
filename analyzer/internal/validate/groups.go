package validate

import (
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kube-aggregator/pkg/apis/apiregistration"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/kubernetes/pkg/apis/admissionregistration"
	admissionregistrationv1 "k8s.io/kubernetes/pkg/apis/admissionregistration/v1"
	admissionregistrationv1alpha1 "k8s.io/kubernetes/pkg/apis/admissionregistration/v1alpha1"
	admissionregistrationv1beta1 "k8s.io/kubernetes/pkg/apis/admissionregistration/v1beta1"
	"k8s.io/kubernetes/pkg/apis/apiserverinternal"
	apiserverinternalv1alpha1 "k8s.io/kubernetes/pkg/apis/apiserverinternal/v1alpha1"
	"k8s.io/kubernetes/pkg/apis/apps"
	appsv1 "k8s.io/kubernetes/pkg/apis/apps/v1"
	"k8s.io/kubernetes/pkg/apis/authentication"
	authenticationv1 "k8s.io/kubernetes/pkg/apis/authentication/v1"
	authenticationv1alpha1 "k8s.io/kubernetes/pkg/apis/authentication/v1alpha1"
	authenticationv1beta1 "k8s.io/kubernetes/pkg/apis/authentication/v1beta1"
	"k8s.io/kubernetes/pkg/apis/authorization"
	authorizationv1 "k8s.io/kubernetes/pkg/apis/authorization/v1"
	"k8s.io/kubernetes/pkg/apis/autoscaling"
	autoscalingv1 "k8s.io/kubernetes/pkg/apis/autoscaling/v1"
	autoscalingv2 "k8s.io/kubernetes/pkg/apis/autoscaling/v2"
	"k8s.io/kubernetes/pkg/apis/batch"
	batchv1 "k8s.io/kubernetes/pkg/apis/batch/v1"
	"k8s.io/kubernetes/pkg/apis/certificates"
	certificatesv1 "k8s.io/kubernetes/pkg/apis/certificates/v1"
	certificatesv1alpha1 "k8s.io/kubernetes/pkg/apis/certificates/v1alpha1"
	certificatesv1beta1 "k8s.io/kubernetes/pkg/apis/certificates/v1beta1"
	"k8s.io/kubernetes/pkg/apis/coordination"
	coordinationv1 "k8s.io/kubernetes/pkg/apis/coordination/v1"
	coordinationv1alpha2 "k8s.io/kubernetes/pkg/apis/coordination/v1alpha2"
	coordinationv1beta1 "k8s.io/kubernetes/pkg/apis/coordination/v1beta1"
	"k8s.io/kubernetes/pkg/apis/core"
	corev1 "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/kubernetes/pkg/apis/discovery"
	discoveryv1 "k8s.io/kubernetes/pkg/apis/discovery/v1"
	"k8s.io/kubernetes/pkg/apis/events"
	eventsv1 "k8s.io/kubernetes/pkg/apis/events/v1"
	"k8s.io/kubernetes/pkg/apis/flowcontrol"
	flowcontrolv1 "k8s.io/kubernetes/pkg/apis/flowcontrol/v1"
	flowcontrolv1beta1 "k8s.io/kubernetes/pkg/apis/flowcontrol/v1beta1"
	flowcontrolv1beta2 "k8s.io/kubernetes/pkg/apis/flowcontrol/v1beta2"
	flowcontrolv1beta3 "k8s.io/kubernetes/pkg/apis/flowcontrol/v1beta3"
	"k8s.io/kubernetes/pkg/apis/lifecycle"
	lifecyclev1alpha1 "k8s.io/kubernetes/pkg/apis/lifecycle/v1alpha1"
	"k8s.io/kubernetes/pkg/apis/networking"
	networkingv1 "k8s.io/kubernetes/pkg/apis/networking/v1"
	networkingv1beta1 "k8s.io/kubernetes/pkg/apis/networking/v1beta1"
	"k8s.io/kubernetes/pkg/apis/node"
	nodev1 "k8s.io/kubernetes/pkg/apis/node/v1"
	"k8s.io/kubernetes/pkg/apis/policy"
	policyv1 "k8s.io/kubernetes/pkg/apis/policy/v1"
	"k8s.io/kubernetes/pkg/apis/rbac"
	rbacv1 "k8s.io/kubernetes/pkg/apis/rbac/v1"
	"k8s.io/kubernetes/pkg/apis/resource"
	resourcev1 "k8s.io/kubernetes/pkg/apis/resource/v1"
	resourcev1alpha3 "k8s.io/kubernetes/pkg/apis/resource/v1alpha3"
	resourcev1beta1 "k8s.io/kubernetes/pkg/apis/resource/v1beta1"
	resourcev1beta2 "k8s.io/kubernetes/pkg/apis/resource/v1beta2"
	"k8s.io/kubernetes/pkg/apis/scheduling"
	schedulingv1 "k8s.io/kubernetes/pkg/apis/scheduling/v1"
	schedulingv1alpha3 "k8s.io/kubernetes/pkg/apis/scheduling/v1alpha3"
	schedulingv1beta1 "k8s.io/kubernetes/pkg/apis/scheduling/v1beta1"
	"k8s.io/kubernetes/pkg/apis/storage"
	storagev1 "k8s.io/kubernetes/pkg/apis/storage/v1"
	storagev1alpha1 "k8s.io/kubernetes/pkg/apis/storage/v1alpha1"
	storagev1beta1 "k8s.io/kubernetes/pkg/apis/storage/v1beta1"
	"k8s.io/kubernetes/pkg/apis/storagemigration"
	storagemigrationv1 "k8s.io/kubernetes/pkg/apis/storagemigration/v1"
	storagemigrationv1beta1 "k8s.io/kubernetes/pkg/apis/storagemigration/v1beta1"
)

// typesOf lists what adds a group's types to a scheme. Kubernetes' own install packages would add
// every group at each start, whether the input has it or not.
func typesOf(group string) runtime.SchemeBuilder {
	return map[string]runtime.SchemeBuilder{
		"": {core.AddToScheme, corev1.AddToScheme},
		"admissionregistration.k8s.io": {
			admissionregistration.AddToScheme, admissionregistrationv1.AddToScheme,
			admissionregistrationv1beta1.AddToScheme, admissionregistrationv1alpha1.AddToScheme,
		},
		"apiextensions.k8s.io":   {apiextensions.AddToScheme, apiextensionsv1.AddToScheme},
		"apiregistration.k8s.io": {apiregistration.AddToScheme, apiregistrationv1.AddToScheme},
		"apps":                   {apps.AddToScheme, appsv1.AddToScheme},
		"authentication.k8s.io": {
			authentication.AddToScheme, authenticationv1.AddToScheme,
			authenticationv1beta1.AddToScheme, authenticationv1alpha1.AddToScheme,
		},
		"authorization.k8s.io": {authorization.AddToScheme, authorizationv1.AddToScheme},
		"autoscaling":          {autoscaling.AddToScheme, autoscalingv1.AddToScheme, autoscalingv2.AddToScheme},
		"batch":                {batch.AddToScheme, batchv1.AddToScheme},
		"certificates.k8s.io": {
			certificates.AddToScheme, certificatesv1.AddToScheme,
			certificatesv1beta1.AddToScheme, certificatesv1alpha1.AddToScheme,
		},
		"coordination.k8s.io": {
			coordination.AddToScheme, coordinationv1.AddToScheme,
			coordinationv1beta1.AddToScheme, coordinationv1alpha2.AddToScheme,
		},
		"discovery.k8s.io": {discovery.AddToScheme, discoveryv1.AddToScheme},
		"events.k8s.io":    {events.AddToScheme, eventsv1.AddToScheme},
		"flowcontrol.apiserver.k8s.io": {
			flowcontrol.AddToScheme, flowcontrolv1.AddToScheme,
			flowcontrolv1beta1.AddToScheme, flowcontrolv1beta2.AddToScheme, flowcontrolv1beta3.AddToScheme,
		},
		"internal.apiserver.k8s.io": {apiserverinternal.AddToScheme, apiserverinternalv1alpha1.AddToScheme},
		"lifecycle.k8s.io":          {lifecycle.AddToScheme, lifecyclev1alpha1.AddToScheme},
		"networking.k8s.io":         {networking.AddToScheme, networkingv1.AddToScheme, networkingv1beta1.AddToScheme},
		"node.k8s.io":               {node.AddToScheme, nodev1.AddToScheme},
		"policy":                    {policy.AddToScheme, policyv1.AddToScheme},
		"rbac.authorization.k8s.io": {rbac.AddToScheme, rbacv1.AddToScheme},
		"resource.k8s.io": {
			resource.AddToScheme, resourcev1.AddToScheme,
			resourcev1beta1.AddToScheme, resourcev1beta2.AddToScheme, resourcev1alpha3.AddToScheme,
		},
		"scheduling.k8s.io": {
			scheduling.AddToScheme, schedulingv1.AddToScheme,
			schedulingv1beta1.AddToScheme, schedulingv1alpha3.AddToScheme,
		},
		"storage.k8s.io":          {storage.AddToScheme, storagev1.AddToScheme, storagev1beta1.AddToScheme, storagev1alpha1.AddToScheme},
		"storagemigration.k8s.io": {storagemigration.AddToScheme, storagemigrationv1.AddToScheme, storagemigrationv1beta1.AddToScheme},
	}[group]
}
