package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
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
		for _, key := range []string{"from", "to", "orTo", "makes"} {
			entry.Get(key).Walk(func(kind *value.Node) bool {
				checkGroup(d, kind)
				return true
			})
		}
		return row
	})
	return slices.DeleteFunc(rows, func(row *Row) bool { return row == nil })
}

// checkGroup refuses a kind that lacks its group, since its row would silently match no object.
func checkGroup(d *decoder, kind *value.Node) {
	text := kind.Str()
	apis := kinds.APIs()
	isCore := func(api kinds.API) bool { return api.Kind == text && api.Group() == "" }
	if text == "" || strings.Contains(text, ".") || text == registry.PodSpec.Kind || slices.ContainsFunc(apis, isCore) {
		return
	}
	advice := fmt.Sprintf("add its group, as in %s.example.com", text)
	if i := slices.IndexFunc(apis, func(api kinds.API) bool { return strings.EqualFold(api.Kind, text) }); i >= 0 {
		advice = "write " + strings.TrimSuffix(apis[i].Kind+"."+apis[i].Group(), ".")
	}
	d.fail(kind.Span(), "%q is no kind of the core group: %s", text, advice)
}
