package graph

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// albProgram is the name of the controller's image, and of its chart.
const albProgram = "aws-load-balancer-controller"

// chartValues pairs the values of the controller's chart with the flags that they become.
var chartValues = [...][2]string{
	{"clusterName", "cluster-name"}, {"defaultTargetType", "default-target-type"},
	{"defaultLoadBalancerScheme", "default-load-balancer-scheme"}, {"ingressClass", "ingress-class"},
}

// Beside returns the scope of another unit of the run.
func (s *Scope) Beside(unit *object.Unit) *Scope { return s.graph.scopes[unit] }

// ALBFlags returns the controller's own flags, without their dashes, if the input shows them. An unknown value is empty.
func (s *Scope) ALBFlags() map[string]string { return s.albFlags() }

func (s *Scope) findALBFlags() map[string]string {
	for flags := range ALBControllersIn(s.unit) {
		return flags
	}
	for _, kind := range []kinds.GroupKind{kinds.Deployment, fluxRelease, argoApplication} {
		for _, o := range s.graph.world().byKind[kind] {
			if flags := albFlagsOf(o); flags != nil && s.mayBorrow(o) {
				return flags
			}
		}
	}
	for _, unit := range s.graph.units {
		for _, resource := range unit.Resources {
			if flags := albRelease(resource); flags != nil && !s.isVariant(unit) {
				return flags
			}
		}
	}
	return nil
}

// ALBControllersIn yields the flags of each controller that a unit installs.
func ALBControllersIn(unit *object.Unit) iter.Seq[map[string]string] {
	return func(yield func(map[string]string) bool) {
		for _, o := range unit.Objects {
			if flags := albFlagsOf(o); flags != nil && !yield(flags) {
				return
			}
		}
		for _, resource := range unit.Resources {
			if flags := albRelease(resource); flags != nil && !yield(flags) {
				return
			}
		}
	}
}

var (
	fluxRelease     = kinds.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	argoApplication = kinds.GroupKind{Group: "argoproj.io", Kind: "Application"}
)

func namesALB(node *value.Node) bool { return strings.Contains(node.Text(), albProgram) }

func albFlagsOf(o *object.Object) map[string]string {
	switch spec := o.Get("spec"); o.GroupKind {
	case kinds.Deployment:
		for container := range spec.Get("template", "spec", "containers").Items() {
			if namesALB(container.Get("image")) {
				return flagsOf(container)
			}
		}
	case fluxRelease:
		if namesALB(cmp.Or(spec.Get("chart", "spec", "chart"), spec.Get("chartRef", "name"))) {
			return chartFlags(spec.Get("valuesFrom").Len() > 0, spec.Get("values"))
		}
	case argoApplication:
		for _, source := range append(slices.Collect(spec.Get("sources").Items()), spec.Get("source")) {
			if helm := source.Get("helm"); namesALB(source.Get("chart")) {
				return chartFlags(helm.Get("valueFiles").Len() > 0, helm.Get("values"), helm.Get("valuesObject"), helm.Get("parameters"))
			}
		}
	}
	return nil
}

func albRelease(resource *object.Resource) map[string]string {
	in := resource.Inputs
	isRelease := resource.Type == "helm_release" || resource.Type == "kubernetes:helm.sh/v3:Release"
	if !isRelease || resource.Shadowed || !namesALB(in.Get("chart")) {
		return nil
	}
	return chartFlags(in.Get("valueYamlFiles").Len() > 0, in.Get("values"), in.Get("set"), in.Get("set_sensitive"))
}

// chartFlags lays sources of values over each other. Each is a map, YAML text, or a list of such
// texts or of name and value pairs. If some are unseen, so is each flag that the others leave open.
func chartFlags(unseen bool, sources ...*value.Node) map[string]string {
	flags := map[string]string{}
	var lay func(source *value.Node, inList bool)
	lay = func(source *value.Node, inList bool) {
		switch {
		case source.Kind() == value.List:
			for item := range source.Items() {
				lay(item, true)
			}
		case source.Kind() == value.Map:
			for _, pair := range chartValues {
				if inList && source.Get("name").Str() == pair[0] {
					flags[pair[1]] = finalText(source.Get("value"))
				} else if set := source.Get(pair[0]); set.IsSet() {
					flags[pair[1]] = finalText(set)
				}
			}
		case source.IsSecret() || source.IsUnknown() && source.Text() == "":
			unseen = true
		case source.Text() != "":
			for _, document := range parse.Documents("", source.Text()) {
				if unseen = unseen || document.Root.Kind() != value.Map; document.Root.Kind() == value.Map {
					lay(document.Root, false)
				}
			}
		}
	}
	for _, source := range sources {
		lay(source, false)
	}
	for _, pair := range chartValues {
		if _, set := flags[pair[1]]; unseen && !set {
			flags[pair[1]] = ""
		}
	}
	return flags
}

func finalText(node *value.Node) string {
	if node.IsUnknown() || node.IsSecret() || value.IsBlank(node.Text()) {
		return ""
	}
	return node.Text()
}

func flagsOf(container *value.Node) map[string]string {
	flags := map[string]string{}
	args := container.Get("args")
	if args.IsUnknown() {
		return chartFlags(true)
	}
	for i := range args.Len() {
		holder := args.Index(i)
		flag, isFlag := strings.CutPrefix(holder.Text(), "--")
		name, text, joined := strings.Cut(flag, "=")
		if !joined {
			holder = args.Index(i + 1)
			text = holder.Text()
		}
		if isFlag {
			if flags[name] = text; finalText(holder) == "" {
				flags[name] = ""
			}
		}
	}
	return flags
}
