package graph

import (
	"slices"
	"strings"
	"unicode"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

type unreadIn struct {
	unit *object.Unit
	text *object.Unread
}

func isWordBreak(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' && r != '.'
}

func (g *Graph) indexUnread() map[string][]unreadIn {
	words := map[string][]unreadIn{}
	for _, unit := range g.units {
		for i := range unit.Unread {
			unread := unreadIn{unit, &unit.Unread[i]}
			for word := range strings.FieldsFuncSeq(unread.text.Text, isWordBreak) {
				if holders := words[word]; len(holders) == 0 || holders[len(holders)-1] != unread {
					words[word] = append(holders, unread)
				}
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
	holders := s.graph.unreadWords()
	for _, unread := range holders[words[0]] {
		lacksWord := slices.ContainsFunc(words[1:], func(word string) bool { return !slices.Contains(holders[word], unread) })
		if !lacksWord && (unread.unit == s.unit || !s.isVariant(unread.unit)) {
			return &object.Maker{What: "a file that could not be read", At: source.Start(unread.text.File)}
		}
	}
	return nil
}
