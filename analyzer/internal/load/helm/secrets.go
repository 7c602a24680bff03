package helm

import (
	"path"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// collectSecrets tells of all the values that a template may copy, and of the templates' own text.
func (r *release) collectSecrets(secrets *secret.Collector) {
	secrets.Text(strings.Join([]string{r.name(), r.namespace()}, "\n"))
	for _, root := range r.overrides() {
		secrets.Values(root)
	}
	for inside, name := range r.chart.files {
		switch base := path.Base(inside); {
		case base == "values.yaml" || base == FileName:
			secrets.Values(r.root(name))
		case strings.Contains("/"+inside, "/templates/"):
			text, _ := r.Text(name)
			secrets.Text(source.Decode(text))
		}
	}
}
