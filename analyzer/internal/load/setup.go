package load

import (
	"path"
	"slices"
	"strings"
)

// SetupFileWith returns a file that sets a cluster up and holds the word outside a comment, or nothing.
func (in *Input) SetupFileWith(word string) string {
	return in.catalog.mentions.Get(word, func() string {
		for _, name := range in.catalog.Files {
			if !isManifestName(name) && !slices.Contains([]string{".sh", ".tf", ".j2", ".nix", ".service"}, path.Ext(name)) {
				continue
			}
			for line := range strings.Lines(in.Text(name)) {
				if code, _, _ := strings.Cut(line, "#"); strings.Contains(code, word) {
					return name
				}
			}
		}
		return ""
	})
}
