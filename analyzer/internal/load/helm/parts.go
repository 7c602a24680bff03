package helm

import (
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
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
	readers := c.fileReaders()
	return readers.readsAny && !IsExtraValuesFile(inside) || readers.names(top) || readers.names(path.Base(inside))
}

// fileReaders is the text in which a chart's templates may name the files that they read.
type fileReaders struct {
	text     string
	readsAny bool
	named    build.Memo[bool]
}

func (f *fileReaders) names(word string) bool {
	return f.text != "" && f.named.Get(word, func() bool { return strings.Contains(f.text, word) })
}

// anyFolder is a use of .Files that names no folder.
var anyFolder = lazy.Regexp(`\.Files\.Glob +"\*|range [^}]*\.Files *-?\}\}`)

// findFileReaders joins the defaults and the templates of a chart that uses .Files. Any other has no such text.
func (r *Reader) findFileReaders(c *chart) *fileReaders {
	var texts []string
	readers := &fileReaders{}
	readsFiles := false
	for inside, name := range c.files {
		if topOf(inside) != "templates" && inside != "values.yaml" {
			continue
		}
		text, _ := r.Text(name)
		texts = append(texts, text)
		if strings.Contains(text, ".Files") {
			readsFiles = true
			readers.readsAny = readers.readsAny || anyFolder().MatchString(text)
		}
	}
	if readsFiles {
		readers.text = strings.Join(texts, "\n")
	}
	return readers
}

func topOf(inside string) string {
	top, _, _ := strings.Cut(inside, "/")
	return top
}
