package update

import (
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

// tool is what applies the objects of a unit.
type tool interface {
	// method says how the tool sends an object that has changed.
	method(o *object.Object) method
	// onRemoval says what becomes of an object that the unit no longer lists, and onDeletion of one whose deployer goes.
	onRemoval(o *object.Object) fate
	onDeletion(o *object.Object) fate
	// howToReplace says how to have an object deleted and made anew, and howToKeep how to save one from deletion.
	// Each completes a sentence.
	howToReplace(o *object.Object) string
	howToKeep() string
}

// method is how a change reaches the API server.
type method struct {
	// neverUpdates means that the object is made anew each time, or that no change to it is sent.
	neverUpdates bool
	// forces means that an object whose update is refused is deleted and made anew.
	forces bool
	// mayLeaveOut means that the tool patches only the fields that it takes to be mutable.
	mayLeaveOut bool
	// ignored are JSON pointers to the fields whose changes are not sent.
	ignored []string
}

func toolOf(unit *object.Unit) tool {
	switch deployer := unit.Deployer; {
	case unit.Format.IsPulumi():
		return pulumi{}
	case unit.Format.IsTerraform():
		return terraform{}
	case deployer != nil && deployer.Group == fluxGroup:
		return flux{deployer}
	case deployer != nil && deployer.Group == argoGroup:
		return argo{deployer}
	case deployer != nil, unit.Format == object.Helm:
		return helm{release: deployer, isInstalled: unit.Standing.Level == object.Deployed}
	}
	return kubectl{}
}

// kubectl stands for whatever applies a unit that has no deployer in the input.
type kubectl struct{}

// method takes an object's annotations as signs of the deployer that is meant to read them.
func (kubectl) method(o *object.Object) method {
	byFlux, byArgo := flux{}.method(o), argo{}.method(o)
	return method{neverUpdates: byFlux.neverUpdates || byArgo.neverUpdates, forces: byFlux.forces || byArgo.forces}
}

func (kubectl) onRemoval(*object.Object) fate { return fate{outcome: unpruned} }

func (kubectl) onDeletion(*object.Object) fate { return fate{outcome: unpruned} }

func (kubectl) howToReplace(*object.Object) string {
	return "delete it before you apply, as `kubectl replace --force` does"
}

func (kubectl) howToKeep() string { return "copy its data before you delete it" }

// helm is a release. Flux's HelmRelease is the only deployer of one that has an object.
type helm struct {
	release *object.Object
	// isInstalled is false for a chart that nothing in the input installs.
	isInstalled bool
}

func isHelmHook(o *object.Object) bool { return o.Annotation(object.HookAnnotation).IsSet() }

func hasKeepPolicy(o *object.Object) bool {
	return strings.EqualFold(strings.TrimSpace(o.Annotation("helm.sh/resource-policy").Text()), "keep")
}

// liesInCRDs reports whether an object comes from a chart's crds/, which Helm only ever installs.
func liesInCRDs(o *object.Object) bool {
	return o.GroupKind == kinds.CRD && !strings.Contains("/"+o.Root.Span().File(), "/templates/")
}

func (h helm) method(o *object.Object) method {
	replacesCRDs := h.release.Get("spec", "upgrade", "crds").Str() == "CreateReplace"
	how := method{neverUpdates: isHelmHook(o) || liesInCRDs(o) && !replacesCRDs}
	if !h.isInstalled {
		// Argo CD may be what installs the chart.
		byArgo := argo{}.method(o)
		how.neverUpdates = how.neverUpdates || byArgo.neverUpdates
		how.forces = byArgo.forces
	}
	return how
}

func (h helm) onRemoval(o *object.Object) fate {
	switch {
	case hasKeepPolicy(o):
		return keptAs("it has helm.sh/resource-policy: keep")
	case liesInCRDs(o):
		return keptAs("Helm deletes nothing from crds/")
	case isHelmHook(o):
		return keptAs("Helm deletes no hook")
	case !h.isInstalled:
		return fate{outcome: unpruned}
	}
	return fate{outcome: deleted}
}

func (h helm) onDeletion(o *object.Object) fate {
	if h.release.Get("spec", "suspend").IsTrue() {
		return keptAs(h.release.String() + " is suspended")
	}
	return h.onRemoval(o)
}

func (helm) howToReplace(o *object.Object) string {
	if o.GroupKind == kinds.Job {
		return "make it a hook, with helm.sh/hook: post-install,post-upgrade"
	}
	return "delete it just before the upgrade, since Helm's --force does not"
}

func (helm) howToKeep() string {
	return "first deploy it with the annotation helm.sh/resource-policy: keep"
}

// stack is what Terraform and Pulumi share. Their plans say themselves what is deleted.
type stack struct{}

func (stack) onRemoval(*object.Object) fate { return fate{outcome: deleted} }

func (stack) onDeletion(*object.Object) fate { return fate{outcome: deleted} }

type terraform struct{ stack }

func (terraform) method(o *object.Object) method {
	return method{mayLeaveOut: o.Resource.Type != "kubernetes_manifest" && o.Resource.Type != "kubectl_manifest"}
}

func (terraform) howToReplace(o *object.Object) string {
	return "plan with `-replace='" + o.Resource.Address + "'`"
}

func (terraform) howToKeep() string {
	return "put a removed block with destroy = false in its place"
}

type pulumi struct{ stack }

func (pulumi) method(*object.Object) method { return method{} }

func (pulumi) howToReplace(*object.Object) string {
	return "name the field in the resource's option replaceOnChanges"
}

func (pulumi) howToKeep() string { return "first run an update that gives it retainOnDelete" }
