package usage

import (
	"bytes"
	"strings"
	"text/template/parse"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
)

var (
	fieldLine   = lazy.Regexp(`^[ -]*["']?([\w./-]+)["']?:\s*$`)
	lineStart   = lazy.Regexp(`^[ -]*(["']?[\w./-]+["']?:\s*)?$`)
	controlLine = lazy.Regexp(`^\s*(\{\{-?\s*(if|with)\b[^}]*\}\}\s*)*$`)
)

// print records an action's output. Next are the nodes that follow it.
func (w *walker) print(output *term, next []parse.Node) {
	if output.dumped != nil && len(w.frames) == 1 {
		// To write $ into a manifest is a slip for the dot, and gives no value an effect.
		return
	}
	w.readWhole(output)
	if len(output.keys)+len(output.made) == 0 {
		return
	}
	// Dashboards have lines of many kilobytes, of which only the end matters.
	const reach = 200
	current := w.frame()
	line := current.place().Line
	start := current.file.starts[line-1]
	before := current.file.Text[max(start, current.at-reach):current.at]
	before = before[:max(0, strings.LastIndex(before, "{{"))]
	shape := Print{Before: before, InText: !lineStart().MatchString(before) || continuesLine(next)}
	if !shape.InText {
		shape.Field = current.file.fieldFor(before, line)
	}
	w.record(output, shape)
}

func continuesLine(next []parse.Node) bool {
	if len(next) == 0 {
		return false
	}
	text, isText := next[0].(*parse.TextNode)
	if !isText {
		return false
	}
	rest, _, _ := bytes.Cut(text.Text, []byte("\n"))
	return len(bytes.TrimSpace(rest)) > 0
}

// fieldFor finds the key that has no other content than an action, on the action's line or above it.
func (f *indexedFile) fieldFor(before string, line int) string {
	for controlLine().MatchString(before) && line > 1 {
		line--
		before = f.Text[f.starts[line-1]:f.starts[line]]
	}
	if match := fieldLine().FindStringSubmatch(before); match != nil {
		return match[1]
	}
	return ""
}

func (w *walker) record(output *term, shape Print) {
	shape.At = w.here()
	shape.Top = w.frames[0].place()
	shape.Guard = w.guard
	for _, made := range output.derivations() {
		w.steps++
		printed := shape
		printed.Key = made.key
		printed.Functions = made.functions
		printed.HasDefault = made.hasDefault
		made.key.Prints = append(made.key.Prints, &printed)
		w.Prints = append(w.Prints, &printed)
	}
}
