package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/podsecurity"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/validate"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// workloadInput is an object that has pods, with what the objects around it tell of them.
type workloadInput struct {
	objectInput
	scope *graph.Scope
	pod   func() podsecurity.Pod
	// shared are the fields that its containers' inputs have too.
	shared func() [][2]*ast.Term
}

// unitWorkloads are made once for both subjects.
type unitWorkloads []*workloadInput

func workloadsOf(pass rule.Pass) unitWorkloads {
	return graph.Derived(pass.Graph, func(scope *graph.Scope) (all unitWorkloads) {
		for o := range pass.Objects() {
			if o.PodSpec().Get("containers").Len() == 0 {
				continue
			}
			in := &workloadInput{objectInput: objectInput{o}, scope: scope}
			in.pod = sync.OnceValue(func() podsecurity.Pod { return validate.PodOf(o) })
			in.shared = sync.OnceValue(in.sharedFields)
			all = append(all, in)
		}
		return all
	})
}

func workloadInputs(pass rule.Pass) (inputs []input) {
	for _, workload := range workloadsOf(pass) {
		inputs = append(inputs, workload)
	}
	return inputs
}

func (in *workloadInput) sharedFields() [][2]*ast.Term {
	namespace := in.scope.Lookup().NamespaceOf(in.Object)
	around := neighboursOf(in.scope)
	return [][2]*ast.Term{
		textItem("kind", in.Kind),
		item("pod", inputTerm(in.PodSpec())),
		item("replicas", around.replicasOf(in.Object).term()),
		item("autoscaled", ast.InternedTerm(around.scalerOf(in.Object) != nil)),
		textItem("podSecurityLevel", namespace.Labels().Get("pod-security.kubernetes.io/enforce").InClear()),
	}
}

func (in *workloadInput) term() *ast.Term {
	around := neighboursOf(in.scope)
	spec := in.PodSpec()
	account := cmp.Or(spec.Get("serviceAccountName").Text(), spec.Get("serviceAccount").Text(), "default")
	return ast.ObjectTerm(append(
		slices.Clip(in.shared()),
		item("labels", inputTerm(in.PodTemplate().Get("metadata", "labels"))),
		item("violations", failedTerm(in.pod().FailedByPod())),
		item("services", around.selecting(kinds.Service, in.Object).count().term()),
		item("budgets", around.selecting(budgetKind, in.Object).count().term()),
		item("serviceAccount", inputTerm(in.find(kinds.ServiceAccount, account))),
		item("claims", in.claims()),
		item("appliedReplicas", inputTerm(appliedReplicas(in.Object))),
	)...)
}

// find returns the tree of an object in the workload's namespace, or nil.
func (in *workloadInput) find(kind kinds.GroupKind, name string) *value.Node {
	return in.scope.Find(in.Object, object.Key{GroupKind: kind, Namespace: in.Namespace, Name: name}).Get()
}

// claims lists the claims that the pod mounts. One that the input lacks is null.
func (in *workloadInput) claims() *ast.Term {
	var claims []*ast.Term
	for volume := range in.PodSpec().Get("volumes").Items() {
		if claim := volume.Get("persistentVolumeClaim"); claim.IsSet() {
			claims = append(claims, inputTerm(in.find(kinds.Claim, claim.Get("claimName").Text())))
		}
	}
	return ast.ArrayTerm(claims...)
}

// appliedReplicas returns spec.replicas, unless whatever applies the workload may leave that field alone.
func appliedReplicas(workload *object.Object) *value.Node {
	// A state holds what the cluster has, and Terraform's ignore_changes is in no plan.
	if format := workload.Unit.Format; format == object.TerraformState || format == object.TerraformPlan || format == object.TerraformConfig {
		return nil
	}
	for ignored := range workload.Unit.Deployer.Get("spec", "ignoreDifferences").Items() {
		fits := func(key, own string) bool { return slices.Contains([]string{"", "*", own}, ignored.Get(key).Text()) }
		if fits("kind", workload.Kind) && fits("name", workload.Name) && ignoresReplicas(ignored) {
			return nil
		}
	}
	return workload.Get("spec", "replicas")
}

func ignoresReplicas(ignored *value.Node) (found bool) {
	ignored.Walk(func(node *value.Node) bool {
		text := node.Text()
		found = found || strings.HasSuffix(text, "spec/replicas") || strings.HasSuffix(text, "spec.replicas") ||
			text == "kube-controller-manager"
		return true
	})
	return found
}

func failedTerm(failed podsecurity.Failed) *ast.Term {
	fields := make([][2]*ast.Term, 0, len(failed))
	for id, detail := range failed {
		fields = append(fields, textItem(id, detail))
	}
	return ast.ObjectTerm(fields...)
}

func (in *workloadInput) locate(r result) (finding.Finding, bool) {
	r.message = in.String() + " " + r.message
	if rest, isInPod := below(r.path, "pod"); isInPod {
		fault, known := r.fault(in.PodSpec(), rest)
		fault.Object = in.Object
		return r.finding(fault), known
	}
	return in.objectInput.locate(r)
}

// containerInput is one container of a workload.
type containerInput struct {
	*workloadInput
	container *value.Node
	// index counts the init containers first.
	index int
}

func containerInputs(pass rule.Pass) (inputs []input) {
	for _, workload := range workloadsOf(pass) {
		index := 0
		for container := range object.Containers(workload.PodSpec()) {
			if container.Kind() == value.Map {
				inputs = append(inputs, containerInput{workload, container, index})
			}
			index++
		}
	}
	return inputs
}

// inherited are the fields of a pod's securityContext that a container has too.
var inherited = [...]string{
	"appArmorProfile", "runAsGroup", "runAsNonRoot", "runAsUser", "seLinuxOptions", "seccompProfile", "windowsOptions",
}

// securityContext is the container's own, with what it inherits. It is unknown if either is.
func (in containerInput) securityContext() *value.Node {
	own, shared := in.container.Get("securityContext"), in.PodSpec().Get("securityContext")
	if own.IsUnknown() {
		return own
	}
	if own.Kind() != value.Map {
		own = new(value.NewMap(nil, in.container.Get("name").Span()))
	}
	for _, key := range inherited {
		if field := shared.Get(key); field.IsSet() && !own.Get(key).IsSet() {
			own = own.With(value.Field(key, field.KeySpan(), *field))
		}
	}
	return own
}

func (in containerInput) term() *ast.Term {
	var requests, limits []*ast.Term
	for _, resource := range [...]string{"cpu", "memory"} {
		given := in.scope.Lookup().DefaultsOf(in.Object, resource)
		if given.Request {
			requests = append(requests, ast.InternedTerm(resource))
		}
		if given.Limit {
			limits = append(limits, ast.InternedTerm(resource))
		}
	}
	return ast.ObjectTerm(append(
		slices.Clip(in.shared()),
		item("container", inputTerm(in.container)),
		item("init", ast.InternedTerm(in.index < in.PodSpec().Get("initContainers").Len())),
		item("securityContext", inputTerm(in.securityContext())),
		item("violations", failedTerm(in.pod().FailedByContainer(in.index, in.container))),
		item("defaults", ast.ObjectTerm(item("requests", ast.ArrayTerm(requests...)), item("limits", ast.ArrayTerm(limits...)))),
	)...)
}

func (in containerInput) locate(r result) (finding.Finding, bool) {
	name := in.container.Get("name")
	r.message = fmt.Sprintf("container %q of %s %s", name, in.Object, r.message)
	root := in.container
	path, _ := below(r.path, "container")
	if rest, isInPod := below(r.path, "pod"); isInPod {
		root = in.PodSpec()
		path = rest
	} else if _, isOwn := root.Find(path); !isOwn && in.inherits(r.path) {
		root = in.PodSpec()
	}
	fault, known := r.fault(root, path)
	fault.Object = in.Object
	fault.Target = cmp.Or(fault.Target, name.InClear())
	if fault.At == in.container {
		fault.At = cmp.Or(name, fault.At)
	}
	return r.finding(fault), known
}

// inherits reports whether a path leads to a field that the container takes from its pod.
func (in containerInput) inherits(path string) bool {
	rest, isSetting := below(path, "securityContext")
	return isSetting && slices.ContainsFunc(inherited[:], func(key string) bool {
		_, isKey := below(strings.TrimPrefix(rest, "."), key)
		return isKey && !in.container.Get("securityContext", key).IsSet() && in.PodSpec().Get("securityContext", key).IsSet()
	})
}
