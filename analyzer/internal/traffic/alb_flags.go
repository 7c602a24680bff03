package traffic

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// albProgram is the name of the AWS Load Balancer Controller's image, and of its chart.
const albProgram = "aws-load-balancer-controller"

// chartValues pairs the values of the controller's chart with the flags that they become.
var chartValues = [...]struct{ value, flag string }{
	{"clusterName", "cluster-name"},
	{"defaultTargetType", "default-target-type"},
	{"defaultLoadBalancerScheme", "default-load-balancer-scheme"},
	{"ingressClass", "ingress-class"},
}

var (
	fluxRelease     = kinds.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	argoApplication = kinds.GroupKind{Group: "argoproj.io", Kind: "Application"}
	// releaseTypes are the resources by which Terraform and Pulumi install a chart.
	releaseTypes = []string{"helm_release", "kubernetes:helm.sh/v3:Release"}
)

// Flags are a controller's own flags, without their dashes. An unknown value is empty.
type Flags map[string]string

// ALBFlags returns the flags of the controller that serves a unit, or nil if the input does not show it.
func ALBFlags(scope *graph.Scope) Flags { return graph.Derived(scope, findALBFlags) }

func findALBFlags(scope *graph.Scope) Flags {
	for flags := range ALBControllersIn(scope.Unit()) {
		return flags
	}
	for _, kind := range []kinds.GroupKind{kinds.Deployment, fluxRelease, argoApplication} {
		for o := range scope.VisibleWhere(kind, func(o *object.Object) bool { return flagsOfObject(o) != nil }) {
			return flagsOfObject(o)
		}
	}
	for _, resourceType := range releaseTypes {
		for resource := range scope.ResourcesElsewhere(resourceType) {
			if flags := flagsOfRelease(resource); flags != nil {
				return flags
			}
		}
	}
	return nil
}

// ALBControllersIn yields the flags of each controller that a unit installs.
func ALBControllersIn(unit *object.Unit) iter.Seq[Flags] {
	return func(yield func(Flags) bool) {
		for _, o := range unit.Objects {
			if flags := flagsOfObject(o); flags != nil && !yield(flags) {
				return
			}
		}
		for _, resource := range unit.Resources {
			if flags := flagsOfRelease(resource); flags != nil && !yield(flags) {
				return
			}
		}
	}
}

func namesALB(node *value.Node) bool { return strings.Contains(node.Text(), albProgram) }

// flagsOfObject returns nil unless the object is the controller, or installs it.
func flagsOfObject(o *object.Object) Flags {
	switch spec := o.Get("spec"); o.GroupKind {
	case kinds.Deployment:
		for container := range spec.Get("template", "spec", "containers").Items() {
			if namesALB(container.Get("image")) {
				return flagsOfContainer(container)
			}
		}
	case fluxRelease:
		if namesALB(cmp.Or(spec.Get("chart", "spec", "chart"), spec.Get("chartRef", "name"))) {
			return flagsOfChart(spec.Get("valuesFrom").Len() > 0, spec.Get("values"))
		}
	case argoApplication:
		for _, source := range append(slices.Collect(spec.Get("sources").Items()), spec.Get("source")) {
			if helm := source.Get("helm"); namesALB(source.Get("chart")) {
				hasFiles := helm.Get("valueFiles").Len() > 0
				return flagsOfChart(hasFiles, helm.Get("values"), helm.Get("valuesObject"), helm.Get("parameters"))
			}
		}
	}
	return nil
}

func flagsOfRelease(resource *object.Resource) Flags {
	in := resource.Inputs
	if !slices.Contains(releaseTypes, resource.Type) || resource.Shadowed || !namesALB(in.Get("chart")) {
		return nil
	}
	return flagsOfChart(in.Get("valueYamlFiles").Len() > 0, in.Get("values"), in.Get("set"), in.Get("set_sensitive"))
}

// flagsOfChart merges sources of values, of which the later ones win. If some sources cannot be seen, then each flag
// that the others leave open is unknown.
func flagsOfChart(someUnseen bool, sources ...*value.Node) Flags {
	merged := mergedValues{flags: Flags{}, someUnseen: someUnseen}
	for _, source := range sources {
		merged.add(source, false)
	}
	for _, pair := range chartValues {
		if _, set := merged.flags[pair.flag]; merged.someUnseen && !set {
			merged.flags[pair.flag] = ""
		}
	}
	return merged.flags
}

type mergedValues struct {
	flags      Flags
	someUnseen bool
}

// add takes a map, YAML text, or a list of such texts or of pairs of a name and a value.
func (m *mergedValues) add(source *value.Node, inList bool) {
	switch {
	case source.Kind() == value.List:
		for item := range source.Items() {
			m.add(item, true)
		}
	case source.Kind() == value.Map:
		for _, pair := range chartValues {
			if inList && source.Get("name").Str() == pair.value {
				m.flags[pair.flag] = finalText(source.Get("value"))
			} else if set := source.Get(pair.value); set.IsSet() {
				m.flags[pair.flag] = finalText(set)
			}
		}
	case source.IsSecret() || source.IsUnknown() && source.Text() == "":
		m.someUnseen = true
	case source.Text() != "":
		for _, document := range parse.Documents("", source.Text()) {
			if document.Root.Kind() == value.Map {
				m.add(document.Root, false)
			} else {
				m.someUnseen = true
			}
		}
	}
}

// finalText is empty for a value that is secret, or that something fills in later.
func finalText(node *value.Node) string {
	if node.IsUnknown() || node.IsSecret() || value.HasFillInMarker(node.Text()) {
		return ""
	}
	return node.Text()
}

func flagsOfContainer(container *value.Node) Flags {
	args := container.Get("args")
	if args.IsUnknown() {
		return flagsOfChart(true)
	}
	flags := Flags{}
	for i := range args.Len() {
		holder := args.Index(i)
		flag, isFlag := strings.CutPrefix(holder.Text(), "--")
		if !isFlag {
			continue
		}
		name, text, joined := strings.Cut(flag, "=")
		if !joined {
			holder = args.Index(i + 1)
			text = holder.Text()
		}
		if finalText(holder) == "" {
			text = ""
		}
		flags[name] = text
	}
	return flags
}
