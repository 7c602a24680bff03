package graph

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// placedText is text that could not be read, with its unit.
type placedText struct {
	unit *object.Unit
	text *object.Unread
}

// unreadTexts finds words in the text that could not be read.
type unreadTexts struct {
	all      []placedText
	searched lazy.Map[string, []placedText]
	searches atomic.Int32
	index    func() map[string][]placedText
}

func newUnreadTexts(units []*object.Unit) *unreadTexts {
	u := &unreadTexts{}
	for _, unit := range units {
		for i := range unit.Unread {
			u.all = append(u.all, placedText{unit, &unit.Unread[i]})
		}
	}
	u.index = sync.OnceValue(u.indexWords)
	return u
}

func isWordBreak(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' && r != '.'
}

// holding lists the texts that have the word. It searches them, until so many words were sought that an index pays.
func (u *unreadTexts) holding(word string) []placedText {
	const mostSearches = 200
	if len(u.all) == 0 {
		return nil
	}
	return u.searched.Get(word, func() []placedText {
		if u.searches.Add(1) > mostSearches {
			return u.index()[word]
		}
		lacksWord := func(unread placedText) bool { return !hasWord(unread.text.Text, word) }
		return slices.DeleteFunc(slices.Clone(u.all), lacksWord)
	})
}

func hasWord(text, word string) bool {
	if word == "" || strings.ContainsFunc(word, isWordBreak) {
		return false
	}
	for start := 0; ; start += len(word) {
		offset := strings.Index(text[start:], word)
		if offset < 0 {
			return false
		}
		start += offset
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[start+len(word):])
		if isWordBreak(before) && isWordBreak(after) {
			return true
		}
	}
}

func (u *unreadTexts) indexWords() map[string][]placedText {
	words := map[string][]placedText{}
	for _, unread := range u.all {
		for word := range strings.FieldsFuncSeq(unread.text.Text, isWordBreak) {
			if holders := words[word]; len(holders) == 0 || holders[len(holders)-1] != unread {
				words[word] = append(holders, unread)
			}
		}
	}
	return words
}

var (
	kindLine        = lazy.Regexp(`(?m)^kind:`)
	literalKindLine = lazy.Regexp(`(?m)^kind: +["']?[A-Z][A-Za-z0-9]*["']?\s*$`)
)

// mayDefine is false for a text that spells out its kinds and never mentions this custom one. An application's Secret,
// source and release often share one name. A built-in kind may be made from any other, as a Secret is.
func mayDefine(text string, kind kinds.GroupKind) bool {
	if kind.BuiltIn() || hasWord(text, kind.Kind) {
		return true
	}
	stated := len(kindLine().FindAllStringIndex(text, -1))
	return stated == 0 || stated > len(literalKindLine().FindAllStringIndex(text, -1))
}

// unreadNaming returns text that could not be read and holds the target's name or label values as whole words.
// One broken file must not mute the findings that have nothing to do with it.
func (s *Scope) unreadNaming(ref *Reference) *object.PossibleCreator {
	words := ref.words()
	if len(words) == 0 {
		return nil
	}
	for _, unread := range s.others.unreadWith(words[0]) {
		lacksWord := slices.ContainsFunc(words[1:], func(word string) bool {
			return !slices.Contains(s.others.unreadWith(word), unread)
		})
		if !lacksWord && mayDefine(unread.text.Text, ref.GroupKind) && (unread.unit == s.unit || !s.isVariant(unread.unit)) {
			return &object.PossibleCreator{What: unread.text.File + ", which could not be read,", At: source.Start(unread.text.File)}
		}
	}
	return nil
}
