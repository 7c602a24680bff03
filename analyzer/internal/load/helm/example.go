package helm

import (
	"cmp"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// exampleStart is the first line of YAML that is commented out, as opposed to prose.
var exampleStart = lazy.Regexp(`^\s*(- +\S|[a-z][\w./-]*:( +\S+)?\s*$)`)

// commentedExample reads the comment below an empty default as YAML. The lines follow that of the key,
// which is indented by so many spaces.
func commentedExample(lines []string, key string, indent int) *value.Node {
	var text strings.Builder
	depth := -1
	for _, line := range lines {
		before, content, isComment := strings.Cut(line, "#")
		if !isComment || strings.TrimSpace(before) != "" {
			break
		}
		line = before + strings.TrimPrefix(content, " ")
		own := len(line) - len(strings.TrimLeft(line, " "))
		if depth < 0 {
			// A map at the key's own depth is another key that is commented out.
			isBelow := own > indent || strings.HasPrefix(line[own:], "- ") || strings.TrimSpace(line) == key+":"
			if !isBelow || !exampleStart().MatchString(line) {
				return nil
			}
			depth = own
		}
		if own < depth || own == depth && !exampleStart().MatchString(line) {
			break
		}
		text.WriteString(line[depth:] + "\n")
	}
	documents := parse.Documents("", text.String())
	if len(documents) == 0 {
		return nil
	}
	return cmp.Or(documents[0].Root.Get(key), documents[0].Root)
}
