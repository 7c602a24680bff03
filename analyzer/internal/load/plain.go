package load

import (
	"path"

	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

// plainUnits joins the manifests that no build claims. The files are in path order.
// Parked files are not applied with the others, so they make units of their own.
func plainUnits(files []*file) (units []*object.Unit) {
	var reasons []string
	byReason := map[string][]*file{}
	for _, f := range files {
		if !f.holdsManifests() && len(f.manifest.Unread) == 0 {
			continue
		}
		if byReason[f.standing.Reason] == nil {
			reasons = append(reasons, f.standing.Reason)
		}
		byReason[f.standing.Reason] = append(byReason[f.standing.Reason], f)
	}
	for _, reason := range reasons {
		units = append(units, joinByFolder(byReason[reason])...)
	}
	return units
}

// folderNamer returns the function that gives the folder of each file's unit. All of the files are parked, or none is.
func folderNamer(files []*file) func(name string) string {
	if files[0].standing.Level == object.Parked {
		// Nothing shows that parked folders are ever applied together.
		return path.Dir
	}
	objects := 0
	for _, f := range files {
		objects += len(f.manifest.Objects)
	}
	folders := discover.NewFolders(objects)
	for _, f := range files {
		folders.Define(f.name, f.manifest.Objects)
	}
	return folders.UnitOf
}

func joinByFolder(files []*file) []*object.Unit {
	folderOf := folderNamer(files)
	var order []string
	members := map[string][]*file{}
	for _, f := range files {
		folder := folderOf(f.name)
		if members[folder] == nil {
			order = append(order, folder)
		}
		members[folder] = append(members[folder], f)
	}
	units := make([]*object.Unit, len(order))
	for i, folder := range order {
		units[i] = newPlainUnit(folder, folder, members[folder])
	}
	return units
}

func newPlainUnit(name, folder string, files []*file) *object.Unit {
	unit := &object.Unit{Name: name, Dir: folder, Format: object.Manifest, Standing: files[0].standing, Appliers: map[string]string{}}
	for _, f := range files {
		if f.manifest.Skipped == "" {
			unit.Files = append(unit.Files, f.name)
		}
		if f.standing.Level == object.Presumed {
			unit.Standing = f.standing
		}
		if f.applier != "" {
			unit.Appliers[f.name] = f.applier
		}
		if f.standing.Level == object.Parked {
			markFragments(f)
		}
		unit.Add(f.manifest.Objects...)
		unit.Faults = append(unit.Faults, f.manifest.Faults...)
		unit.PossibleCreators = append(unit.PossibleCreators, f.creators...)
		unit.Generated = append(unit.Generated, f.generated...)
		unit.Unread = append(unit.Unread, f.manifest.Unread...)
	}
	return unit
}
