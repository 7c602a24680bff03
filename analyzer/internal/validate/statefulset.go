package validate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/apps"
	"k8s.io/kubernetes/pkg/apis/core"
)

// renumberVolumes corrects the paths of a StatefulSet's errors. The server validates a list of
// volumes of its own: one for each claim template, in no order, and then those of other names.
func renumberVolumes(spec *apps.StatefulSetSpec, errs field.ErrorList) {
	const volumes = "spec.template.spec.volumes["
	if len(errs) == 0 {
		return
	}
	claimed := map[string]bool{}
	for i := range spec.VolumeClaimTemplates {
		claimed[spec.VolumeClaimTemplates[i].Name] = true
	}
	var own []int
	for i := range spec.Template.Spec.Volumes {
		if !claimed[spec.Template.Spec.Volumes[i].Name] {
			own = append(own, i)
		}
	}
	for _, err := range errs {
		rest, isVolume := strings.CutPrefix(err.Field, volumes)
		digits, rest, _ := strings.Cut(rest, "]")
		switch index, _ := strconv.Atoi(digits); {
		case !isVolume || !err.FromImperative || index >= len(claimed)+len(own):
		case index >= len(claimed):
			err.Field = fmt.Sprintf("%s%d]%s", volumes, own[index-len(claimed)], rest)
		default:
			claim := slices.IndexFunc(spec.VolumeClaimTemplates, func(claim core.PersistentVolumeClaim) bool { return err.BadValue == claim.Name })
			err.Field = fmt.Sprintf("spec.volumeClaimTemplates[%d].metadata.name", max(claim, 0))
		}
	}
}
