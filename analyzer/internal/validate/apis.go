package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

type builtInAPIs struct {
	apis   map[schema.GroupVersionKind]kinds.API
	byKind map[string][]kinds.API
	groups map[string]bool
}

var builtIn = sync.OnceValue(func() builtInAPIs {
	c := builtInAPIs{map[schema.GroupVersionKind]kinds.API{}, map[string][]kinds.API{}, map[string]bool{}}
	for _, api := range kinds.APIs() {
		c.apis[schema.FromAPIVersionAndKind(api.APIVersion, api.Kind)] = api
		c.byKind[api.Kind] = append(c.byKind[api.Kind], api)
		c.groups[api.Group()] = true
	}
	return c
})

// mayBeCustom reports whether a CRD could define the kind. Its group would have a dot, and be no
// built-in group, nor a misspelling of the one that has this kind.
func mayBeCustom(kind schema.GroupVersionKind) bool {
	if !strings.Contains(kind.Group, ".") || builtIn().groups[kind.Group] {
		return false
	}
	return !slices.ContainsFunc(builtIn().byKind[kind.Kind], func(api kinds.API) bool {
		group := cmp.Or(api.Group(), "core")
		return kind.Group == group+".k8s.io" || nearmiss.Typo(kind.Group, group)
	})
}

// bestAPI picks the version of a kind that a manifest for the target should use.
func bestAPI(kind string, target kinds.Version) (best kinds.API, found bool) {
	stage := func(api kinds.API) string { return api.APIVersion[strings.IndexByte(api.APIVersion, '/')+1:] }
	for _, api := range builtIn().byKind[kind] {
		if api.In(target) && (!found || version.CompareKubeAwareVersionStrings(stage(api), stage(best)) > 0) {
			best, found = api, true
		}
	}
	return best, found
}

// checkServed reports an API that the target does not serve, and returns whether the target has it at all.
func (ov *objectValidator) checkServed(api kinds.API) bool {
	fault := rule.Fault{At: ov.object.Get("apiVersion")}
	best, replaced := bestAPI(api.Kind, ov.version)
	switch {
	case ov.version > api.Last:
		fault.Message = fmt.Sprintf("%s uses %s, which Kubernetes has not served since %s", ov.object, api.APIVersion, api.Last+1)
		fault.Help = ov.replacement(api, best, replaced)
		if replaced {
			fault.Fix = ov.apiFix(api, best)
		}
		if inState(ov.object) {
			fault.Severity = finding.Warning
		}
		ov.report(RemovedAPI, fault)
		return false
	case inTypedState(ov.object):
		return false
	case ov.version < api.First:
		fault.Message = fmt.Sprintf("%s uses %s, which Kubernetes %s does not have yet", ov.object, api.APIVersion, ov.version)
		fault.Help = fmt.Sprintf("It came in %s. Set --kubernetes-version to the cluster's version.", api.First)
		if replaced {
			fault.Help = fmt.Sprintf("It came in %s. Use %s, or set --kubernetes-version to the cluster's version.", api.First, best.APIVersion)
		}
		ov.report(UnknownKind, fault)
		return false
	case !api.OnByDefault() && !inState(ov.object):
		fault.Message = fmt.Sprintf("%s uses %s, which Kubernetes %s serves only where it is switched on", ov.object, api.APIVersion, ov.version)
		fault.Severity, fault.Help = finding.Note, "Check that the API server enables it with --runtime-config."
		if best.OnByDefault() {
			fault.Severity, fault.Help = finding.Warning, fmt.Sprintf("Use %s, which every cluster of this version serves.", best.APIVersion)
		}
		ov.report(UnknownKind, fault)
	}
	return true
}

// migrations says what else changes with the apiVersion.
var migrations = [...]struct{ kinds, advice string }{
	{"Deployment DaemonSet ReplicaSet StatefulSet", " It requires spec.selector."},
	{"Ingress", " There, a backend has service.name and service.port, and each path needs a pathType."},
	{"CustomResourceDefinition", " It requires a structural schema under each of spec.versions."},
	{"MutatingWebhookConfiguration ValidatingWebhookConfiguration", " It requires sideEffects and admissionReviewVersions."},
	{"PodDisruptionBudget", " There, an empty selector selects every pod of the namespace."},
	{"HorizontalPodAutoscaler", " There, each metric has a target with a type."},
}

func (ov *objectValidator) replacement(removed, best kinds.API, replaced bool) string {
	switch {
	case removed.Kind == "PodSecurityPolicy":
		return "No kind replaces it: set the pod-security.kubernetes.io labels on the Namespace."
	case !replaced:
		return fmt.Sprintf("Kubernetes %s has no version of %s: remove the object.", ov.version, removed.Kind)
	case isTyped(ov.object):
		return fmt.Sprintf("Use the resource type for %s, whose name ends in that version.", best.APIVersion)
	}
	help := []string{fmt.Sprintf("Use %s.", best.APIVersion)}
	for _, migration := range migrations {
		if slices.Contains(strings.Fields(migration.kinds), removed.Kind) {
			help = append(help, migration.advice)
		}
	}
	return strings.Join(help, "")
}

// noSuchAPI blames the apiVersion if the kind exists elsewhere, and otherwise the kind.
func (ov *objectValidator) noSuchAPI(kind schema.GroupVersionKind) {
	apiVersion, written := ov.object.Get("apiVersion"), ov.object.Get("kind")
	fault := rule.Fault{At: apiVersion, Message: fmt.Sprintf("there is no kind %q in apiVersion %q", written, apiVersion)}
	var siblings, all []string
	for _, served := range ov.version.Served() {
		all = append(all, served.Kind)
		if served.APIVersion == kind.GroupVersion().String() {
			siblings = append(siblings, served.Kind)
		}
	}
	best, elsewhere := bestAPI(kind.Kind, ov.version)
	sibling, nearSibling := nearmiss.Nearest(kind.Kind, siblings)
	other, nearOther := nearmiss.Nearest(kind.Kind, all)
	switch {
	case elsewhere:
		fault.Help = fmt.Sprintf("%s is in %s.", kind.Kind, best.APIVersion)
	case nearSibling:
		fault.At, fault.Help = written, fmt.Sprintf("Did you mean %q?", sibling)
		fault.Fix = correction(kind.Kind, siblings)
	case nearOther:
		best, _ = bestAPI(other, ov.version)
		fault.At, fault.Help = written, fmt.Sprintf("Did you mean %q, in %s?", other, best.APIVersion)
	case ov.object.Get("metadata") == nil:
		return // A program's own configuration in Kubernetes' form, such as the scheduler's old Policy.
	default:
		if len(siblings) > 0 {
			fault.At = written
		}
		fault.Help = "Check both. The apiVersion of a custom kind starts with the group of its CRD, such as example.com/v1."
	}
	ov.report(UnknownKind, fault)
}
