package validate

import (
	"fmt"
	"strings"

	"k8s.io/pod-security-admission/api"
	psa "k8s.io/pod-security-admission/policy"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/podsecurity"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// enforcedLevel reads a Namespace's labels. It returns false where they enforce nothing, or are not valid.
func enforcedLevel(namespace *object.Object) (api.LevelVersion, bool) {
	stated := namespace.Labels().Get(api.EnforceLevelLabel).Str()
	if stated == "" {
		return api.LevelVersion{}, false
	}
	level, err := api.ParseLevel(stated)
	version := api.LatestVersion()
	if pinned := namespace.Labels().Get(api.EnforceVersionLabel); err == nil && pinned.IsSet() {
		version, err = api.ParseVersion(pinned.Str())
	}
	return api.LevelVersion{Level: level, Version: version}, err == nil && level != api.LevelPrivileged
}

func enforcesPodSecurity(namespace *object.Object) bool {
	_, enforces := enforcedLevel(namespace)
	return enforces
}

// enforcePodSecurity gives one finding on a pod that its Namespace refuses.
func (r *admissionRequest) enforcePodSecurity(namespace *object.Object) {
	stated, enforces := enforcedLevel(namespace)
	if !enforces {
		return
	}
	pod := podsecurity.Pod{Pod: r.externalPod(), Template: r.object.PodTemplate()}
	if pod.Pod == nil {
		return
	}
	level := stated
	if server := api.MajorMinorVersion(1, r.version.Minor()); server.Older(level.Version) {
		level.Version = server
	}
	failures := podsecurity.Failures(level, pod.Pod)
	if len(failures) == 0 {
		return
	}
	refusal := fmt.Sprintf("%s enforces Pod Security %q, which refuses %s", namespace, stated, r.subject())
	if forbidden := pod.Forbidden(level); len(forbidden) > 0 {
		r.deny(PodSecurity, namespace, rule.Fault{
			Severity: finding.Error,
			At:       forbidden[0].At,
			Message:  refusal + ": " + describeForbidden(forbidden),
			Help:     "Remove what is forbidden, or run the pod in a Namespace with a lower level.",
		})
		return
	}
	if r.hasOpen("securityContext", "hostNetwork", "hostPID", "hostIPC", "hostUsers", "ports", "host", "os") {
		return
	}
	if level.Level == api.LevelRestricted {
		r.deny(PodSecurity, namespace, r.lackingFault(refusal, failures))
	}
}

func describeForbidden(violations []podsecurity.Violation) string {
	var parts []string
	for _, violation := range violations {
		parts = append(parts, violation.Reason+" ("+violation.Detail+")")
	}
	return source.Clip(strings.Join(parts, ", "), longestDetail)
}

// lackingFault is for a pod that states nothing forbidden. Platforms often add the fields that it lacks.
func (r *admissionRequest) lackingFault(refusal string, failures []psa.CheckResult) rule.Fault {
	reasons := psa.AggregateCheckResults(failures)
	fault := rule.Fault{
		Severity: finding.Warning,
		At:       r.object.PodSpec().Get("containers"),
		Message:  refusal + ": " + reasons.ForbiddenReason(),
		Help: "Give each container the securityContext {runAsNonRoot: true, allowPrivilegeEscalation: false, " +
			"capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}.",
	}
	switch {
	case r.object.Unit.Deployer == nil:
		fault.Severity = finding.Note
		fault.Help += " This is only a note, as the cluster may add these fields."
	case r.mayBeMutated():
		fault.Severity = finding.Note
		fault.Help += " This is only a note, as a mutating policy of the input may add these fields."
	}
	return fault
}
