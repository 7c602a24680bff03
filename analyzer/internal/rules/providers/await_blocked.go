package providers

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var awaitBlocked = &rule.Rule{
	ID: "await-blocked", Severity: finding.Error,
	Summary: "A resource for whose readiness the tool will wait in vain.",
	Check:   checkAwaitBlocked,
}

var (
	awaitedWorkloads = []kinds.GroupKind{kinds.Deployment, kinds.StatefulSet, kinds.DaemonSet, kinds.Job, kinds.Pod}
	// podNeeds are the kinds whose absence keeps a pod from starting.
	podNeeds = []kinds.GroupKind{kinds.ConfigMap, kinds.Secret, kinds.Claim, kinds.ServiceAccount}
)

// waits judges the waits of one unit.
type waits struct {
	*rule.Pass
	order  order
	mounts func() mounts
	// steps holds each step under its address, which is also how a possible creator names a Terraform resource.
	steps func() map[string]*object.Step
}

func stepsOf(unit *object.Unit) map[string]*object.Step {
	steps := make(map[string]*object.Step, len(unit.Resources))
	for _, resource := range unit.Resources {
		steps[resource.Address] = resource.Step
	}
	return steps
}

func checkAwaitBlocked(pass *rule.Pass) {
	w := waits{
		Pass: pass, order: order{},
		mounts: sync.OnceValue(func() mounts { return findMounts(pass.Graph) }),
		steps:  sync.OnceValue(func() map[string]*object.Step { return stepsOf(pass.Unit) }),
	}
	for o := range pass.Objects() {
		if o.Resource == nil || o.Resource.Wait == nil {
			continue
		}
		isPulumi := pass.Unit.Format.IsPulumi()
		switch custom := o.Annotation("pulumi.com/waitFor"); {
		case isPulumi && custom.IsSet() && !o.Resource.Through.Before("4.18.0"):
			w.checkWaitFor(o, custom)
		case slices.Contains(awaitedWorkloads, o.GroupKind):
			w.checkWorkload(o)
		case o.GroupKind == kinds.Claim && (!isPulumi || o.Resource.Through.Before("4.16.0")):
			w.checkClaim(o)
		case isPulumi && o.GroupKind == kinds.Ingress:
			w.checkOldIngress(o)
		case isPulumi && o.GroupKind == kinds.Service && o.Resource.Through.Before("4.17.0"):
			w.checkOldService(o)
		}
	}
}

// report records a finding. In Terraform it points at the wait argument, and in Pulumi at the cause.
func (w waits) report(
	severity finding.Severity,
	o *object.Object,
	cause *value.Node,
	why, help string,
	related ...source.Related,
) {
	wait := o.Resource.Wait
	w.Report(rule.Fault{
		Severity: severity, Object: o, At: cmp.Or(wait.At, cause), Related: related,
		Message: fmt.Sprintf("the wait for %s cannot end: %s", describe(w.Unit.Format, o.Resource), why),
		Help:    fmt.Sprintf("%s, or turn the wait off with %s.", help, wait.Off),
	})
}

func (w waits) checkWaitFor(o *object.Object, annotation *value.Node) {
	conditions := []string{annotation.Str()}
	if strings.HasPrefix(annotation.Str(), "[") && json.Unmarshal([]byte(annotation.Str()), &conditions) != nil {
		conditions = []string{annotation.Str()}
	}
	if annotation.Str() != "" && slices.ContainsFunc(conditions, func(condition string) bool {
		return !strings.HasPrefix(condition, "jsonpath=") && !strings.HasPrefix(condition, "condition=")
	}) {
		w.report(
			finding.Error,
			o,
			annotation,
			fmt.Sprintf("its waitFor %q is neither a jsonpath= nor a condition=", annotation),
			`Write it as "condition=Ready" or "jsonpath={.status.phase}=Running"`,
		)
	}
}

func (w waits) checkWorkload(o *object.Object) {
	replicas := o.Get("spec", "replicas")
	if replicas.Canonical() == "0" || replicas.IsUnknown() ||
		o.GroupKind == kinds.DaemonSet && w.Unit.Format.IsPulumi() && o.Resource.Through.Before("4.12.0") {
		return
	}
	for _, ref := range w.Graph.ReferencesOf(o) {
		// A pod whose pull secret is absent still starts, if the image can be had without it.
		if ref.Optional || ref.InOtherUnit() || !slices.Contains(podNeeds, ref.GroupKind) ||
			strings.Contains(ref.Edge.Path.String(), "imagePullSecrets") {
			continue
		}
		if len(ref.Targets) > 0 &&
			!slices.ContainsFunc(ref.Targets, func(target *object.Object) bool { return !w.madeAfter(target, o) }) {
			needed := describe(w.Unit.Format, ref.Targets[0].Resource)
			w.report(
				finding.Error,
				o,
				ref.At,
				fmt.Sprintf("its pods need %s, which depends on it and so is made only afterwards", needed),
				"Remove that dependency",
				ref.Targets[0].Related(),
			)
			return
		}
	}
	paused, suspend := o.Get("spec", "paused"), o.Get("spec", "suspend")
	switch {
	case !w.Unit.Format.IsPulumi():
	case o.GroupKind == kinds.Deployment && paused.IsTrue():
		w.report(finding.Warning, o, paused, "it is paused, so it makes no pods until someone resumes it", "Remove paused")
	case o.GroupKind == kinds.Job && suspend.IsTrue() && !isQueued(o):
		w.report(finding.Warning, o, suspend, "it is suspended, so it does not run until someone resumes it", "Remove suspend")
	}
}

// isQueued reports whether Kueue will resume a suspended Job.
func isQueued(job *object.Object) bool {
	for key := range job.Labels().Fields() {
		if strings.HasPrefix(key, "kueue.x-k8s.io/") {
			return true
		}
	}
	return job.Labels().IsUnknown()
}

func (w waits) madeAfter(later, earlier *object.Object) bool {
	return later.Role == object.Whole && later.Resource != nil &&
		w.order.follows(later.Resource.Step, earlier.Resource.Step)
}

// mounts tells which workloads mount each claim.
type mounts struct {
	by map[*object.Object][]*object.Object
	// uncertain means that some workload mounts a claim whose name is unknown.
	uncertain bool
}

func findMounts(scope *graph.Scope) mounts {
	found := mounts{by: map[*object.Object][]*object.Object{}}
	for _, ref := range scope.References() {
		if ref.GroupKind == kinds.Claim {
			found.uncertain = found.uncertain || ref.Status == graph.Undecidable && ref.Severity() == 0
			for _, claim := range ref.Targets {
				found.by[claim] = append(found.by[claim], ref.From)
			}
		}
	}
	return found
}

func (w waits) checkClaim(claim *object.Object) {
	class := w.classOf(claim)
	if class == nil || class.Get("volumeBindingMode").Str() != "WaitForFirstConsumer" ||
		claim.Get("spec", "volumeName").IsSet() ||
		w.mounts().uncertain {
		return
	}
	why, severity := "every pod that mounts it depends on it", finding.Error
	switch users := w.mounts().by[claim]; {
	case slices.ContainsFunc(users, func(user *object.Object) bool { return !w.madeAfter(user, claim) }):
		return
	case len(users) > 0:
	case w.mayHaveOtherPods(claim) && !claim.Resource.Wait.Failed:
		return
	default:
		why = "none mounts it in time"
		if w.Unit.Format.IsTerraform() {
			severity = finding.Warning
		}
	}
	help := "Use a class that binds at once"
	if w.Unit.Format.IsPulumi() {
		help = "Upgrade the provider to 4.16.0 or later"
	}
	w.report(severity, claim, cmp.Or(claim.Get("spec", "storageClassName"), claim.Resource.At),
		fmt.Sprintf("%s binds it only once a pod uses it, and %s", class, why), help, class.Related())
}

// mayHaveOtherPods is true where a release, or a workload that is not checked, could mount the claim while it waits.
func (w waits) mayHaveOtherPods(claim *object.Object) bool {
	mayMount := func(creator object.PossibleCreator) bool {
		step := w.steps()[creator.What]
		return (creator.Namespace == "" || creator.Namespace == claim.Namespace) &&
			(step == nil || !w.order.follows(step, claim.Resource.Step))
	}
	return slices.ContainsFunc(w.Unit.PossibleCreators, mayMount) ||
		slices.ContainsFunc(awaitedWorkloads, func(kind kinds.GroupKind) bool {
			return slices.ContainsFunc(w.Graph.OfKind(kind), func(o *object.Object) bool { return o.Role != object.Whole })
		})
}

func (w waits) classOf(claim *object.Object) *object.Object {
	name := claim.Get("spec", "storageClassName")
	for _, class := range w.Graph.OfKind(kinds.StorageClass) {
		isDefault := class.Annotation("storageclass.kubernetes.io/is-default-class").Str() == "true"
		if claim.Cluster.Relate(class.Cluster) <= object.UndecidedCluster &&
			(name.Str() != "" && class.Name == name.Str() || !name.IsSet() && isDefault) {
			return class
		}
	}
	return nil
}

// checkOldIngress reports an absent Service only once the wait has failed.
// Until then, orphaned-backend judges that absence.
func (w waits) checkOldIngress(ingress *object.Object) {
	provider := ingress.Resource.Through
	for _, ref := range w.Graph.ReferencesOf(ingress) {
		switch {
		case ref.GroupKind != kinds.Service || !strings.Contains(ref.Edge.Path.String(), "rules"):
			continue
		case provider.Before("0.19.0") && len(ref.Targets) > 0 && ref.Targets[0].Get("spec", "type").Str() == "ExternalName":
			w.report(
				finding.Error,
				ingress,
				ref.At,
				fmt.Sprintf("a provider before 0.19.0 looks for endpoints of %s, and an ExternalName Service has none", ref.Sought()),
				"Upgrade the provider",
				ref.Targets[0].Related(),
			)
		case provider.Before("3.12.2") && ingress.Resource.Wait.Failed && ref.Severity() != 0:
			w.report(
				finding.Error,
				ingress,
				ref.At,
				fmt.Sprintf("a provider before 3.12.2 waits for %s, which is not in the stack", ref.Sought()),
				"Add the Service, upgrade the provider",
			)
		default:
			continue
		}
		return
	}
}

func (w waits) checkOldService(service *object.Object) {
	spec := service.Get("spec")
	selector, headless := spec.Get("selector"), spec.Get("clusterIP").Str() == "None"
	endpoints := object.Key{
		GroupKind: kinds.GroupKind{Kind: "Endpoints"},
		Namespace: service.Namespace,
		Name:      service.Name,
	}
	switch selection := w.Graph.SelectionOf(service); {
	case spec.Get("type").Str() == "ExternalName" || spec.Get("type").IsUnknown() ||
		selector.IsUnknown() || spec.Get("clusterIP").IsUnknown():
	case headless && (selector.Len() == 0 || !service.Resource.Through.Before("3.30.0")):
	case selector.Len() == 0 && len(w.Graph.Copies(endpoints)) == 0:
		w.report(
			finding.Error,
			service,
			spec,
			"it has no selector, and a provider before 4.17.0 waits for its endpoints",
			"Upgrade the provider",
		)
	case service.Resource.Wait.Failed && selection != nil && selection.Severity() != 0:
		w.report(
			finding.Error,
			service,
			selector,
			"it selects no pod of the stack, and a provider before 4.17.0 waits for one",
			"Correct the selector, upgrade the provider",
		)
	}
}
