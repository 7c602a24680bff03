package validate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// markOpenValues adds the values that are filled in later. Only an object with errors pays for this walk.
func (ov *objectValidator) markOpenValues() {
	path(nil).walk(ov.object.Root, func(at path, node *value.Node) {
		if isOpenKey(node.Key()) {
			ov.markUncertain(at.parent())
		} else if isOpen(node) && node.Key() != "description" {
			ov.markUncertain(at)
		}
	})
	for _, key := range []string{"name", "namespace"} {
		if text := ov.object.Get("metadata", key).Str(); strings.Contains(text, "_") && sedToken().MatchString(text) {
			ov.markUncertain(keys("metadata", key))
		}
	}
}

// sedToken is a word for a script to replace in an object's name: one that says so, as APP_NAME does,
// or one joined to ordinary text. A bare DB_PASSWORD is likelier a mistake.
var sedToken = lazy.Regexp(`[A-Z]{2}_(NAME|NAMESPACE|ID|PREFIX)\b|[A-Z]{2}_[A-Z]{2,}[-.][a-z]|[a-z][-.][A-Z]{2,}_[A-Z]{2}`)

// mayCause reports whether the error could be owed to a value that the server's code was not given
// as it will be. An error does not say what it depends on, so this errs on the side of silence.
func (ov *objectValidator) mayCause(uncertain path, r *refusal) bool {
	custom := ov.isCustom()
	switch {
	case r.isBeyondMending(), r.onKey && r.at.holds(uncertain) && !isOpenKey(r.at.name()):
		return false
	case ov.isDummyValue(r.badText()):
		return true
	case r.isSelectorMismatch() && ov.selectorSurelyFails():
		return false
	case r.scope != nil:
		return r.scope.overlaps(uncertain)
	case uncertain.holds(r.at):
		return true
	case r.at.holds(uncertain):
		return r.Type != field.ErrorTypeForbidden || custom || !isInert(uncertain)
	case custom:
		return false
	case r.at.passes("x-kubernetes-validations", "x-kubernetes-list-map-keys", "default") && uncertain.passes("openAPIV3Schema"):
		return true // These speak of the schema below them.
	case r.isLocal():
		return false
	case ov.linked(uncertain, r):
		return true
	case isInert(uncertain), r.Type == field.ErrorTypeNotFound && r.at.passes("volumeMounts"):
		return false
	case strings.Contains(r.Detail, " limit of ") && r.at.passes("containers", "initContainers"):
		return uncertain.passes("limits") && neighbourhood(r.at).holds(uncertain) && (uncertain.name() == "limits" || r.mentions(uncertain))
	}
	return neighbourhood(uncertain).holds(r.at) || r.mentions(uncertain)
}

// localWords mark the errors that one value earns by itself.
var localWords = [...]string{
	"regex used for validation", "must be between", "must be no more than", "must be greater than or equal to 0",
	"must be non-empty", "must be an integer", "must be positive", "invalid character", "unexpected end of JSON",
	"must be a valid", "must contain at least one letter", "must contain only", "RFC 1123", "must be an absolute path",
}

func (r *refusal) isLocal() bool {
	switch {
	case r.absent:
		return false
	case strings.HasPrefix(r.Detail, "must be '"):
		return r.at.name() == "type" || r.at.name() == "podManagementPolicy"
	case r.Type == field.ErrorTypeNotSupported, r.Type == field.ErrorTypeTooLong, strings.HasPrefix(r.Origin, "format="):
		return true
	}
	return slices.ContainsFunc(localWords[:], func(words string) bool { return strings.Contains(r.Detail, words) })
}

// isInert is for the fields that most often hold a placeholder, and that decide nothing about their neighbours.
func isInert(uncertain path) bool {
	switch uncertain.name() {
	case "image", "imagePullPolicy", "replicas", "namespace", "command", "args", "host", "hosts", "secretName", "ingressClassName",
		"serviceAccountName", "storageClassName", "priorityClassName", "schedule", "description":
		return true
	case "name":
		return slices.Contains([]string{"containers", "initContainers", "metadata"}, uncertain.parent().name())
	}
	return uncertain.passes("status")
}

// selfContained fields bear on none of their neighbours.
var selfContained = [...]string{
	"affinity", "annotations", "env", "envFrom", "imagePullSecrets", "labels", "lifecycle", "livenessProbe", "nodeSelector",
	"readinessProbe", "startupProbe", "terminationGracePeriodSeconds", "tolerations", "topologySpreadConstraints",
}

// neighbourhood is the struct whose other fields a value may bear on.
func neighbourhood(uncertain path) path {
	for len(uncertain) > 0 && uncertain[len(uncertain)-1].item {
		uncertain = uncertain.parent()
	}
	if slices.Contains(selfContained[:], uncertain.name()) {
		return uncertain
	}
	if holder := uncertain.parent(); holder.name() == "limits" || holder.name() == "requests" {
		return holder.parent()
	} else if len(holder) > 0 {
		return holder
	}
	// The neighbours of metadata and spec are each other, but those of a Secret's type are its data.
	if uncertain.passes("metadata", "spec") {
		return uncertain
	}
	return nil
}

// links are the checks that reach from one part of an object to another.
var links = [...]struct{ from, to []string }{
	{[]string{"volumes", "volumeClaimTemplates"}, []string{"volumeMounts", "volumeDevices", "fileKeyRef"}},
	{[]string{"resourceClaims"}, []string{"claims"}},
	{[]string{"selector", "labels", "manualSelector"}, []string{"selector", "labels"}},
	{[]string{"stringData", "data"}, []string{"data"}},
	{[]string{"privileged"}, []string{"mountPropagation"}},
	{[]string{"os", "hostProcess"}, []string{"securityContext", "hostNetwork"}},
	{[]string{"rollingUpdate"}, []string{"rollingUpdate"}},
	{[]string{"metrics"}, []string{"minReplicas", "metrics"}},
	{[]string{"restartPolicy"}, []string{"restartPolicy"}},
	{[]string{"versions", "names", "group"}, []string{"versions", "version", "storedVersions"}},
	{[]string{"variables", "paramKind"}, []string{"expression", "messageExpression", "valueExpression"}},
	{[]string{"limits", "requests"}, []string{"limits", "requests"}},
}

// linked reports whether a field bears on an error in another part of the object.
func (ov *objectValidator) linked(cause path, r *refusal) bool {
	switch {
	case r.at.passes("storedVersions"):
		return true
	case slices.Equal(r.at, keys("metadata", "name")):
		// The names of CRDs and APIServices repeat parts of their spec.
		return strings.Contains(r.Detail, "spec.") && cause.passes("group", "names", "version")
	case keys("metadata", "name").overlaps(cause) || slices.Equal(cause, keys("metadata", "generateName")):
		// Jobs put their name in labels, and system objects are known by theirs.
		return r.absent && r.Type != field.ErrorTypeRequired || ov.object.Kind == "PriorityClass" || ov.object.Kind == "APIService" ||
			strings.HasPrefix(ov.object.Group, "flowcontrol.")
	case cause.passes("metadata") && cause.passes("annotations") || slices.Equal(cause, keys("metadata")):
		return r.at.passes("metadata") && len(cause) <= len(r.at)
	case r.Type == field.ErrorTypeNotFound && cause.passes("volumes", "volumeClaimTemplates"):
		return slices.Contains([]string{"volumes", "volumeClaimTemplates", "metadata"}, cause.name()) ||
			cause.name() == "name" && slices.Contains([]string{"volumes", "metadata"}, cause.parent().name()) || ov.declaresVolume(r)
	case r.at.passes("podFailurePolicy") && cause.passes("template"):
		return slices.Contains([]string{"template", "spec", "containers", "initContainers", "name"}, cause.name())
	case cause.name() == "metadata":
		return r.at.passes("selector", "labels")
	case r.at.passes("containers", "initContainers") && cause.passes("containers", "initContainers") && cause.passes("resources"):
		return false // One container's resources do not bear on another's.
	}
	return slices.ContainsFunc(links[:], func(link struct{ from, to []string }) bool {
		return cause.passes(link.from...) && r.at.passes(link.to...)
	})
}

// volumeNames lists what the pods of the object can mount.
func (ov *objectValidator) volumeNames() (names []string) {
	template := ov.object.PodTemplate()
	if template == nil {
		template = ov.object.Get("template")
	}
	for volume := range template.Get("spec", "volumes").Items() {
		names = append(names, volume.Get("name").Str())
	}
	for claim := range ov.object.Get("spec", "volumeClaimTemplates").Items() {
		names = append(names, claim.Get("metadata", "name").Str())
	}
	return names
}

func (ov *objectValidator) declaresVolume(r *refusal) bool {
	return r.at.passes("volumeMounts", "volumeDevices", "fileKeyRef") && slices.Contains(ov.volumeNames(), r.badText())
}

func (r *refusal) isSelectorMismatch() bool {
	return strings.Contains(r.Detail, "`selector` does not match template `labels`")
}

// unmatchedLabel returns a known label that the selector asks for and the template surely lacks.
func (ov *objectValidator) unmatchedLabel() (wanted, found *value.Node) {
	spec := ov.object.Get("spec")
	selector, labels := spec.Get("selector", "matchLabels"), spec.Get("template", "metadata", "labels")
	if ov.object.Kind == "ReplicationController" {
		selector = spec.Get("selector")
	}
	for key, wanted := range selector.Fields() {
		found := labels.Get(key)
		at := keys("spec", "template", "metadata", "labels", key)
		if wanted.Kind() == value.String && !isOpen(wanted) && !isOpenKey(key) && found.Str() != wanted.Str() && !ov.isUncertain(at) {
			return wanted, found
		}
	}
	return nil, nil
}

func (ov *objectValidator) selectorSurelyFails() bool {
	wanted, _ := ov.unmatchedLabel()
	return wanted != nil
}
