package load

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

// plainUnits joins the manifests that no build claims. The files are in path order.
func plainUnits(files []*file) []*object.Unit {
	objects := 0
	for _, f := range files {
		objects += len(f.manifest.Objects)
	}
	folders := discover.NewFolders(objects)
	for _, f := range files {
		folders.Define(f.name, f.manifest.Objects)
	}
	var order []string
	members := map[string][]*file{}
	for _, f := range files {
		if len(f.manifest.Objects)+len(f.manifest.Faults)+len(f.manifest.Unread) == 0 {
			continue
		}
		folder := folders.UnitOf(f.name)
		if members[folder] == nil {
			order = append(order, folder)
		}
		members[folder] = append(members[folder], f)
	}
	units := make([]*object.Unit, len(order))
	for i, folder := range order {
		if units[i] = newPlainUnit(folder, folder, members[folder]); isSnippets(units[i]) {
			units[i].PossibleCreators = append(
				units[i].PossibleCreators,
				object.PossibleCreator{What: "the reader of these examples", At: units[i].Objects[0].Span()},
			)
		}
	}
	return units
}

// isSnippets reports whether a unit is examples with no workload, which leave the application to their reader.
func isSnippets(unit *object.Unit) bool {
	return len(unit.Objects) > 0 && !slices.ContainsFunc(unit.Objects, func(o *object.Object) bool {
		return o.PodTemplate() != nil || !discover.IsExample(o.Span().File())
	})
}

func newPlainUnit(name, folder string, files []*file) *object.Unit {
	unit := &object.Unit{Name: name, Dir: folder, Format: object.Manifest}
	for _, f := range files {
		if f.manifest.Skipped == "" {
			unit.Files = append(unit.Files, f.name)
		}
		unit.Add(f.manifest.Objects...)
		unit.Faults = append(unit.Faults, f.manifest.Faults...)
		unit.PossibleCreators = append(unit.PossibleCreators, f.creators...)
		unit.Unread = append(unit.Unread, f.manifest.Unread...)
	}
	return unit
}
