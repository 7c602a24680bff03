package load

import (
	"iter"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// These functions look into YAML or JSON without parsing it, to tell which files are worth that.

// searchable returns the text of a part of a build. Only UTF-16 must be decoded for a search.
func (c *catalog) searchable(name string) string {
	text, _ := c.Text(name)
	if source.IsUTF16(text) {
		return source.Decode(text)
	}
	return text
}

// wordLength measures the unquoted word that the text starts with.
func wordLength(text string) int {
	for i := range len(text) {
		switch c := text[i]; c {
		case '"', '\'', '[', ']', '{', '}', ',', ':', '=', '@':
			return i
		default:
			if c <= ' ' {
				return i
			}
		}
	}
	return len(text)
}

// wordsAmong finds which of the names stand in the text as whole words, other than as a namespace.
func wordsAmong(text string, names map[string][]string) (found []string) {
	if !mayHoldAny(text, names) {
		return nil
	}
	for previous := ""; text != ""; {
		length := wordLength(text)
		if word := text[:length]; word != "" {
			if names[word] != nil && previous != "namespace" && !slices.Contains(found, word) {
				found = append(found, word)
			}
			previous = word
		}
		text = text[min(length+1, len(text)):]
	}
	return found
}

func hasWord(text, word string) bool { return len(wordsAmong(text, map[string][]string{word: {}})) > 0 }

// mayHoldAny searches for each name, as long as that is faster than to split the text into words.
func mayHoldAny(text string, names map[string][]string) bool {
	const mostSearches = 32
	for name := range names {
		if len(names) > mostSearches || strings.Contains(text, name) {
			return true
		}
	}
	return false
}

// settings yields the rest of the text from each value of a key, or of a key that ends so.
func settings(text, key string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, rest, found := strings.Cut(text, key); found && key != ""; _, rest, found = strings.Cut(rest, key) {
			if given, isKey := strings.CutPrefix(strings.TrimLeft(rest, `"' `), ":"); isKey && !yield(strings.TrimLeft(given, "\"' \t\r\n")) {
				return
			}
		}
	}
}

func hasSetting(text, key, wanted string) bool {
	for given := range settings(text, key) {
		if given[:wordLength(given)] == wanted {
			return true
		}
	}
	return false
}

// setsNamespace takes keys such as targetNamespace too.
func setsNamespace(text, namespace string) bool { return hasSetting(text, "amespace", namespace) }

// mayBeName spares the parsing of text in which the word only stands right after other keys than name.
func mayBeName(text, word string) bool {
	for {
		before, after, found := strings.Cut(text, word)
		if !found {
			return false
		}
		key, isValue := strings.CutSuffix(strings.TrimRight(before, ` "'`), ":")
		if !isValue || word == "" || strings.HasSuffix(strings.TrimRight(key, ` "'`), "name") {
			return true
		}
		text = after
	}
}

// mayHoldMaker reports whether text has a custom resource, such as a HelmRelease or an operator's.
func mayHoldMaker(text string) bool {
	for _, rest := range strings.Split("\n"+text, "\napiVersion:")[1:] {
		version, _, _ := strings.Cut(rest, "\n")
		if kind := kinds.Parse(strings.Trim(version, " \r\"'"), ""); !kind.BuiltIn() && !strings.HasSuffix(kind.Group, ".k8s.io") && !strings.Contains(version, "{{") {
			return true
		}
	}
	return false
}
