package embedded

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// filler stands for a placeholder or a template's action. Outside a string it is a sign of a template itself.
const filler = "$"

// jsonError judges text that opens a bracket, and is no template outside its strings.
// It allows what many readers do: comments, trailing commas, and several values in a row.
func jsonError(text string) *syntaxError {
	text = strings.TrimPrefix(text, source.ByteOrderMark)
	if trimmed := strings.TrimSpace(text); trimmed == "" || !strings.ContainsAny(trimmed[:1], "{[") || json.Valid([]byte(text)) {
		return nil
	}
	if strictError(text) == nil {
		return nil
	}
	filled := value.Fill(text, filler)
	err := strictError(filled)
	if err != nil && filled != text {
		err.column = 0
	}
	return err
}

func strictError(text string) *syntaxError {
	strict, isCut := standardize(text)
	// What stands before the first placeholder stays as it is, whatever that becomes.
	if isCut && isTemplate(string(strict)) {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(strict))
	for {
		start := int(decoder.InputOffset())
		err := decoder.Decode(&json.RawMessage{})
		switch {
		case err == nil:
			continue
		case errors.Is(err, io.EOF), isCut && errors.Is(err, io.ErrUnexpectedEOF):
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return errorAt(text, len(text), "a bracket or a string is not closed")
		}
		// A decoder's own offsets leave out the space between values.
		syntax, isSyntax := errors.AsType[*json.SyntaxError](json.Unmarshal(strict[start:], &json.RawMessage{}))
		if !isSyntax {
			return nil
		}
		return errorAt(text, start+int(syntax.Offset)-1, jsonReason(syntax.Error()))
	}
}

// jsonReason words an error of encoding/json without the character that it quotes.
func jsonReason(message string) string {
	for _, known := range [...][2]string{
		{"after object key:value pair", "a comma or } is missing before this"},
		{"after array element", "a comma or ] is missing before this"},
		{"after object key", "a colon is missing after the key"},
		{"beginning of object key", "a key must stand in double quotes"},
		{"in string escape", "a backslash in a string must be doubled"},
		{"in string literal", "a string holds a line break or a tab, or is not closed"},
	} {
		if strings.Contains(message, known[0]) {
			return known[1]
		}
	}
	return "this is no JSON value"
}

// standardize blanks comments and trailing commas, so that all offsets stay. It cuts the text at a sign of a template.
func standardize(text string) (strict []byte, isCut bool) {
	strict = []byte(text)
	lastComma := -1
	for i := 0; i < len(text); i++ {
		c, rest := text[i], text[i:]
		switch {
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			continue
		case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "/*"), strings.HasPrefix(rest, "# "):
			length := commentLength(rest)
			copy(strict[i:], strings.Repeat(" ", length))
			i += length - 1
			continue
		case strings.IndexByte("$%<@#(", c) >= 0, strings.HasPrefix(rest, "{{"):
			// A brace before the sign is a part of it, as in {% if %}.
			return bytes.TrimRight(strict[:i], "{["), true
		case c == '"':
			i += stringLength(rest) - 1
		case (c == '}' || c == ']') && lastComma >= 0:
			strict[lastComma] = ' '
		}
		lastComma = -1
		if c == ',' {
			lastComma = i
		}
	}
	return strict, false
}

func commentLength(text string) int {
	end := "\n"
	if strings.HasPrefix(text, "/*") {
		end = "*/"
	}
	if at := strings.Index(text[2:], end); at >= 0 {
		return 2 + at + len(end)
	}
	return len(text)
}

// stringLength takes text that begins with a quote. A string that is not closed ends with its line.
func stringLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"', '\n':
			return i + 1
		}
	}
	return len(text)
}

// lacksAuths reports whether a Docker configuration has settings, and none that gives a login. Builders such as
// kaniko, which mount the file, also read credHelpers and credsStore.
func lacksAuths(text string) bool {
	var settings map[string]json.RawMessage
	if json.Unmarshal([]byte(text), &settings) != nil && json.Unmarshal([]byte(value.Fill(text, "x")), &settings) != nil {
		return false
	}
	for key := range settings {
		// Go's decoder, which the kubelet uses, ignores case.
		if strings.EqualFold(key, "auths") || key == "credHelpers" || key == "credsStore" {
			return false
		}
	}
	return len(settings) > 0
}
