package helm

import (
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
)

// helmsOwn are the entries of a chart's folder that mean something to Helm.
var helmsOwn = []string{
	FileName, "Chart.lock", "values.yaml", "values.schema.json", "requirements.yaml", "requirements.lock",
	"templates", "crds", "charts",
}

// testInputs are the folders of chart-testing and helm-unittest.
var testInputs = []string{"ci", "tests", "unittests"}

// Owns reports whether a file below a chart's folder is there for Helm. Any other, such as a manifest
// in k8s/, only happens to lie there. Inside is its path from that folder.
func (r *Reader) Owns(dir, inside string) bool {
	return r.Reads(dir, inside) || IsExtraValuesFile(inside) || slices.Contains(testInputs, topOf(inside))
}

// Reads reports whether a render of the chart may read a file.
func (r *Reader) Reads(dir, inside string) bool {
	return slices.Contains(helmsOwn, topOf(inside)) || r.isPart(r.chart(dir), inside)
}

func (r *Reader) isPart(c *chart, inside string) bool {
	top := topOf(inside)
	switch {
	case strings.EqualFold(path.Ext(inside), ".md"), c.files[inside] == "":
		return false
	case slices.Contains(helmsOwn, top):
		return true
	}
	text := c.fileReaders()
	return strings.Contains(text, top) || strings.Contains(text, path.Base(inside)) ||
		anyFolder().MatchString(text) && !IsExtraValuesFile(inside)
}

// anyFolder is a use of .Files that names no folder.
var anyFolder = lazy.Regexp(`\.Files\.Glob +"\*|range [^}]*\.Files *-?\}\}`)

// textThatNamesFiles joins the templates and the defaults of a chart whose templates read files. For any other it is empty.
func (r *Reader) textThatNamesFiles(c *chart) string {
	var texts []string
	readsFiles := false
	for inside, name := range c.files {
		if topOf(inside) == "templates" || inside == "values.yaml" {
			text, _ := r.Text(name)
			texts = append(texts, text)
			readsFiles = readsFiles || strings.Contains(text, ".Files")
		}
	}
	if !readsFiles {
		return ""
	}
	return strings.Join(texts, "\n")
}

func topOf(inside string) string {
	top, _, _ := strings.Cut(inside, "/")
	return top
}
