// Package secret keeps secrets out of all that klint prints.
//
// A Set holds the secrets of one unit. It knows them by their text and not by their place, so it finds one wherever
// a replacement, a template or another program's error has put it: whole, in pieces or in base64. A File finds the
// secrets in the lines of a file, for excerpts.
package secret

import (
	"encoding/base64"
	"errors"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

const (
	// pieceLength is that of the shortest piece by which a secret is known.
	pieceLength = 8
	// phraseLength is the length from which a piece tells a secret even if it is made of ordinary words.
	phraseLength = 16
	// deepestEncoding is how often base64 is undone: a template may encode what was encoded already.
	deepestEncoding = 2
)

// strength says how much it takes for text that equals a secret to be left readable.
type strength uint8

const (
	// setting is any value of a Secret. Many are hosts, users and switches, which other fields state openly.
	setting strength = iota + 1
	// credential is a value that its key, or its place in a URL, shows to be one.
	credential
)

// Set is safe for concurrent use. It gathers its secrets on first use, so a unit with no finding costs nothing.
// A nil Set masks only what text gives away by its own form, such as a URL's password.
type Set struct {
	collected func() *Collector
}

// NewSet makes a set of what the function will add.
func NewSet(gather func(*Collector)) *Set {
	return &Set{sync.OnceValue(func() *Collector {
		c := &Collector{pieces: map[piece]strength{}, short: map[string]strength{}, seen: map[string]strength{}}
		c.openWords = sync.OnceValue(c.readOpenWords)
		gather(c)
		return c
	})}
}

// Scrub masks the secrets in a message.
func (s *Set) Scrub(text string) string {
	hidden := append(byForm(text), inAssignments(text, true)...)
	return source.MaskRanges(text, source.MergeRanges(append(hidden, s.find(text, 0)...)))
}

// ScrubValue masks the secrets in a value of an object, which may be a whole file.
func (s *Set) ScrubValue(text string) string {
	hidden := s.find(text, 0)
	if strings.ContainsAny(text, ":= ") {
		start := 0
		for _, l := range NewFile(text).lines {
			start += strings.Index(text[start:], l.text)
			for _, at := range l.secrets() {
				hidden = append(hidden, at.Shift(start))
			}
			start += len(l.text)
		}
	}
	return source.MaskRanges(text, source.MergeRanges(hidden))
}

// ScrubError is for an error that may quote the input, as that of a policy may. It keeps an error that quotes no secret.
func (s *Set) ScrubError(err error) error {
	if err == nil {
		return nil
	}
	if scrubbed := s.Scrub(err.Error()); scrubbed != err.Error() {
		return errors.New(scrubbed)
	}
	return err
}

// Holds reports whether a name or a key is a secret, or has one in it.
func (s *Set) Holds(name string) bool {
	quoted := strconv.Quote(name)
	return s.Scrub(quoted) != quoted
}

// HideWords masks every word of a secret, however short or common. It is for text that is known to be about that
// very value, such as a parser's complaint.
func HideWords(text, secret string) string {
	own := map[string]bool{}
	for word := range words(secret) {
		own[word] = true
	}
	var hidden []source.Range
	for run := range runs(text, isWordByte) {
		if own[text[run.Start:run.End]] {
			hidden = append(hidden, run)
		}
	}
	return source.MaskRanges(text, hidden)
}

func (s *Set) find(text string, encodings int) []source.Range {
	if s == nil || text == "" {
		return nil
	}
	c := s.collected()
	if len(c.seen) == 0 {
		return nil
	}
	found := append(c.findPieces(text), c.findShort(text)...)
	if encodings == deepestEncoding {
		return found
	}
	for run := range runs(text, isBase64Byte) {
		if s.isEncoded(text[run.Start:run.End], encodings) {
			run.End = len(text) - len(strings.TrimLeft(text[run.End:], "="))
			found = append(found, run)
		}
	}
	return found
}

func isBase64Byte(c byte) bool { return c < utf8.RuneSelf && isWordByte(c) || c == '+' || c == '/' }

// isEncoded tries each alignment, since the text may be cut out of a longer encoding, or joined to a prefix.
func (s *Set) isEncoded(text string, encodings int) bool {
	const group = 4
	if lower, upper, _ := makeUp(text); len(text) < group || lower == 0 || upper == 0 {
		return false
	}
	for skipped := range group {
		// What was decoded before an error is all that is needed.
		decoded, _ := base64.RawStdEncoding.DecodeString(text[skipped:])
		if len(decoded) >= group && len(s.find(`"`+string(decoded)+`"`, encodings+1)) > 0 {
			return true
		}
	}
	return false
}

// piece is in lower case, since templates change the case of what they put in a name.
type piece [pieceLength]byte

func pieceAt(text string, start int) (p piece) {
	for i := range p {
		if p[i] = text[start+i]; isUpper(p[i]) {
			p[i] |= 0x20
		}
	}
	return p
}

// findPieces finds the stretches that the text shares with secrets, and keeps those that are no coincidence.
func (c *Collector) findPieces(text string) (found []source.Range) {
	for start := 0; start+pieceLength <= len(text); start++ {
		strongest := c.pieces[pieceAt(text, start)]
		if strongest == 0 {
			continue
		}
		end := start + pieceLength
		for next := start + 1; next <= end && next+pieceLength <= len(text); next++ {
			if shared := c.pieces[pieceAt(text, next)]; shared != 0 {
				end = next + pieceLength
				strongest = max(strongest, shared)
			}
		}
		whole := wholeWords(text, source.Range{Start: start, End: end})
		shared, around := text[start:end], text[whole.Start:whole.End]
		if c.tells(shared, around, strongest) || shared == around && standsAlone(text, whole) && !c.isOpen(shared) {
			found = append(found, whole)
		}
		start = end - 1
	}
	return found
}

// tells reports whether a shared stretch gives a secret away. Around is that stretch with the rest of its outer words.
func (c *Collector) tells(shared, around string, strongest strength) bool {
	hasDigits := func(word string) bool { return isUnusual(word) && strings.ContainsAny(word, "0123456789") }
	switch {
	case hasWord(shared, isRandom), strongest == credential && (hasWord(shared, hasDigits) || hasSymbols(shared)):
		return true
	case len(shared) >= phraseLength, hasWord(shared, hasDigits), hasSymbols(shared), shared == around && hasWord(shared, isUnusual):
		return !c.isOpen(around)
	case strongest == credential && hasWord(shared, func(word string) bool { return len(word) >= pieceLength }):
		return !c.isOpen(around) && !c.isOpen(shared)
	}
	return false
}

func wholeWords(text string, r source.Range) source.Range {
	for r.Start > 0 && isWordByte(text[r.Start-1]) && isWordByte(text[r.Start]) {
		r.Start--
	}
	for r.End < len(text) && isWordByte(text[r.End-1]) && isWordByte(text[r.End]) && !strings.HasPrefix(text[r.End:], "…") {
		r.End++
	}
	return r
}

// standsAlone reports whether a range is a value and no word of a sentence: it is in quotes, is all of the text, or is
// the name in Kind/namespace/name.
func standsAlone(text string, r source.Range) bool {
	const quotes = "\"'`"
	endsWith := func(marks string) bool { return r.End == len(text) || strings.IndexByte(marks, text[r.End]) >= 0 }
	switch {
	case r.Start == 0:
		return r.End == len(text)
	case text[r.Start-1] == '/' || text[r.Start-1] == '=':
		return endsWith(quotes + " ,:/}")
	}
	return strings.IndexByte(quotes, text[r.Start-1]) >= 0 && r.End < len(text) && endsWith(quotes+`\`)
}

// findShort finds the secrets that are too short to be told by their pieces. They count only as whole words.
func (c *Collector) findShort(text string) (found []source.Range) {
	isBoundary := func(i int) bool {
		return i == 0 || i == len(text) || !isWordByte(text[i-1]) || !isWordByte(text[i])
	}
	for start := range len(text) {
		if !isBoundary(start) {
			continue
		}
		for end := start + 1; end <= min(len(text), start+phraseLength); end++ {
			if !isBoundary(end) {
				continue
			}
			at := source.Range{Start: start, End: end}
			if known := c.short[text[start:end]]; known != 0 && c.tellsShort(text[start:end], known, standsAlone(text, at)) {
				found = append(found, at)
			}
		}
	}
	return found
}

// tellsShort asks the more of a word, the likelier it is to be in a message for reasons of its own.
func (c *Collector) tellsShort(text string, known strength, alone bool) bool {
	var shortest int
	switch {
	case c.tells(text, text, known):
		return true
	case alone:
	case known == credential && !isPlainWord(text):
		shortest = 4
	case known == credential, !isPlainWord(text):
		shortest = 6
	default:
		shortest = 10
	}
	return len(text) >= shortest && !c.isOpen(text)
}

// isPlainWord holds for one word of letters, which a message may have for reasons of its own.
func isPlainWord(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return r >= utf8.RuneSelf || !isLower(byte(r)|0x20)
	})
}

// isOpen reports whether each word of the text is common, or is stated by the input where it is no secret. The user
// name in a Secret is often the application's name too, and must not hide that.
func (c *Collector) isOpen(text string) bool {
	return !hasWord(strings.ToLower(text), func(word string) bool { return !isCommon(word) && !c.openWords()[word] })
}
