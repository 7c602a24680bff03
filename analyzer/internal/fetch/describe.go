package fetch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/remote"
)

// List returns a line for each source, with the address that a fetch would ask and the version.
func List(wanted remote.Wanted) []string {
	var lines []string
	for _, source := range slices.Concat(wanted.Sources, wanted.Schemas) {
		source.URL = wanted.Mirrors.Apply(source.URL)
		lines = append(lines, describe(source))
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func describe(source remote.Source) string {
	return strings.TrimSpace(withoutLogins(source.URL) + " " + source.Version)
}

func (f *fetcher) failure(source remote.Source, cause error) error {
	text := withoutLogins(strings.Join(strings.Fields(cause.Error()), " "))
	if _, isKept := f.store.Lookup(source); isKept {
		text += "; the earlier copy is kept"
	}
	return fmt.Errorf("cannot fetch %s: %s", describe(source), text)
}

var (
	userPart  = lazy.Regexp(`(://)[^\s/]*@`)
	queryPart = lazy.Regexp(`(://[^\s?"']*)\?[^\s"']*[^\s"':]`)
)

// withoutLogins masks the user and the query of each URL in a text. Either may hold a token, as in a signed redirect.
func withoutLogins(text string) string {
	text = userPart().ReplaceAllString(text, "${1}***@")
	return queryPart().ReplaceAllString(text, "${1}?***")
}
