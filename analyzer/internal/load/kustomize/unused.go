package kustomize

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Kustomize says nothing of a patch whose target selects no object. That is often meant, as in a component that
// many builds share, so only a target that nearly selects one is reported.

// targetKeys are the fields of a patch's target.
var targetKeys = []string{"kind", "name", "group", "version", "namespace", "labelSelector", "annotationSelector"}

// unusedPatches takes every object that went through the build.
func (v *overlay) unusedPatches(lineages []*lineage) (faults []finding.Finding) {
	for _, l := range v.layers {
		for _, p := range l.patches {
			if !p.target.IsSet() || slices.ContainsFunc(lineages, func(g *lineage) bool { return p.maySelect(l, g) }) {
				continue
			}
			for _, g := range lineages {
				if fault, found := p.nearlySelects(l, g); found {
					faults = append(faults, fault)
					break
				}
			}
		}
	}
	return faults
}

func (p *patch) maySelect(l *layer, g *lineage) bool {
	return g.passes(l) && !slices.ContainsFunc(targetKeys, func(key string) bool { return !p.mayFit(key, l, g) })
}

// passes is also true of an object that a plugin made, whose way is not known.
func (g *lineage) passes(l *layer) bool { return len(g.layers) == 0 || slices.Contains(g.layers, l) }

// mayFit tests one field of the target. Other patches may have changed the object by then, so either end of its way will do.
func (p *patch) mayFit(key string, l *layer, g *lineage) bool {
	written := field(p.target, key)
	if written.Text() == "" || written.IsUnknown() {
		return true
	}
	return slices.ContainsFunc(g.forms(), func(o *object.Object) bool {
		switch key {
		case "labelSelector":
			return selectorFits(written, o.Labels())
		case "annotationSelector":
			return selectorFits(written, o.Get("metadata", "annotations"))
		}
		return p.patterns[key] == nil || slices.ContainsFunc(p.seenAs(key, l, g, o), p.patterns[key].MatchString)
	})
}

// forms returns the object as it was written and as it was built, as far as it has those.
func (g *lineage) forms() []*object.Object {
	return slices.DeleteFunc([]*object.Object{g.resource, g.built}, func(o *object.Object) bool { return o == nil })
}

// seenAs lists the texts that Kustomize may hold a field of the target against.
func (p *patch) seenAs(key string, l *layer, g *lineage, o *object.Object) []string {
	group, version, hasGroup := strings.Cut(o.Get("apiVersion").Text(), "/")
	if !hasGroup {
		group, version = "", group
	}
	switch key {
	case "kind":
		return []string{o.Kind}
	case "group":
		return []string{group}
	case "version":
		return []string{version}
	case "name":
		return append(slices.Clip(g.names), o.Name)
	}
	written := o.Get("metadata", "namespace").Text()
	if o == g.built && g.resource != nil && written == g.namespace {
		written = g.resource.Get("metadata", "namespace").Text()
	}
	namespaces := []string{cmp.Or(written, "default")}
	for _, inner := range g.layers {
		// A kustomization sets its namespace after its patches, but before patchesJson6902 and its transformers.
		if inner.spec.Namespace != "" && (inner != l || !p.precedesNamespace) {
			namespaces = append(namespaces, inner.spec.Namespace)
		}
		if inner == l {
			break
		}
	}
	return namespaces
}

// nearlySelects reports the one field of the target that keeps it from an object, if that field is a near miss.
func (p *patch) nearlySelects(l *layer, g *lineage) (finding.Finding, bool) {
	if g.built == nil || !slices.Contains(g.layers, l) {
		return finding.Finding{}, false
	}
	misfits := slices.DeleteFunc(slices.Clone(targetKeys), func(key string) bool { return p.mayFit(key, l, g) })
	if slices.Equal(misfits, []string{"group", "version"}) {
		// An apiVersion is one mistake.
		misfits = misfits[:1]
	}
	if len(misfits) != 1 {
		return finding.Finding{}, false
	}
	key := misfits[0]
	help := p.nearMiss(key, l, g)
	// An object that the layer patches under its right name is not the one that was meant.
	isTaken := func(other *patch) bool {
		return field(other.target, key).IsSet() && other.entry.Equal(p.entry) && other.maySelect(l, g)
	}
	if help == "" || slices.ContainsFunc(l.patches, isTaken) {
		return finding.Finding{}, false
	}
	written := field(p.target, key)
	return finding.Finding{
		Rule: finding.UnusedPatch, Severity: finding.Warning, At: l.spanOf(written), Target: build.JSON(p.target),
		Message: fmt.Sprintf("this patch changes nothing, because its target's %s %q selects no object", key, written),
		Help:    help,
		Related: []source.Related{g.built.Related()},
	}, true
}

// nearMiss says how to correct a field of the target so that it selects the object, or nothing if it is far from that.
func (p *patch) nearMiss(key string, l *layer, g *lineage) string {
	o := g.built
	written := field(p.target, key).Text()
	hasKind, hasName := isLiteral(field(p.target, "kind").Text()), isLiteral(field(p.target, "name").Text())
	switch key {
	case "version", "group":
		// Two operators may have a kind of one name, each in its own group.
		isOtherKind := key == "group" && !hasName && strings.Contains(written, ".") &&
			!strings.HasPrefix(written, o.Group+"/") && !nearmiss.Typo(written, o.Group)
		if hasKind && !isOtherKind {
			return fmt.Sprintf("%s has apiVersion %s: correct the target's group and version, or leave them out.", o, o.Get("apiVersion"))
		}
	case "kind":
		if hasKind && nearmiss.Typo(written, o.Kind) {
			return fmt.Sprintf("Did you mean %q?", o.Kind)
		}
	case "name":
		if hasName && nearmiss.Typo(written, g.names[0]) {
			return fmt.Sprintf("Did you mean %q?", g.names[0])
		}
	case "namespace":
		return p.nearNamespace(l, g, hasKind && hasName)
	case "labelSelector":
		return nearPair(written, o.Labels(), o)
	case "annotationSelector":
		return nearPair(written, o.Get("metadata", "annotations"), o)
	}
	return ""
}

func (p *patch) nearNamespace(l *layer, g *lineage, namesObject bool) string {
	written := field(p.target, "namespace").Text()
	seen := p.seenAs("namespace", l, g, g.built)
	switch current := seen[len(seen)-1]; {
	case !g.built.Namespaced():
	case nearmiss.Typo(written, current):
		return fmt.Sprintf("Did you mean %q?", current)
	case namesObject && written == g.built.Namespace:
		return fmt.Sprintf("%s gets this namespace only after the patch is applied: leave it out of the target.", g.built)
	}
	return ""
}

// nearPair looks for a label or an annotation that differs from one of the selector's by a typo.
func nearPair(selector string, pairs *value.Node, o *object.Object) string {
	requirements, _ := labels.ParseToRequirements(selector)
	unmet := slices.DeleteFunc(requirements, func(r labels.Requirement) bool { return r.Matches(labelSet(pairs)) })
	if len(unmet) != 1 || unmet[0].Operator() != selection.Equals && unmet[0].Operator() != selection.DoubleEquals {
		return ""
	}
	wantedKey, wanted := unmet[0].Key(), unmet[0].ValuesUnsorted()[0]
	for key, content := range pairs.Fields() {
		if key == wantedKey && nearmiss.Typo(wanted, content.Text()) || content.Text() == wanted && nearmiss.Typo(wantedKey, key) {
			return fmt.Sprintf("%s has %s=%s; did you mean that?", o, key, content)
		}
	}
	return ""
}

// isLiteral tells a name from a pattern. A dot counts as itself.
func isLiteral(pattern string) bool {
	undotted := strings.ReplaceAll(pattern, ".", "")
	return undotted != "" && regexp.QuoteMeta(undotted) == undotted
}
