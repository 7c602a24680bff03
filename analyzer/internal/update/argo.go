package update

import (
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

const (
	argoGroup   = "argoproj.io"
	syncOptions = "argocd.argoproj.io/sync-options"
	// argoFinalizer may go on with /foreground or /background.
	argoFinalizer = "resources-finalizer.argocd.argoproj.io"
)

// argo is an Application, as argoproj/argo-cd's docs/user-guide/sync-options.md describes it. Its object may be nil.
type argo struct{ application *object.Object }

// option returns the first of the options that the object or the Application states, or nothing.
func (a argo) option(o *object.Object, wanted ...string) string {
	stated := strings.Split(o.Annotation(syncOptions).Text(), ",")
	for option := range a.application.Get("spec", "syncPolicy", "syncOptions").Items() {
		stated = append(stated, option.Text())
	}
	for _, option := range stated {
		if slices.Contains(wanted, strings.TrimSpace(option)) {
			return strings.TrimSpace(option)
		}
	}
	return ""
}

func isArgoHook(o *object.Object) bool {
	return o.Annotation("argocd.argoproj.io/hook").IsSet() || isHelmHook(o)
}

func (a argo) method(o *object.Object) method {
	how := method{
		neverUpdates: isArgoHook(o),
		forces:       a.option(o, "Force=true") != "",
	}
	if a.option(o, "RespectIgnoreDifferences=true") == "" {
		return how
	}
	for ignore := range a.application.Get("spec", "ignoreDifferences").Items() {
		if !concerns(ignore, o) {
			continue
		}
		for pointer := range ignore.Get("jsonPointers").Items() {
			how.ignored = append(how.ignored, pointer.Text())
		}
		for expression := range ignore.Get("jqPathExpressions").Items() {
			how.ignored = append(how.ignored, pointerOf(expression.Text()))
		}
	}
	return how
}

// concerns reports whether an entry of ignoreDifferences is for the object.
func concerns(ignore *value.Node, o *object.Object) bool {
	fits := func(key, own string) bool {
		matches, _ := path.Match(ignore.Get(key).Text(), own)
		return matches || ignore.Get(key).IsUnknown()
	}
	isOpenOrFits := func(key, own string) bool { return ignore.Get(key).Text() == "" || fits(key, own) }
	return fits("group", o.Group) && fits("kind", o.Kind) && isOpenOrFits("name", o.Name) && isOpenOrFits("namespace", o.Namespace)
}

var jqStep = lazy.Regexp(`^(?:\.(\w+)|\.?\[(\d*)\]|\.?\["([^"]*)"\]|\."([^"]*)")\??`)

// pointerOf reads the steps with which a jq expression starts. What follows can only narrow it, so the pointer covers it.
func pointerOf(expression string) string {
	escape := strings.NewReplacer("~", "~0", "/", "~1")
	var steps []string
	expression = strings.TrimSpace(expression)
	for step := jqStep().FindStringSubmatch(expression); step != nil; step = jqStep().FindStringSubmatch(expression) {
		word := escape.Replace(strings.Join(step[1:], ""))
		if word == "" {
			word = "*"
		}
		steps = append(steps, word)
		expression = expression[len(step[0]):]
	}
	if len(steps) == 0 {
		return "/*"
	}
	return "/" + strings.Join(steps, "/")
}

func (a argo) onRemoval(o *object.Object) fate {
	automated := a.application.Get("spec", "syncPolicy", "automated")
	switch option := a.option(o, "Prune=false", "Prune=confirm"); {
	case option != "":
		return keptAs("it has the sync option " + option)
	case isArgoHook(o):
		return keptAs("Argo CD prunes no hook")
	case automated.Get("prune").IsUnknown():
		return fate{outcome: unpruned}
	case !automated.Get("prune").IsTrue(), automated.Get("enabled").IsFalse():
		return keptAs(a.application.String() + " does not prune by itself")
	}
	return fate{outcome: deleted}
}

// onDeletion follows shouldBeDeleted in Argo CD's controller/appcontroller.go.
func (a argo) onDeletion(o *object.Object) fate {
	switch option := a.option(o, "Delete=false", "Delete=confirm"); {
	case !a.deletesItsObjects():
		return keptAs(a.application.String() + " has no finalizer that deletes its objects")
	case option != "":
		return keptAs("it has the sync option " + option)
	case hasKeepPolicy(o):
		return keptAs("it has helm.sh/resource-policy: keep")
	case o.GroupKind == kinds.CRD:
		return keptAs("Argo CD deletes no CRD with its Application")
	}
	return fate{outcome: deleted}
}

func (a argo) deletesItsObjects() bool {
	for finalizer := range a.application.Get("metadata", "finalizers").Items() {
		if strings.HasPrefix(finalizer.Str(), argoFinalizer) {
			return true
		}
	}
	set := a.application.MadeBy
	return set != nil && !set.Get("spec", "syncPolicy", "preserveResourcesOnDeletion").IsTrue()
}

func (argo) howToReplace(*object.Object) string {
	return "give it the annotation " + syncOptions + ": Force=true,Replace=true"
}

func (argo) howToKeep() string {
	return "first deploy it with the annotation " + syncOptions + ": Prune=false,Delete=false"
}
