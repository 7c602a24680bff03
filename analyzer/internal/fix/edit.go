package fix

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/klint-dev/klint/analyzer/internal/report"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// edit changes the bytes of a file at the edits and nowhere else. It fails for UTF-16 that would not survive decoding.
func edit(raw string, edits []report.Edit) (edited string, ok bool) {
	if !source.IsUTF16(raw) {
		text, hasMark := strings.CutPrefix(raw, source.ByteOrderMark)
		if hasMark {
			return source.ByteOrderMark + editText(text, edits), true
		}
		return editText(text, edits), true
	}
	order := unicode.LittleEndian
	if raw[0] == 0xfe {
		order = unicode.BigEndian
	}
	encoding := unicode.UTF16(order, unicode.UseBOM)
	text := source.Decode(raw)
	if again, err := encoding.NewEncoder().String(text); err != nil || again != raw {
		return "", false
	}
	edited, err := encoding.NewEncoder().String(editText(text, edits))
	return edited, err == nil
}

// editText goes from the end, so that each edit finds its columns as they were.
func editText(text string, edits []report.Edit) string {
	edits = slices.SortedFunc(slices.Values(edits), func(a, b report.Edit) int {
		return cmp.Or(cmp.Compare(b.Line, a.Line), cmp.Compare(b.Column, a.Column))
	})
	lines := strings.SplitAfter(text, "\n")
	for _, one := range slices.Compact(edits) {
		line := lines[one.Line-1]
		lines[one.Line-1] = line[:source.ByteOffset(line, one.Column-1)] + one.Text + line[source.ByteOffset(line, one.EndColumn-1):]
	}
	return strings.Join(lines, "")
}
