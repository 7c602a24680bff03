package validate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/kubernetes/pkg/apis/core"
	coreconversion "k8s.io/kubernetes/pkg/apis/core/v1"
	podregistry "k8s.io/kubernetes/pkg/registry/core/pod"
	"k8s.io/kubernetes/plugin/pkg/admission/limitranger"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// limitRange returns a LimitRange after its defaults, or nil if it is not valid or not all known.
func (v *Validator) limitRange(o *object.Object) *corev1.LimitRange {
	return v.limitRanges.Get(o.Root, func() *corev1.LimitRange {
		limits := &corev1.LimitRange{}
		if holds(o.Get("spec"), isOpen) || !decodeAside(o, kinds.Newest, o.Get("spec"), &limits.Spec) {
			return nil
		}
		coreconversion.SetObjectDefaults_LimitRange(limits)
		return limits
	})
}

// applyLimitRanges does what the LimitRanger plugin does: all ranges give their defaults, and then each checks the result.
func (r *admissionRequest) applyLimitRanges(ctx context.Context, ranges []*object.Object) {
	pod, isPod := r.created.(*core.Pod)
	claim, isClaim := r.created.(*core.PersistentVolumeClaim)
	if !isPod && !isClaim || r.hasOpen("resources") {
		return
	}
	var typed []*corev1.LimitRange
	for _, limits := range ranges {
		typed = append(typed, r.admission.validator.limitRange(limits))
	}
	// The defaults of a range that cannot be read may satisfy the others.
	if slices.Contains(typed, nil) {
		return
	}
	for i := 0; isPod && i < len(ranges); i++ {
		if !r.takeDefaults(ctx, pod, ranges[i], typed[i]) {
			return
		}
	}
	for i, limits := range ranges {
		var err error
		if isPod {
			err = limitranger.PodValidateLimitFunc(typed[i], pod)
		} else {
			err = limitranger.PersistentVolumeClaimValidateLimitFunc(typed[i], claim)
		}
		if refused, isRefusal := errors.AsType[utilerrors.Aggregate](err); isRefusal {
			r.denyByRange(limits, typed[i], refused)
		}
	}
}

// takeDefaults reports whether the pod is still valid with the range's defaults. A default limit may lie below a request.
func (r *admissionRequest) takeDefaults(ctx context.Context, pod *core.Pod, o *object.Object, limits *corev1.LimitRange) bool {
	if limitranger.PodMutateLimitFunc(limits, pod) != nil {
		return false
	}
	for _, err := range podregistry.Strategy.Validate(ctx, pod) {
		if !strings.Contains(err.Field, "ontainers[") || !strings.Contains(err.Detail, " limit of ") {
			continue
		}
		at := slices.Concat(r.written, parsePath(err.Field, nil))
		for _, resource := range []string{"cpu", "memory", "ephemeral-storage"} {
			if strings.Contains(err.Detail, " "+resource+" ") {
				at = at.child(resource)
			}
		}
		node, _ := at.follow(r.object.Root)
		r.deny(AdmissionDenied, o, rule.Fault{
			Severity: finding.Error,
			At:       node,
			Message: fmt.Sprintf(
				"the defaults of %s make %s invalid: the request of %v %s", o, r.subject(), err.BadValue, err.Detail,
			),
			Help:   "State a limit that is at least the request, or raise the LimitRange's default.",
			Target: o.Name,
		})
		return false
	}
	return true
}

func (r *admissionRequest) denyByRange(o *object.Object, limits *corev1.LimitRange, refused utilerrors.Aggregate) {
	reasons := reasonsOf(refused)
	r.deny(AdmissionDenied, o, rule.Fault{
		Severity: finding.Error,
		At:       r.outOfRange(limits, reasons[0]),
		Message:  fmt.Sprintf("%s refuses %s: %s", o, r.subject(), source.Clip(strings.Join(reasons, "; "), longestDetail)),
		Help:     "Bring the resources within the range, or widen the LimitRange.",
		Target:   o.Name,
	})
}

// reasonsOf sorts the plugin's errors, which come from maps.
func reasonsOf(refused utilerrors.Aggregate) []string {
	var reasons []string
	for _, err := range refused.Errors() {
		reasons = append(reasons, strings.Replace(err.Error(), ".  No ", ", but no ", 1))
	}
	slices.Sort(reasons)
	return slices.Compact(reasons)
}

// outOfRange finds the value that a reason is about. The plugin names no container, so each is tried alone.
func (r *admissionRequest) outOfRange(limits *corev1.LimitRange, reason string) *value.Node {
	spec := r.written.child("spec")
	resources := spec.child("resources")
	if pod, isPod := r.created.(*core.Pod); isPod {
		resources = spec.child("containers")
		for i, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
			alone := &core.Pod{Spec: core.PodSpec{Containers: []core.Container{container}}}
			refused, isRefusal := errors.AsType[utilerrors.Aggregate](limitranger.PodValidateLimitFunc(limits, alone))
			if isRefusal && slices.Contains(reasonsOf(refused), reason) {
				resources = containerPath(spec, i, len(pod.Spec.Containers)).child("resources")
				break
			}
		}
	}
	list := "limits"
	if strings.Contains(reason, "request is") {
		list = "requests"
	}
	// A reason begins with "maximum cpu usage", "minimum cpu usage" or "cpu max limit to request ratio".
	words := strings.Fields(strings.TrimPrefix(strings.TrimPrefix(reason, "maximum "), "minimum "))
	node, _ := resources.child(list, words[0]).follow(r.object.Root)
	return node
}

// containerPath leads to the ith container of a pod, where the init containers follow the ordinary ones.
func containerPath(spec path, i, ordinary int) path {
	if i < ordinary {
		return append(spec.child("containers"), step{index: i, item: true})
	}
	return append(spec.child("initContainers"), step{index: i - ordinary, item: true})
}
