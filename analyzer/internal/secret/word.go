package secret

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isWordByte counts all beyond ASCII as letters, so that no range splits a character.
func isWordByte(c byte) bool { return isLower(c) || isUpper(c) || isDigit(c) || c >= utf8.RuneSelf }

func isNameByte(c byte) bool { return isWordByte(c) || c == '_' || c == '-' || c == '.' }

func isUpperCase(name string) bool { return name != "" && name == strings.ToUpper(name) }

// runs yields the longest stretches of bytes that pass a test.
func runs(text string, belongs func(byte) bool) iter.Seq[source.Range] {
	return func(yield func(source.Range) bool) {
		for start := 0; start < len(text); start++ {
			end := start
			for end < len(text) && belongs(text[end]) {
				end++
			}
			if end > start && !yield(source.Range{Start: start, End: end}) {
				return
			}
			start = end
		}
	}
}

func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for run := range runs(text, isWordByte) {
			if !yield(text[run.Start:run.End]) {
				return
			}
		}
	}
}

func hasWord(text string, matches func(string) bool) bool {
	for word := range words(text) {
		if matches(word) {
			return true
		}
	}
	return false
}

func isName(text string) bool {
	return text != "" &&
		!strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || !isNameByte(byte(r)) })
}

// makeUp counts the sorts of character in a word. A first capital is ordinary, and counts as lower case.
func makeUp(word string) (lower, upper, digits int) {
	for i := range len(word) {
		switch c := word[i]; {
		case isDigit(c):
			digits++
		case isUpper(c) && i > 0:
			upper++
		case !isUpper(c):
			lower++
		}
	}
	return lower, upper, digits
}

// isUnusual holds for a word that no sentence has, such as hunter2 or redFoxRuns. A name may be one.
func isUnusual(word string) bool {
	lower, upper, digits := makeUp(word)
	return len(word) >= 6 && (digits > 0 || lower > 0 && upper > 0)
}

// isRandom holds for a word that is hardly a name either.
func isRandom(word string) bool {
	lower, upper, digits := makeUp(word)
	return len(word) >= 8 && digits > 0 && (lower > 0 && upper > 0 || len(word) >= 16 && lower+upper > 0)
}

// hasSymbols reports whether a word is joined to characters that neither names nor paths have.
func hasSymbols(text string) bool {
	return !strings.Contains(text, " ") && strings.ContainsAny(text, "!#$%&*+?^~;")
}

// looksSecret decides for a value whose key may as well hold a name.
func looksSecret(text string) bool {
	return hasSymbols(text) || hasWord(text, func(word string) bool {
		_, _, digits := makeUp(word)
		return isRandom(word) || len(word) >= 8 && digits >= 3 && digits < len(word)
	})
}

// isCommon holds for the words that settings and default passwords share with klint's own messages. To mask one
// there would garble the message, and would tell the secret.
func isCommon(word string) bool {
	switch word {
	case "true", "false", "yes", "no", "on", "off", "null", "none", "default", "enabled", "disabled", "required",
		"optional", "admin", "root", "user", "username", "password", "secret", "token", "key", "test", "example",
		"string", "value", "name", "server", "client", "service", "cluster", "kubernetes", "http", "https",
		"begin", "end", "certificate", "private", "placeholder", "generated", "template", "namespace", "container",
		"deployment", "selector", "reference", "credentials":
		return true
	}
	return false
}

var (
	// placeholder takes in a template's action that is never closed, which is then the fault to show.
	placeholder = lazy.Regexp(`\{\{-?\s*(?:[.$(]|\w+ |end|else|/\*).*?(?:\}\}|$)|\$\{[\w.]+\}|\$\(\w+\)|^\$[A-Z_]+$|^<[\w -]+>$`)
	// fallback is a value within an action, as in {{ .Values.password | default "x" }}.
	fallback    = lazy.Regexp(`(?:default|b64enc) +"([^"]+)"`)
	blockHeader = lazy.Regexp(`^[|>][+\d-]*(\s+#.*)?$`)
)

// literalParts leaves out the placeholders of a value, which say where a secret comes from and are none.
func literalParts(text string) (parts []source.Range) {
	if isPlainAction(text) {
		return nil
	}
	var matches [][]int
	if strings.ContainsAny(text, "{$<") {
		matches = placeholder().FindAllStringIndex(text, -1)
	}
	if matches == nil {
		return []source.Range{{End: len(text)}}
	}
	done := 0
	for _, match := range append(matches, []int{len(text), len(text)}) {
		if hasWord(text[done:match[0]], func(string) bool { return true }) {
			parts = append(parts, source.Range{Start: done, End: match[0]})
		}
		for _, quoted := range fallback().FindAllStringSubmatchIndex(text[match[0]:match[1]], -1) {
			parts = append(parts, source.Range{Start: quoted[2], End: quoted[3]}.Shift(match[0]))
		}
		done = match[1]
	}
	return parts
}

// isPlainAction tells the commonest value of a template, such as {{ .Values.image }}, without the costly search.
func isPlainAction(text string) bool {
	inside, opens := strings.CutPrefix(text, "{{")
	inside, closes := strings.CutSuffix(inside, "}}")
	inside = strings.TrimLeft(inside, "- ")
	firstWord, _, hasArguments := strings.Cut(inside, " ")
	isAction := strings.HasPrefix(inside, ".") || strings.HasPrefix(inside, "$") || hasArguments && isPlainWord(firstWord)
	return opens && closes && isAction && !strings.Contains(inside, "}}") &&
		!strings.Contains(inside, "default") && !strings.Contains(inside, "b64enc")
}

// saysNothing holds for text that stands where a credential would, and is none: a placeholder, a switch, an
// empty value, or YAML's mark for a block of text.
func saysNothing(text string) bool {
	text = strings.Trim(text, padding)
	switch text {
	case "", "true", "false", "null", "~", "{}", "[]", "{", "[", source.Mask:
		return true
	}
	if isWordByte(text[0]) {
		return false
	}
	if len(text) == 1 {
		// A lone sign, such as a wildcard, would be found in whatever is tried as base64.
		return true
	}
	return len(literalParts(text)) == 0 || (text[0] == '|' || text[0] == '>') && blockHeader().MatchString(text)
}
