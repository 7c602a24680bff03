// Package podsecurity runs the checks of Pod Security admission, and finds the fields that they object to.
package podsecurity

import (
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Pod is a pod as the server decodes it, beside the template that it was read from.
type Pod struct {
	*corev1.Pod
	Template *value.Node
}

// Violation is one check's objection to a part of a pod.
type Violation struct {
	// Reason and Detail are in the server's words.
	Reason, Detail string
	// At is the field, or the part itself where the field is absent.
	At *value.Node
	// Container is nil if the part is a volume or the pod's own settings.
	Container *value.Node
}

var evaluator = sync.OnceValue(func() policy.Evaluator {
	// Only a faulty list of checks is refused, and this one is upstream's.
	checks, _ := policy.NewEvaluator(policy.DefaultChecks(), nil)
	return checks
})

// Failures lists the checks that refuse the pod.
func Failures(level api.LevelVersion, pod *corev1.Pod) []policy.CheckResult {
	results := evaluator().EvaluatePod(level, &pod.ObjectMeta, &pod.Spec)
	return slices.DeleteFunc(results, func(result policy.CheckResult) bool { return result.Allowed })
}

// Forbidden lists the values that a pod states and may not have. What it only lacks is left out, and so is a
// value that is filled in later.
func (p Pod) Forbidden(level api.LevelVersion) []Violation {
	hardened := Pod{harden(p.Pod), p.Template}
	if len(Failures(level, hardened.Pod)) == 0 {
		return nil
	}
	return hardened.violations(level)
}

// harden returns a copy that has what the restricted level demands, wherever the pod says nothing.
func harden(original *corev1.Pod) *corev1.Pod {
	pod := original.DeepCopy()
	if pod.Spec.SecurityContext == nil {
		pod.Spec.SecurityContext = &corev1.PodSecurityContext{}
	}
	shared := pod.Spec.SecurityContext
	if shared.RunAsNonRoot == nil {
		shared.RunAsNonRoot = new(true)
	}
	if shared.SeccompProfile == nil {
		shared.SeccompProfile = &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}
	}
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			hardenContainer(&containers[i])
		}
	}
	return pod
}

func hardenContainer(container *corev1.Container) {
	if container.SecurityContext == nil {
		container.SecurityContext = &corev1.SecurityContext{}
	}
	own := container.SecurityContext
	if own.AllowPrivilegeEscalation == nil {
		own.AllowPrivilegeEscalation = new(false)
	}
	if own.Capabilities == nil {
		own.Capabilities = &corev1.Capabilities{}
	}
	own.Capabilities.Drop = append(own.Capabilities.Drop, "ALL")
}

// violations judges each part of the pod alone, since a check does not say which field it means.
func (p Pod) violations(level api.LevelVersion) []Violation {
	spec := p.Template.Get("spec")
	bare := *p.Pod
	bare.Spec.Containers, bare.Spec.InitContainers, bare.Spec.EphemeralContainers, bare.Spec.Volumes = nil, nil, nil, nil
	ofPod := Failures(level, &bare)

	var found []Violation
	for _, failure := range ofPod {
		found = appendLocated(found, failure, spec, p.Template, nil)
	}
	judge := func(part corev1.Pod, written, container *value.Node) {
		for _, failure := range Failures(level, &part) {
			isOfPod := slices.ContainsFunc(ofPod, func(other policy.CheckResult) bool { return other == failure })
			if !isOfPod && written != nil {
				found = appendLocated(found, failure, written, nil, container)
			}
		}
	}
	for i := range p.Spec.InitContainers {
		part, written := bare, spec.Get("initContainers").Index(i)
		part.Spec.Containers = p.Spec.InitContainers[i : i+1]
		judge(part, written, written)
	}
	for i := range p.Spec.Containers {
		part, written := bare, spec.Get("containers").Index(i)
		part.Spec.Containers = p.Spec.Containers[i : i+1]
		judge(part, written, written)
	}
	for i := range p.Spec.Volumes {
		part := bare
		part.Spec.Volumes = p.Spec.Volumes[i : i+1]
		judge(part, spec.Get("volumes").Index(i), nil)
	}
	return found
}

// fields names the keys that each check reads, by a word of its reason.
var fields = [...]struct {
	word string
	keys []string
}{
	{"allowPrivilegeEscalation", []string{"allowPrivilegeEscalation"}},
	{"AppArmor", []string{"appArmorProfile"}},
	{"capabilities", []string{"add"}},
	{"host namespaces", []string{"hostNetwork", "hostPID", "hostIPC"}},
	{"hostPort", []string{"hostPort"}},
	{"hostProcess", []string{"hostProcess"}},
	{"privileged", []string{"privileged"}},
	{"probe or lifecycle host", []string{"host"}},
	{"procMount", []string{"procMount"}},
	{"runAsNonRoot", []string{"runAsNonRoot"}},
	{"runAsUser", []string{"runAsUser"}},
	{"seLinuxOptions", []string{"seLinuxOptions"}},
	{"seccompProfile", []string{"seccompProfile"}},
	{"sysctls", []string{"sysctls"}},
}

// appendLocated finds the field of a failure in a part. The template is given with the pod's own settings,
// since some of those are annotations.
func appendLocated(found []Violation, failure policy.CheckResult, part, template, container *value.Node) []Violation {
	violation := Violation{Reason: failure.ForbiddenReason, Detail: failure.ForbiddenDetail, Container: container}
	if strings.Contains(violation.Reason, "volume") {
		violation.At = sourceOf(part)
		return append(found, violation)
	}
	for _, row := range fields {
		if strings.Contains(violation.Reason, row.word) {
			violation.At = findField(part, row.keys)
		}
	}
	if violation.At == nil {
		violation.At = findProfileAnnotation(template)
	}
	// A failure without a field follows from another part, or from a value that is filled in later.
	if violation.At == nil || isOpen(violation.At) {
		return found
	}
	return append(found, violation)
}

func sourceOf(volume *value.Node) *value.Node {
	for key, source := range volume.Fields() {
		if key != "name" && source.IsSet() {
			return source
		}
	}
	return volume
}

// findField returns the first field with one of the keys that is switched on. It stays out of the pod's other parts.
func findField(part *value.Node, keys []string) (found *value.Node) {
	part.Walk(func(node *value.Node) bool {
		key := node.Key()
		isOff := node.IsFalse() && key != "runAsNonRoot" || key == "hostPort" && node.Text() == "0"
		if found == nil && slices.Contains(keys, key) && node.IsSet() && !isOff {
			found = node
		}
		return found == nil && !slices.Contains([]string{"containers", "initContainers", "volumes", "nodeSelector", "affinity"}, key)
	})
	return found
}

func findProfileAnnotation(template *value.Node) *value.Node {
	for key, annotation := range template.Get("metadata", "annotations").Fields() {
		if strings.Contains(key, "apparmor.security.") || strings.Contains(key, "seccomp.security.") {
			return annotation
		}
	}
	return nil
}

func isOpen(root *value.Node) (open bool) {
	root.Walk(func(node *value.Node) bool {
		open = open || node.IsUnknown() || value.HasFillInMarker(node.Str())
		return !open
	})
	return open
}
