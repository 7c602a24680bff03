package config

import (
	"errors"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// rows returns the team's own part of the registry, which is made when the first key needs it.
func (d *decoder) rows() *registry.Rows {
	if d.settings.Rows == nil {
		d.settings.Rows = &registry.Rows{}
	}
	return d.settings.Rows
}

// rowsOf reads a list in the form of the built-in registry, and leaves out the rows that have a fault.
func rowsOf[Row any](d *decoder, node *value.Node) []*Row {
	rows := listOf(d, node, func(entry *value.Node) *Row {
		row := new(Row)
		if fault, failed := errors.AsType[*registry.Error](registry.Decode(entry, row)); failed {
			d.fail(fault.At.Span(), "%s", fault.Message)
			return nil
		}
		return row
	})
	return slices.DeleteFunc(rows, func(row *Row) bool { return row == nil })
}
