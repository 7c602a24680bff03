package run

import (
	"context"
	"path"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/klint-dev/klint/analyzer/internal/catalogue"
	"github.com/klint-dev/klint/analyzer/internal/digest"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/validate"
)

// storedExamination is a chart's as the cache holds it. Of all that lies outside the chart, only the
// schemas of the custom kinds that its branches write can change it.
type storedExamination struct {
	object.Examination
	Kinds   []catalogue.Kind
	Schemas digest.Sum
}

// examine calls compute unless the chart was examined before. Compute tells of the objects that it judges.
func (t *treeResults) examine(
	ctx context.Context, chart ownChart, compute func(seen func([]*object.Object)) object.Examination,
) object.Examination {
	if t == nil {
		return compute(func([]*object.Object) {})
	}
	key := digest.Join(t.settings, chart.Digest())
	var stored storedExamination
	content, found := t.Get(key)
	if found && json.Unmarshal(content, &stored) == nil && stored.Schemas == t.model.schemasOf(stored.Kinds) {
		return stored.Examination
	}
	stored = storedExamination{}
	stored.Examination = compute(func(objects []*object.Object) {
		for _, kind := range validate.CustomKinds(objects) {
			if !slices.Contains(stored.Kinds, kind) {
				stored.Kinds = append(stored.Kinds, kind)
			}
		}
	})
	stored.Schemas = t.model.schemasOf(stored.Kinds)
	if content, err := json.Marshal(stored, json.OmitZeroStructFields(true)); err == nil && ctx.Err() == nil {
		t.Put(key, content)
	}
	return stored.Examination
}

// schemasOf stands for the CRDs of some kinds' groups, and for what the catalogues say of the kinds.
func (m *Model) schemasOf(custom []catalogue.Kind) digest.Sum {
	var sums []digest.Sum
	for _, kind := range custom {
		sums = append(sums, m.schemaDigest(kind), m.crdDigests.Get(kind.Group, func() digest.Sum {
			return m.crdDigest(func(group string) bool { return group == kind.Group })
		}))
	}
	return digest.Join(sums...)
}

// crdDigest stands for the CRDs of the groups that fit, and for where they lie.
func (m *Model) crdDigest(fits func(group string) bool) digest.Sum {
	var sums []digest.Sum
	for _, unit := range m.Units {
		for _, o := range unit.Objects {
			if o.GroupKind == kinds.CRD && fits(o.Get("spec", "group").Text()) {
				sums = append(sums, digest.Of(unit.Dir), digest.Of(unit.Standing), m.results.trees.Get(o.Root, o.Root.Digest))
			}
		}
	}
	return digest.Join(sums...)
}

// unchangedCharts lists the charts of which both trees of a change would say the same, so that neither examines them.
func unchangedCharts(earlier, later *Model, edited []string) map[string]bool {
	unchanged := map[string]bool{}
	before, after := earlier.ownCharts(), later.ownCharts()
	if len(after) == 0 || !earlier.Request.Settings.SameConfiguration(later.Request.Settings) {
		return unchanged
	}
	anyGroup := func(string) bool { return true }
	if earlier.crdDigest(anyGroup) != later.crdDigest(anyGroup) || slices.ContainsFunc(edited, mayBeSchemaOrIgnoreFile) {
		return unchanged
	}
	// Any release of a chart may show or excuse one of its findings.
	touched := map[string]bool{}
	isEdited := func(name string) bool {
		_, found := slices.BinarySearch(edited, name)
		return found
	}
	for _, unit := range slices.Concat(earlier.Units, later.Units) {
		for _, release := range unit.Releases {
			touched[release.Chart] = touched[release.Chart] || unit.Reads(isEdited)
		}
	}
	for dir, chart := range after {
		other, existed := before[dir]
		unchanged[dir] = existed && !touched[dir] && other.unit.Name == chart.unit.Name
	}
	return unchanged
}

// mayBeSchemaOrIgnoreFile is true for what decides a chart's findings from outside it: a catalogue, and what git ignores.
func mayBeSchemaOrIgnoreFile(name string) bool {
	return path.Base(name) == ".gitignore" || path.Ext(name) == ".json" && path.Base(name) != "values.schema.json"
}
