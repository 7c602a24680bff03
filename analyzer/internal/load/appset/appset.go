// Package appset turns an Argo CD ApplicationSet into the Applications that its controller would make.
// It follows the folder applicationset/ of argoproj/argo-cd.
package appset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/gotemplate"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// maxSets bounds the sets of parameters of one ApplicationSet. docs/applicationsets.md states it.
const maxSets = 2000

// Input is what the generators read.
type Input struct {
	*build.Workspace
	// Files are all that the walk found, sorted.
	Files []string
	// Repository returns the root folder of a git generator's repository, if that is at hand.
	Repository func(generator *value.Node) (root string, isLocal bool)
	// Clusters returns the objects for which IsCluster holds.
	Clusters func() []*object.Object
}

// Expansion is what an ApplicationSet makes.
type Expansion struct {
	Applications []Application
	Faults       []finding.Finding
	// InPart means that a fault hides some of its Applications.
	InPart bool
}

// Application is one that an ApplicationSet makes. Each of its values stands at the line that a person would edit.
type Application struct {
	*object.Object
	// Parameters are those that it was made from.
	Parameters *value.Node
	// Possible means that it is only made if something unknown turns out so, such as that a cluster exists.
	Possible bool
}

// parameters is one set of parameters. Its keys are flat, such as "path.basename", unless the templates are Go's.
type parameters struct {
	*value.Node
	possible bool
}

type expander struct {
	Input
	Expansion
	set    *object.Object
	isGo   bool
	engine *gotemplate.Engine
	// reported gives the index in Faults of what has been said of each place.
	reported  map[string]int
	overLimit bool
}

// Expand never fails: what it cannot tell is unknown, and what is malformed is a fault.
func Expand(in Input, set *object.Object) Expansion {
	spec := set.Get("spec")
	isStrict := slices.ContainsFunc(slices.Collect(spec.Get("goTemplateOptions").Items()), func(option *value.Node) bool {
		return option.Str() == "missingkey=error"
	})
	e := &expander{
		Input: in, set: set, isGo: spec.Get("goTemplate").IsTrue(), reported: map[string]int{},
		engine: gotemplate.ForApplicationSet(&gotemplate.Budget{}, isStrict),
	}
	// One with neither generators nor a template is a patch.
	if spec.Get("goTemplate").IsUnknown() || !spec.Get("generators").IsSet() && !spec.Get("template").IsSet() {
		return Expansion{InPart: true}
	}
	if !e.require(spec, "generators", value.List) || !e.require(spec, "template", value.Map) {
		return e.Expansion
	}
	names := map[string]*object.Object{}
	count := 0
	for generator := range spec.Get("generators").Items() {
		sets := e.generate(generator, nil, 0)
		count += len(sets)
		if !e.allows(count, generator) {
			break
		}
		template := gotemplate.Merge(spec.Get("template"), withoutEmpty(settingsOf(generator).Get("template")))
		for _, set := range sets {
			if made := e.application(template, set); made != nil && (set.possible || e.isFirst(made, names)) {
				e.Applications = append(e.Applications, Application{Object: made, Parameters: set.Node, Possible: set.possible})
			}
		}
	}
	return e.Expansion
}

// withoutEmpty drops the empty values that a generator's template must have to satisfy the schema.
func withoutEmpty(template *value.Node) *value.Node {
	if template.Kind() != value.Map {
		return nil
	}
	var fields []value.Node
	for _, field := range template.Fields() {
		if field.Kind() == value.Map {
			fields = append(fields, *withoutEmpty(field))
		} else if field.IsSet() && (field.Len() > 0 || field.Text() != "") {
			fields = append(fields, *field)
		}
	}
	return template.WithChildren(fields)
}

func (e *expander) isFirst(made *object.Object, names map[string]*object.Object) bool {
	first := names[made.Name]
	if made.NameUnknown || made.Name == "" || first == nil {
		names[made.Name] = made
		return true
	}
	fault := finding.Finding{
		Rule: "duplicate-object", Severity: finding.Error, At: made.Span(), Missing: true,
		Message: fmt.Sprintf("%s makes two Applications called %q, and the controller refuses the second",
			e.set, made.Get("metadata", "name")),
		Help: "Put a parameter that tells them apart into the name, or remove one of the two.",
	}
	if first.Span().Compare(made.Span()) != 0 {
		fault.Related = []source.Related{{Message: "the first one", At: first.Span()}}
	}
	e.report(fault)
	return false
}

// report keeps the weightiest of the faults that several sets of parameters have at one place.
func (e *expander) report(fault finding.Finding) {
	if e.overLimit {
		return
	}
	e.overLimit = fault.Rule == finding.InputLimit
	e.InPart = e.InPart || e.overLimit
	about := object.Fault{Object: e.set}.Finding(fault.Rule, fault.Severity)
	fault.Object, fault.Root = about.Object, about.Root
	place := fault.Rule + fault.At.String() + fault.Target
	if i, repeated := e.reported[place]; !repeated {
		e.reported[place] = len(e.Faults)
		e.Faults = append(e.Faults, fault)
	} else if fault.Severity > e.Faults[i].Severity {
		e.Faults[i] = fault
	}
}

// malformed reports what keeps the controller from making Applications.
func (e *expander) malformed(at *value.Node, what, help string) {
	e.InPart = true
	message := fmt.Sprintf("%s makes no Applications, because %s", e.set, what)
	e.report(build.Failure(cmp.Or(at.Span(), e.set.Span()), message, help))
}

// require reports whether a field is there and has its type.
func (e *expander) require(holder *value.Node, key string, kind value.Kind) bool {
	field := holder.Get(key)
	wanted := map[value.Kind]string{value.Map: "a map", value.List: "a list"}[kind]
	switch {
	case field.IsUnknown():
		e.InPart = true
	case !field.IsSet():
		before := len(e.Faults)
		e.malformed(cmp.Or(field, holder), "this lacks "+key, "Add "+key+", or check its spelling and indentation.")
		if len(e.Faults) > before {
			e.Faults[before].Missing = object.FieldOrTypo(holder, key) == field
		}
	case field.Kind() != kind:
		e.malformed(field, key+" is not "+wanted, "Check the indentation and the dashes.")
	}
	return field.Kind() == kind
}

// allows reports whether there may be so many sets of parameters.
func (e *expander) allows(count int, generator *value.Node) bool {
	if count > maxSets {
		e.report(finding.Finding{
			Rule: finding.InputLimit, Severity: finding.Error, At: generator.Span(),
			Message: fmt.Sprintf("%s has more than %d sets of parameters, so the rest of it was not checked", e.set, maxSets),
			Help:    "Split it into several ApplicationSets.",
		})
	}
	return !e.overLimit
}

// spend reports whether the budget allows so many bytes of work.
func (e *expander) spend(work int, at *value.Node) bool {
	if !e.engine.Budget.Spend(work) {
		e.report(gotemplate.OverBudget(at.Span()))
	}
	return !e.overLimit
}
