package source

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
)

const (
	// Mask stands for a secret wherever one would be shown.
	Mask = "[secret]"

	contextBefore = 60
	contextAfter  = 40
	longestMarked = 100
	ellipsis      = "…"
)

// Excerpt is a source line that is safe to print, split around the span that it illustrates.
type Excerpt struct {
	Before, Marked, After string
}

var (
	trailingKey   = lazy.Regexp(`(^\s*(- +)*|[{,]\s*)("[\w./-]+"|[\w./-]+)\s*[:=]\s*$`)
	credentialKey = lazy.Regexp(`(?i)(password|passwd|token|api_?key|secret_?(access_?)?key|private_?key|client[-_]?(key|secret))[\w-]*"?\s*[:=]\s*\S`)
)

// SetsCredential reports whether the text gives a value to a name such as password or token.
func SetsCredential(text string) bool {
	return strings.ContainsAny(text, ":=") && credentialKey().MatchString(text)
}

// Quote cuts the span's surroundings out of its line, and masks what may be secret.
func Quote(line string, at Span) Excerpt {
	line = strings.TrimPrefix(strings.TrimRight(line, "\r\n"), ByteOrderMark)
	start := byteOffset(line, at.Column-1)
	end := start + byteOffset(line[start:], at.Width)
	before, marked, after := lastRunes(line[:start], contextBefore), firstRunes(line[start:end], longestMarked), firstRunes(line[end:], contextAfter)

	if at.Secret || at.Origin.Privacy == Hidden {
		marked = Mask
	}
	if at.Secret || at.Origin.Privacy != Public || SetsCredential(before+marked+after) {
		before = onlyKey(before)
		if after = strings.TrimSpace(after); after != "" && after != ":" && after != "," {
			after = " " + ellipsis
		}
	}
	return Excerpt{Printable(before), Printable(marked), Printable(after)}
}

// onlyKey keeps the indentation and the key that lead up to a value, and nothing of earlier values.
func onlyKey(before string) string {
	if strings.Trim(before, " \t-") == "" {
		return before
	}
	key := trailingKey().FindString(before)
	if key == before {
		return before
	}
	return ellipsis + " " + strings.TrimLeft(key, "{, \t")
}

func byteOffset(text string, runes int) int {
	for offset := range text {
		if runes <= 0 {
			return offset
		}
		runes--
	}
	return len(text)
}

func firstRunes(text string, count int) string {
	if end := byteOffset(text, count); end < len(text) {
		return text[:end] + ellipsis
	}
	return text
}

func lastRunes(text string, count int) string {
	start := len(text)
	for ; start > 0 && count > 0; count-- {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	if start > 0 {
		return ellipsis + text[start:]
	}
	return text
}

// Printable escapes what a terminal or a CI runner would obey rather than show: control and
// bidirectional characters, and the runner's "##[" commands.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r == ' ' || unicode.IsPrint(r) {
			out.WriteRune(r)
			continue
		}
		quoted := strconv.QuoteRune(r)
		out.WriteString(quoted[1 : len(quoted)-1])
	}
	return strings.ReplaceAll(out.String(), "##[", `##\[`)
}

// Clip cuts text to a length in bytes, between characters, and marks the cut.
func Clip(text string, length int) string {
	if len(text) > length {
		return strings.ToValidUTF8(text[:length], "") + "…"
	}
	return text
}
