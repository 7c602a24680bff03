package podsecurity

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/pod-security-admission/policy"

	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Failed maps the id of each check that fails to what it says.
type Failed map[string]string

// check is the newest version of one of upstream's checks, with the keys that it reads.
type check struct {
	id   string
	run  policy.CheckPodFn
	keys []string
}

func newest(upstream policy.Check, keys ...string) check {
	return check{string(upstream.ID), upstream.Versions[len(upstream.Versions)-1].CheckPod, keys}
}

var podChecks = sync.OnceValue(func() []check {
	return []check{
		newest(policy.CheckHostNamespaces(), "hostNetwork", "hostPID", "hostIPC"),
		newest(policy.CheckHostPathVolumes()),
		newest(policy.CheckSysctls(), "sysctls"),
	}
})

var containerChecks = sync.OnceValue(func() []check {
	return []check{
		newest(policy.CheckPrivileged(), "privileged"),
		newest(policy.CheckWindowsHostProcess(), "hostProcess"),
		newest(policy.CheckHostPorts(), "hostPort"),
		newest(policy.CheckCapabilitiesBaseline(), "add"),
		newest(policy.CheckSeccompProfileRestricted(), "seccompProfile"),
		newest(policy.CheckAppArmorProfile(), "appArmorProfile"),
		newest(policy.CheckSELinuxOptions(), "seLinuxOptions"),
		newest(policy.CheckProcMountBaseline(), "procMount"),
	}
})

// FailedByPod runs the checks on what the containers of a pod share.
func (p Pod) FailedByPod() Failed { return run(podChecks(), p.Pod, p.Template.Get("spec")) }

// FailedByContainer runs the checks on one container, as if it were alone in its pod. Init containers come first.
func (p Pod) FailedByContainer(i int, written *value.Node) Failed {
	containers := p.Spec.InitContainers
	if i >= len(containers) {
		i -= len(containers)
		containers = p.Spec.Containers
	}
	if i >= len(containers) {
		return nil
	}
	name := containers[i].Name
	alone := *p.Pod
	alone.Spec.InitContainers = nil
	alone.Spec.Containers = containers[i : i+1]
	alone.Annotations = maps.Clone(p.Annotations)
	maps.DeleteFunc(alone.Annotations, func(key, _ string) bool {
		return key != corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix+name
	})
	failed := run(containerChecks(), &alone, written, p.Template.Get("spec"))
	for id, detail := range failed {
		// Without the name, containers that are set up alike get equal answers.
		failed[id] = strings.ReplaceAll(detail, "container "+strconv.Quote(name), "container")
	}
	return failed
}

// run leaves out a check that reads a value which is filled in later, in any of the parts.
func run(checks []check, pod *corev1.Pod, parts ...*value.Node) Failed {
	failed := Failed{}
	for _, c := range checks {
		result := c.run(&pod.ObjectMeta, &pod.Spec)
		if !result.Allowed && !slices.ContainsFunc(parts, c.readsOpenValue) {
			failed[c.id] = result.ForbiddenDetail
		}
	}
	return failed
}

func (c check) readsOpenValue(part *value.Node) bool {
	return part.Get("securityContext").IsUnknown() || isOpen(findField(part, c.keys))
}
