package appset

import (
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/load/gotemplate"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// generatorKinds are those of Argo CD 3. Any other may be of a later version.
var generatorKinds = strings.Fields("list clusters git matrix merge scmProvider pullRequest clusterDecisionResource plugin")

// settingsOf returns the field that says which generator an entry is.
func settingsOf(generator *value.Node) *value.Node {
	for key, field := range generator.Fields() {
		if key != "selector" {
			return field
		}
	}
	return nil
}

func unknownSets() []parameters { return []parameters{{Node: gotemplate.Open(nil)}} }

// generate lists the sets of one entry of generators. Outer holds those of a matrix's first generator, if this is its second.
func (e *expander) generate(generator *value.Node, outer *parameters, depth int) (sets []parameters) {
	settings := settingsOf(generator)
	kind := settings.Key()
	if generator.IsUnknown() || settings.IsUnknown() {
		return unknownSets()
	}
	if generator.Kind() == value.Map && generator.Len() == 0 {
		// The schema demands an entry, so a set that another controller completes has an empty one.
		e.InPart = true
		return nil
	}
	if meant, isTypo := nearmiss.Nearest(kind, generatorKinds); settings == nil || isTypo && !slices.Contains(generatorKinds, kind) {
		help := "Write list, clusters, git, matrix or merge, with its settings below it."
		if isTypo {
			help = "Did you mean " + strconv.Quote(meant) + "?"
		}
		e.malformed(generator, "this entry names no generator", help)
		return nil
	}
	if outer != nil && settings.Kind() == value.Map {
		// These have templates of their own, which are filled in later.
		settings = gotemplate.Merge(settings, e.render(settings.Without("values", "template", "generators"), *outer, "generator"))
	}
	switch kind {
	case "list":
		sets = e.list(settings)
	case "clusters":
		sets = e.clusters(settings)
	case "git":
		sets = e.git(settings)
	case "matrix", "merge":
		sets = e.combine(settings, outer, depth)
	default:
		sets = unknownSets()
	}
	if !e.allows(len(sets), generator) {
		return nil
	}
	var selected []parameters
	for _, set := range sets {
		set = e.addValues(set, settings.Get("values"), outer)
		if verdict := e.selects(generator.Get("selector"), set); verdict != no {
			set.possible = set.possible || verdict == maybe
			selected = append(selected, set)
		}
	}
	return selected
}

func (e *expander) selects(selector *value.Node, set parameters) verdict {
	if !selector.IsSet() {
		return yes
	}
	return selects(selector, flatten(set.Node))
}

// addValues adds a generator's own values, which may read its other parameters.
func (e *expander) addValues(set parameters, values *value.Node, outer *parameters) parameters {
	if values.Kind() != value.Map {
		return set
	}
	known := set
	if outer != nil {
		known.Node = gotemplate.Merge(set.Node, outer.Node)
	}
	set.Node = gotemplate.Merge(set.Node, e.inDialect(gotemplate.Map(*e.render(values, known, "values"))))
	return set
}

// inDialect gives nested parameters the form that the templates read.
func (e *expander) inDialect(nested *value.Node) *value.Node {
	if e.isGo {
		return nested
	}
	return flatten(nested)
}

// flatten joins the keys on the way to each scalar with dots.
func flatten(nested *value.Node) *value.Node {
	var fields []value.Node
	seen := map[string]bool{}
	var add func(key string, node *value.Node)
	add = func(key string, node *value.Node) {
		for name, field := range node.Fields() {
			add(key+"."+name, field)
		}
		for i, item := range slices.Collect(node.Items()) {
			add(key+"."+strconv.Itoa(i), item)
		}
		if node.Kind() != value.Map && node.Kind() != value.List && !seen[key] {
			seen[key] = true
			fields = append(fields, gotemplate.Field(key, node))
		}
	}
	for key, field := range nested.Fields() {
		add(key, field)
	}
	return gotemplate.Map(fields...)
}

func (e *expander) list(settings *value.Node) (sets []parameters) {
	written := settings.Get("elementsYaml")
	if settings.Get("elements").IsUnknown() {
		return unknownSets()
	}
	if (!written.IsSet() || settings.Get("elements").IsSet()) && !e.require(settings, "elements", value.List) {
		return nil
	}
	for element := range settings.Get("elements").Items() {
		for key, field := range element.Fields() {
			if !e.isGo && key != "values" && field.Kind() != value.String && !field.IsUnknown() {
				e.malformed(field, "without goTemplate each value of an element must be a string",
					"Put it in quotes, or set goTemplate: true.")
			}
		}
		sets = append(sets, e.element(element)...)
	}
	for _, document := range parse.Embedded(written, written.Text()) {
		switch {
		case document.Root.Kind() == value.List:
			for element := range document.Root.Items() {
				sets = append(sets, e.element(element)...)
			}
		case written.IsUnknown():
			sets = append(sets, unknownSets()...)
		case document.Root.Kind() != value.Null:
			e.malformed(written, "elementsYaml is not a YAML list", "Correct the text, or the template that writes it.")
		}
	}
	return sets
}

func (e *expander) element(element *value.Node) []parameters {
	if element.IsUnknown() {
		return unknownSets()
	}
	if element.Kind() != value.Map {
		e.malformed(element, "this element is not a map", "Write each element as keys with their values.")
		return nil
	}
	return []parameters{{Node: e.inDialect(element)}}
}
