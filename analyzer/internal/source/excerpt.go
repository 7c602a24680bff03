package source

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
)

const (
	contextBefore = 60
	contextAfter  = 40
	longestMarked = 100
	ellipsis      = "…"
)

// Excerpt is a source line that is safe to print, split around the span that it illustrates.
type Excerpt struct {
	Before, Marked, After string
}

var trailingKey = lazy.Regexp(`(^\s*(- +)*|[{,]\s*)("[\w./-]+"|[\w./-]+)\s*[:=]\s*$`)

// Quote cuts the span's surroundings out of its line. It masks the hidden ranges, which must be merged, and what the
// span and its origin say may be secret.
func Quote(line string, at Span, hidden ...Range) Excerpt {
	line = strings.TrimPrefix(strings.TrimRight(line, "\r\n"), ByteOrderMark)
	start := ByteOffset(line, at.Column-1)
	end := start + ByteOffset(line[start:], at.Width)
	// No more than this can be shown, however long the line is.
	const reach = 4 * longestMarked
	before := lastRunes(maskPart(line, Range{max(0, start-reach), start}, hidden), contextBefore)
	marked := firstRunes(maskPart(line, Range{start, end}, hidden), longestMarked)
	after := firstRunes(maskPart(line, Range{end, min(len(line), end+reach)}, hidden), contextAfter)
	// A secret that reaches into the marked text gets one mask.
	if strings.HasPrefix(marked, Mask) {
		before = strings.TrimSuffix(before, Mask)
	}
	if strings.HasSuffix(marked, Mask) {
		after = strings.TrimPrefix(after, Mask)
	}

	if (at.Secret || at.Origin.Privacy == Hidden) && !blockHeader().MatchString(marked) {
		marked = Mask
	}
	if at.Secret || at.Origin.Privacy != Public {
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

// ByteOffset is where the text goes on after so many characters.
func ByteOffset(text string, runes int) int {
	for offset := range text {
		if runes <= 0 {
			return offset
		}
		runes--
	}
	return len(text)
}

func firstRunes(text string, count int) string {
	if end := ByteOffset(text, count); end < len(text) {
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
// bidirectional characters, and the commands "##[" of GitHub and "##vso[" of Azure.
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
	return EscapeCommands(out.String(), `\[`)
}

// runnerCommand ignores case, to be safe with any runner that does.
var runnerCommand = lazy.Regexp(`(?i)(##(?:vso)?)\[`)

// EscapeCommands writes the bracket of each command to a CI runner in another way.
func EscapeCommands(text, bracket string) string {
	if !strings.Contains(text, "##") {
		return text
	}
	return runnerCommand().ReplaceAllString(text, "${1}"+bracket)
}

// Clip cuts text to a length in bytes, between characters, and marks the cut.
func Clip(text string, length int) string {
	if len(text) > length {
		return strings.ToValidUTF8(text[:length], "") + "…"
	}
	return text
}
