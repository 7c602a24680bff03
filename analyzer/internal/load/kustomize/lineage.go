package kustomize

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// lineage is the way of one object through a build. A base that is listed twice gives its objects two.
type lineage struct {
	tag, kind string
	// Either a resource or a generator made the object.
	resource  *object.Object
	generator *generator
	// fromChart marks a resource that a chart gave, whose namespace Kustomize leaves alone.
	fromChart bool
	// built is the object in the output. It is nil if a patch deletes it.
	built *object.Object
	// layers are those that could change it, innermost first.
	layers []*layer
	// names are those that it had on the way, and namespace the last that it was given.
	names     []string
	namespace string
}

// accumulate follows the order in which Kustomize gathers objects. A component works on those of its parent.
func (v *overlay) accumulate(l *layer, gathered []*lineage) []*lineage {
	for _, child := range l.children {
		switch {
		case child.file != "":
			for i, o := range v.resource(child.file).objects {
				gathered = append(
					gathered,
					&lineage{tag: sourceTag(child.file, i), kind: o.Kind, resource: o, names: []string{o.Name}, namespace: o.Namespace},
				)
			}
		case !child.component:
			gathered = append(gathered, v.accumulate(v.layer(child.dir), nil)...)
		}
	}
	for _, c := range l.charts {
		for i, o := range v.inflated[c] {
			gathered = append(gathered, &lineage{
				tag: sourceTag(c.outputFile, i), kind: o.Kind, resource: o, fromChart: true,
				names: []string{o.Name}, namespace: o.Get("metadata", "namespace").Text(),
			})
		}
	}
	for _, g := range l.generators {
		gathered = append(gathered, &lineage{kind: g.Kind, generator: g, names: []string{g.name}})
	}
	for _, child := range l.children {
		if child.component {
			gathered = v.accumulate(v.layer(child.dir), gathered)
		}
	}
	for _, g := range gathered {
		g.layers = append(g.layers, l)
		if l.spec.NamePrefix+l.spec.NameSuffix != "" {
			g.names = append(g.names, l.spec.NamePrefix+g.name()+l.spec.NameSuffix)
		}
		if l.spec.Namespace != "" && !g.fromChart {
			g.namespace = l.spec.Namespace
		}
	}
	return gathered
}

func (g *lineage) name() string { return g.names[len(g.names)-1] }

// lineageIndex holds lineages by their tag and by their kind and last name, and those of generators by their kind too.
type lineageIndex map[string][]*lineage

func indexLineages(lineages []*lineage) lineageIndex {
	index := lineageIndex{}
	for _, g := range lineages {
		if g.tag != "" {
			index[g.tag] = append(index[g.tag], g)
		}
		index[g.kind+"/"+g.name()] = append(index[g.kind+"/"+g.name()], g)
		if g.generator != nil {
			index[g.kind] = append(index[g.kind], g)
		}
	}
	return index
}

// of finds the lineage of an object of the output. It is empty for one that a plugin made.
func (index lineageIndex) of(o *object.Object, tag string) *lineage {
	candidates := index[tag]
	if len(candidates) == 0 {
		candidates = index[o.Kind+"/"+o.Name]
	}
	if hash := strings.LastIndex(o.Name, "-"); len(candidates) == 0 && hash > 0 {
		candidates = index[o.Kind+"/"+o.Name[:hash]]
	}
	if len(candidates) == 0 {
		// A transformer may have added to a generated name.
		candidates = slices.DeleteFunc(slices.Clone(index[o.Kind]), func(g *lineage) bool { return !strings.Contains(o.Name, g.names[0]) })
	}
	best, bestScore := &lineage{}, -1
	for _, candidate := range candidates {
		score := 0
		if candidate.name() == o.Name {
			score += 2
		}
		if candidate.namespace == o.Namespace {
			score++
		}
		if score > bestScore {
			best, bestScore = candidate, score
		}
	}
	if len(best.names) > 0 {
		// A generator of an outer layer may merge into the object.
		for _, merged := range index[o.Kind] {
			if merged.generator.unknownKeys && merged.names[0] == best.names[0] {
				forgetKeys(o)
			}
		}
	}
	return best
}

func forgetKeys(o *object.Object) {
	o.Root = o.Root.With(value.Field("data", source.Span{}, value.NewUnknown(source.Span{})))
}

// place moves each value of a built object to the line that set it.
func (g *lineage) place(o *object.Object, fallback source.Span) {
	for _, name := range g.names {
		if name != o.Name && !slices.Contains(o.FormerNames, name) {
			o.FormerNames = append(o.FormerNames, name)
		}
	}
	var edits []edit
	names := append(slices.Clone(g.names), o.Name)
	for _, l := range slices.Backward(g.layers) {
		for _, p := range slices.Backward(l.patches) {
			edits = append(edits, p.edits(o, names)...)
		}
	}
	switch {
	case g.resource != nil:
		edits = append(edits, edit{node: g.resource.Root})
	case g.generator != nil:
		fallback = g.generator.node.Span()
	}
	placer{layers: g.layers, names: names}.place(o.Root, edits, fallback, 0)
}
