package report

import (
	"fmt"
	"io"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

func writeTable(out io.Writer, report *Report, options Options) error {
	var rows [][]string
	for _, found := range report.shown(options) {
		rows = append(rows, []string{found.Severity, found.Rule, fmt.Sprintf("%s:%d:%d", found.File, found.Line, found.Column), found.Message})
	}
	if len(rows) > 0 {
		if err := Table(out, []string{"Severity", "Rule", "Location", "Message"}, rows); err != nil {
			return err
		}
	}
	return writeSummary(out, report, options)
}

// Table draws rows whose last column is prose, and wraps that one.
func Table(out io.Writer, header []string, rows [][]string) error {
	const proseWidth = 80
	table := tablewriter.NewTable(out, tablewriter.WithConfig(tablewriter.Config{
		Header: tw.CellConfig{Alignment: tw.CellAlignment{Global: tw.AlignLeft}},
		Row: tw.CellConfig{
			Formatting:   tw.CellFormatting{AutoWrap: tw.WrapNormal},
			ColMaxWidths: tw.CellWidth{PerColumn: tw.Mapper[int, int]{len(header) - 1: proseWidth}},
		},
	}))
	table.Header(header)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = source.Printable(cell)
		}
		if err := table.Append(cells); err != nil {
			return err
		}
	}
	return table.Render()
}
