package graph

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

type unreadIn struct {
	unit *object.Unit
	text *object.Unread
}

// unreadTexts finds words in the text that could not be read.
type unreadTexts struct {
	all      []unreadIn
	searched lazy.Map[string, []unreadIn]
	searches atomic.Int32
	index    func() map[string][]unreadIn
}

func newUnreadTexts(units []*object.Unit) *unreadTexts {
	u := &unreadTexts{}
	for _, unit := range units {
		for i := range unit.Unread {
			u.all = append(u.all, unreadIn{unit, &unit.Unread[i]})
		}
	}
	u.index = sync.OnceValue(u.indexWords)
	return u
}

func isWordBreak(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' && r != '.'
}

// holding searches for a word, until so many were sought that an index costs less.
func (u *unreadTexts) holding(word string) []unreadIn {
	const mostSearches = 200
	if len(u.all) == 0 {
		return nil
	}
	return u.searched.Get(word, func() []unreadIn {
		if u.searches.Add(1) > mostSearches {
			return u.index()[word]
		}
		return slices.DeleteFunc(slices.Clone(u.all), func(unread unreadIn) bool { return !hasWord(unread.text.Text, word) })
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

func (u *unreadTexts) indexWords() map[string][]unreadIn {
	words := map[string][]unreadIn{}
	for _, unread := range u.all {
		for word := range strings.FieldsFuncSeq(unread.text.Text, isWordBreak) {
			if holders := words[word]; len(holders) == 0 || holders[len(holders)-1] != unread {
				words[word] = append(holders, unread)
			}
		}
	}
	return words
}

// unreadNaming returns text that could not be read and holds the target's name or label values as whole words.
// One broken file must not mute the findings that have nothing to do with it.
func (s *Scope) unreadNaming(ref *Reference) *object.Maker {
	words := ref.words()
	if len(words) == 0 {
		return nil
	}
	for _, unread := range s.graph.unread.holding(words[0]) {
		lacksWord := slices.ContainsFunc(words[1:], func(word string) bool { return !slices.Contains(s.graph.unread.holding(word), unread) })
		if !lacksWord && (unread.unit == s.unit || !s.isVariant(unread.unit)) {
			return &object.Maker{What: "a file that could not be read", At: source.Start(unread.text.File)}
		}
	}
	return nil
}
