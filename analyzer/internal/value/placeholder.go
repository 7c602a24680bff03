package value

import (
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
)

// HasPlaceholder reports whether something else fills the text in before it is used: ${NAME},
// $UPPER_CASE, {{ name }} or a SOPS ciphertext.
func HasPlaceholder(text string) bool {
	start, _ := findPlaceholder(text)
	return start >= 0
}

// IsPlaceholder reports whether the text is one placeholder and no more.
func IsPlaceholder(text string) bool {
	start, end := findPlaceholder(text)
	return start == 0 && end == len(text)
}

// findPlaceholder returns the bounds of the first placeholder, or -1.
func findPlaceholder(text string) (start, end int) {
	if strings.HasPrefix(text, "ENC[") {
		return 0, len(text)
	}
	for i := 0; i+1 < len(text); i++ {
		if text[i] != '$' && text[i] != '{' {
			continue
		}
		rest := text[i+2:]
		switch next := text[i+1]; {
		case next == '{':
			closing := "}"
			if text[i] == '{' {
				closing = "}}"
			}
			if length := strings.Index(rest, closing); length >= 0 {
				return i, i + 2 + length + len(closing)
			}
			if !strings.Contains(rest, "}") {
				return -1, -1
			}
		case text[i] == '$' && (next >= 'A' && next <= 'Z' || next == '_'):
			return i, len(text) - len(strings.TrimLeft(rest, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"))
		}
	}
	return -1, -1
}

// MayBecome reports whether filling in the pattern's placeholders could give the text. An empty
// pattern, of which nothing is known, may become anything.
func MayBecome(pattern, text string) bool {
	if pattern == "" || HasFillInMarker(pattern) {
		return true
	}
	start, end := findPlaceholder(pattern)
	if start < 0 {
		return pattern == text
	}
	text, ok := strings.CutPrefix(text, pattern[:start])
	for pattern = pattern[end:]; ok; pattern = pattern[end:] {
		if start, end = findPlaceholder(pattern); start < 0 {
			return strings.HasSuffix(text, pattern)
		}
		_, text, ok = strings.Cut(text, pattern[:start])
	}
	return false
}

var fillInMarker = lazy.Regexp(`\$\([\w.-]+\)|(<+|<< )[A-Za-z][\w .|/:#-]*>+|` +
	`__[A-Z][A-Z0-9_]*__|^__\w+__$|%%\w+%%|%[A-Z][A-Z0-9_]*%|^%\w+%$|` +
	`#\{[\w.]+\}#?|#+[A-Z][A-Z0-9_]*#+|^#+\w+#+$|@+[A-Z][A-Z0-9_]*@+|^@+[\w.]+@+$|^\{\w+\}$|\(\([\w.-]+\)\)|` +
	`^\(.*\$\w.*\)$|^\[\[[\w .-]+\]\]$|^\.\.\..+\.\.\.$|\$\$\w+\$\$|\w*(PLACEHOLDER|[a-z]Placeholder|(CHANGE|REPLACE)_?ME)\w*`)

// HasFillInMarker reports whether the text holds a word in marks for a person or a script to fill in, such as
// $(NAME), <words>, %%NAME%% or @NAME@, or a word such as CHANGEME. Such text is also common as plain content,
// so it stays a string; it only matters where it would otherwise be a fault.
func HasFillInMarker(text string) bool {
	mayHaveOne := strings.ContainsAny(text, "$<_%#@{E([") || strings.Contains(text, "Placeholder") || strings.HasPrefix(text, "...")
	return mayHaveOne && fillInMarker().MatchString(text)
}

// Fill puts the filler in place of each placeholder and fill-in marker.
func Fill(text, filler string) string {
	var filled strings.Builder
	for start, end := findPlaceholder(text); start >= 0; start, end = findPlaceholder(text) {
		filled.WriteString(text[:start] + filler)
		text = text[end:]
	}
	return fillInMarker().ReplaceAllLiteralString(filled.String()+text, filler)
}
