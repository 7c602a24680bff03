package run

import (
	"fmt"
	"io"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/report"
)

// Render writes the objects of the named paths as klint judges them, unit by unit. It returns what it could not render.
func (m *Model) Render(out io.Writer) (gaps []string, err error) {
	for _, unit := range m.namedUnits() {
		secrets := unit.Secrets()
		for _, fault := range unit.Faults {
			if fault.Rule == finding.RenderFailed || fault.Rule == finding.SyntaxError {
				gaps = append(gaps, fmt.Sprintf("%s:%d: %s", m.Shown(fault.At.File()), fault.At.Line, secrets.Scrub(fault.Message)))
			}
		}
		objects := slices.DeleteFunc(slices.Clone(unit.Objects), func(o *object.Object) bool {
			return o.Role > object.Fragment || !m.isNamed(o)
		})
		if len(objects) == 0 {
			continue
		}
		heading := m.shownUnit(unit) + ": " + unit.Standing.Level.String()
		if unit.IsParked() {
			heading += ", as " + unit.Standing.Reason
		}
		if err := report.Objects(out, heading, objects, secrets); err != nil {
			return nil, err
		}
	}
	slices.Sort(gaps)
	return slices.Compact(gaps), nil
}
