package build

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/klint-dev/klint/analyzer/internal/value"
)

// JSON writes a value for a tool to read, with its secrets and placeholders as they were written.
// Keys are sorted, so equal values give equal text.
func JSON(node *value.Node) string { return string(appendJSON(nil, node)) }

func appendJSON(text []byte, node *value.Node) []byte {
	switch node.Kind() {
	case value.Absent, value.Null:
		return append(text, "null"...)
	case value.Bool, value.Int, value.Float:
		return append(text, node.Canonical()...)
	case value.List:
		text = append(text, '[')
		for item := range node.Items() {
			text = appendJSON(separate(text), item)
		}
		return append(text, ']')
	case value.Map:
		text = append(text, '{')
		fields := maps.Collect(node.Fields())
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			text = appendJSON(append(appendQuoted(separate(text), key), ':'), fields[key])
		}
		return append(text, '}')
	default:
		return appendQuoted(text, node.Text())
	}
}

func separate(text []byte) []byte {
	if last := text[len(text)-1]; last == '[' || last == '{' {
		return text
	}
	return append(text, ',')
}

func appendQuoted(text []byte, content string) []byte {
	// The only error is for bytes that are not UTF-8, which are replaced.
	text, _ = jsontext.AppendQuote(text, content)
	return text
}
