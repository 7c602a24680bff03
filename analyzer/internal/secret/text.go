package secret

import (
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// Text is input that is not parsed, such as a template. It is searched once, however many units are built from it.
type Text struct {
	credentials func() []credentialText
	openWords   func() map[string]bool
}

type credentialText struct {
	text  string
	known strength
}

// NewText searches nothing yet.
func NewText(text string) *Text {
	return &Text{
		credentials: sync.OnceValue(func() []credentialText { return credentialsWithin(text) }),
		openWords: sync.OnceValue(func() map[string]bool {
			open := map[string]bool{}
			addOpenWords(open, text)
			return open
		}),
	}
}

// credentialsWithin finds those within a value that is no secret as a whole, such as a script or an address.
func credentialsWithin(text string) (found []credentialText) {
	if !mayHoldCredential(text) {
		return nil
	}
	for _, l := range NewFile(text).lines {
		known := credential
		if l.section == secretData {
			known = strengthOf(l.name)
		}
		for _, at := range l.secrets() {
			found = append(found, credentialText{l.text[at.Start:at.End], known})
		}
	}
	return found
}

// addOpenWords adds the words that stand outside the text's secrets.
func addOpenWords(open map[string]bool, text string) {
	if isName(text) {
		addWords(open, text)
		return
	}
	for _, l := range NewFile(text).lines {
		addWords(open, source.MaskRanges(l.text, source.MergeRanges(l.secrets())))
	}
}
