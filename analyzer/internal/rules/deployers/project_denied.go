package deployers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var appProject = kinds.GroupKind{Group: "argoproj.io", Kind: "AppProject"}

var projectDenied = rule.Rule{
	ID: "project-denied", Severity: finding.Error, Missing: true,
	Summary: "An Argo CD Application whose source, destination or objects its AppProject forbids.",
	Check: func(pass *rule.Pass) {
		for _, o := range pass.Graph.OfKind(kinds.Application) {
			if o.Role == object.Whole || o.MadeBy != nil {
				checkApplication(pass, o)
			}
		}
	},
}

// denial is one thing that a project refuses.
type denial struct {
	at *value.Node
	// what ends the sentence "the project does not permit ...", and field is the project's field that says so.
	what, field string
	// applied is the refused object, if it is one.
	applied *object.Object
}

func checkApplication(pass *rule.Pass, application *object.Object) {
	projects := pass.Graph.FindAll(application, appProject, application.Get("spec", "project").Str())
	isDoubtful := func(o *object.Object) bool {
		return o.Role != object.Whole || o.Get("spec").Kind() != value.Map || o.Unit.IsParked() && !pass.Unit.IsParked()
	}
	if len(projects) == 0 || slices.ContainsFunc(projects, isDoubtful) {
		return
	}
	// Several projects of one name are alternatives, so only what all of them refuse is sure.
	denials := denialsBy(project{projects[0]}, application, pass.Graph)
	for _, other := range projects[1:] {
		others := denialsBy(project{other}, application, pass.Graph)
		denials = slices.DeleteFunc(denials, func(d denial) bool { return !slices.Contains(others, d) })
	}
	for _, d := range denials {
		pass.Report(d.fault(pass.Graph, application, projects[0]))
	}
}

func denialsBy(p project, application *object.Object, scope *graph.Scope) []denial {
	var denials []denial
	spec := application.Get("spec")
	sources := slices.Collect(spec.Get("sources").Items())
	if len(sources) == 0 {
		sources = append(sources, spec.Get("source"))
	}
	for _, from := range sources {
		if address := from.Get("repoURL"); address.Str() != "" && isSettled(address) && !p.permitsSource(address.Str()) {
			denials = append(denials, denial{at: address, what: "the repository " + source.WithoutLogin(address.Str()), field: "sourceRepos"})
		}
	}
	destination := spec.Get("destination")
	cluster := cmp.Or(destination.Get("server"), destination.Get("name"))
	namespace := destination.Get("namespace")
	if cluster != nil && isSettled(namespace) && !p.permitsDestination(destination, namespace.Str()) {
		what := fmt.Sprintf("the namespace %q of the cluster %s", namespace, source.WithoutLogin(fmt.Sprint(cluster)))
		// Every object would be refused for the same reason.
		return append(denials, denial{at: cmp.Or(namespace, cluster), what: what, field: "destinations"})
	}
	for _, unit := range scope.AppliedBy(application) {
		for _, o := range unit.Objects {
			d := denialOf(o, p, application)
			if d.what != "" && !slices.ContainsFunc(denials, func(earlier denial) bool { return earlier.what == d.what }) {
				denials = append(denials, d)
			}
		}
	}
	return denials
}

// denialOf returns the zero denial for an object that the project permits, or may.
func denialOf(o *object.Object, p project, application *object.Object) denial {
	isSkipped := o.Annotation("argocd.argoproj.io/hook").Str() == "Skip" || slices.ContainsFunc(o.HookEvents(), isUnsupportedHook)
	if isSkipped || o.Kind == "" || !isSettled(o.Get("kind")) || !isSettled(o.Get("apiVersion")) {
		return denial{}
	}
	// A custom kind that klint does not know may have no namespace after all.
	if o.Namespaced() && !registry.KnowsScope(o.GroupKind) && p.refusesKind(o, false) == "" {
		return denial{}
	}
	at := application.Get("spec", "project")
	if field := p.refusesKind(o, o.Namespaced()); field != "" {
		return denial{at, "the kind " + strings.TrimSuffix(o.Kind+"."+o.Group, "."), field, o}
	}
	isStated := o.Namespace != "" && !o.NamespaceGuessed && !o.NamespaceUnknown
	if isStated && !p.permitsDestination(application.Get("spec", "destination"), o.Namespace) {
		return denial{at, fmt.Sprintf("objects in the namespace %q", o.Namespace), "destinations", o}
	}
	return denial{}
}

// isUnsupportedHook is true of the Helm hooks whose objects Argo CD does not apply in a sync.
func isUnsupportedHook(event string) bool {
	return strings.HasPrefix(event, "test") || strings.HasSuffix(event, "-rollback") || strings.HasSuffix(event, "-delete")
}

func (d denial) fault(scope *graph.Scope, application, refuser *object.Object) rule.Fault {
	who := application.String()
	if application.MadeBy != nil {
		who += " of " + application.MadeBy.String()
	}
	fault := rule.Fault{
		Object: cmp.Or(application.MadeBy, application), At: d.at,
		Related: []source.Related{{Message: refuser.String(), At: cmp.Or(refuser.Get("spec", d.field).KeySpan(), refuser.Span())}},
		Help:    fmt.Sprintf("Permit it in the project's spec.%s, or move the Application to another project.", d.field),
	}
	what := d.what
	if d.applied != nil {
		// The object is another unit's, whose secrets this one does not know.
		secrets := d.applied.Unit.Secrets()
		what = secrets.Scrub(what)
		fault.Related = append(fault.Related, source.Related{Message: secrets.Scrub(d.applied.String()), At: d.applied.Span()})
	}
	fault.Target = application.Name + " " + what
	fault.Message = fmt.Sprintf("%s does not permit %s, so Argo CD will not sync %s", refuser, what, who)
	if extension := extensionOf(scope, refuser, d.field); extension != nil {
		fault.Severity = finding.Note
		fault.Help = fmt.Sprintf("That is fine if %s adds it to the project.", extension)
		if extension.GroupKind == appProject {
			fault.Help = fmt.Sprintf("That is fine if the project inherits it from a global project, which %s may be.", extension)
		}
		fault.Related = append(fault.Related, extension.Related())
	} else if refuser.Unit.Standing.Level != object.Deployed && scope.IsMostlyMadeElsewhere(fault.Object.GroupKind, appProject) {
		fault.Severity = finding.Note
		fault.Help = "That is fine if this project is made elsewhere, as most of the others are. No deployer applies this copy of it."
	}
	return fault
}

// extensionOf returns what may add to a field of a project: a global project, or a repository or cluster of its own.
func extensionOf(scope *graph.Scope, refuser *object.Object, field string) *object.Object {
	if global := globalProjectOf(scope, refuser); global != nil {
		return global
	}
	secretType := map[string]string{"sourceRepos": "repository", "destinations": "cluster"}[field]
	isScoped := func(o *object.Object) bool {
		stated := o.Get("stringData", "project")
		mayBeOwn := stated.Text() == refuser.Name || stated.IsUnknown() || o.Get("data", "project") != nil
		return secretType != "" && o.Labels().Get("argocd.argoproj.io/secret-type").Str() == secretType && mayBeOwn
	}
	for o := range scope.VisibleWhere(kinds.Secret, isScoped) {
		return o
	}
	return nil
}

// globalProjectOf returns the sign that a project inherits from a global one. Argo CD's settings choose such projects by
// their labels. Where the input does not show those settings, any other project may be global for a labelled one.
func globalProjectOf(scope *graph.Scope, refuser *object.Object) *object.Object {
	isShown := false
	for _, settings := range scope.FindAll(refuser, kinds.ConfigMap, "argocd-cm") {
		if settings.Get("data", "globalProjects").Text() != "" {
			return settings
		}
		isShown = isShown || settings.Role == object.Whole && settings.Unit == refuser.Unit
	}
	if isShown || !hasOwnLabel(refuser) {
		return nil
	}
	for other := range scope.VisibleWhere(appProject, func(o *object.Object) bool { return o.Name != refuser.Name }) {
		return other
	}
	return nil
}

// hasOwnLabel leaves out the labels that tools put on every object.
func hasOwnLabel(o *object.Object) bool {
	for key := range o.Labels().Fields() {
		if !strings.HasPrefix(key, "app.kubernetes.io/") && !strings.HasPrefix(key, "helm.sh/") {
			return true
		}
	}
	return false
}
