package run

import (
	"path"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/filter"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// A run on named paths judges the whole tree like any other. This file selects what the user asked about.

// namedUnits lists the units that read a named path.
func (m *Model) namedUnits() []*object.Unit {
	// A fault may stand in a file that its unit does not read, such as the configuration.
	isNamed := func(fault finding.Finding) bool { return m.Request.Covers(fault.At.File()) }
	return slices.DeleteFunc(slices.Clone(m.Units), func(unit *object.Unit) bool {
		return !unit.Reads(m.Request.Covers) && !slices.ContainsFunc(unit.Faults, isNamed)
	})
}

// unshadowedUnits leaves out the Terraform files for which a state or plan stands, so that each object appears once.
func (m *Model) unshadowedUnits() []*object.Unit {
	return slices.DeleteFunc(slices.Clone(m.Units), (*object.Unit).IsShadowed)
}

// isNamed reports whether an object lies in a named path, or is made by a build or a module call that reads one.
func (m *Model) isNamed(o *object.Object) bool {
	return m.Request.Covers(o.Span().File()) || m.namedThrough(o.Unit)(o.Span().File())
}

// namedThrough returns the test of whether what a unit has in a file belongs to a build or a module call that reads a named path.
func (m *Model) namedThrough(unit *object.Unit) func(file string) bool {
	return m.through.Get(unit, func() func(string) bool {
		switch {
		case unit.Built:
			// A change may have taken the named path out of the build.
			named := slices.ContainsFunc(append(slices.Clip(m.earlier[unit.Name]), unit), func(side *object.Unit) bool {
				return side.Reads(m.Request.Covers)
			})
			return func(string) bool { return named }
		case slices.ContainsFunc(unit.Stack.VariableFiles, m.Request.Covers):
			return func(string) bool { return true }
		case unit.Format == object.TerraformConfig:
			// A module is a folder, so only a call leads from one folder to another.
			folders := map[string]bool{}
			for _, name := range unit.Files {
				if m.Request.Covers(name) {
					folders[path.Dir(name)] = true
				}
			}
			return func(file string) bool { return len(folders) > 1 || len(folders) == 1 && !folders[path.Dir(file)] }
		}
		return func(string) bool { return false }
	})
}

// namedObjects lists the whole objects that the user asked about.
func (m *Model) namedObjects() (objects []*object.Object) {
	for _, unit := range m.namedUnits() {
		for _, o := range unit.Objects {
			if o.Role == object.Whole && !unit.IsShadowed() && m.isNamed(o) {
				objects = append(objects, o)
			}
		}
	}
	return objects
}

// concerns reports whether a finding lies in a named path, has a related line there, or belongs to a unit that reads one.
func (m *Model) concerns(found finding.Finding) bool {
	return found.InNamedUnit ||
		slices.ContainsFunc(filter.PlacesOf(found), func(at source.Span) bool { return m.Request.Covers(at.File()) }) ||
		slices.ContainsFunc(found.Related, func(related source.Related) bool { return m.Request.Covers(related.At.File()) })
}
