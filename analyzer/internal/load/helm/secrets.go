package helm

import (
	"path"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// collectSecrets tells of all the values that a template may copy, and of the templates' own text.
func (r *release) collectSecrets(secrets *secret.Collector) {
	secrets.Text(secret.NewText(r.name() + "\n" + r.namespace()))
	for _, root := range r.overrides() {
		secrets.Values(root)
	}
	for inside, name := range r.chart.files {
		switch base := path.Base(inside); {
		case base == "values.yaml" || base == FileName:
			secrets.Values(r.root(name))
		case strings.Contains("/"+inside, "/templates/"):
			secrets.Text(r.searched(name))
		}
	}
}

func (r *Reader) searched(name string) *secret.Text {
	return r.searchedFiles.Get(name, func() *secret.Text {
		text, _ := r.Text(name)
		return secret.NewText(source.Decode(text))
	})
}
