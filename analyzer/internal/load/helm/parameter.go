package helm

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Parameter is one value that a deployer sets as --set does.
type Parameter struct {
	Name     string
	Value    *value.Node
	AsString bool
}

// assignment escapes commas as Argo CD does: everywhere but in a list.
func (p Parameter) assignment() render.Parameter {
	content := p.Value.Text()
	if !strings.HasPrefix(content, "{") {
		content = strings.ReplaceAll(strings.ReplaceAll(content, `\,`, ","), ",", `\,`)
	}
	return render.Parameter{Assignment: p.Name + "=" + content, AsString: p.AsString}
}

var parameterStep = lazy.Regexp(`(?:\\.|[^.\[\]\\])+`)

// asValues puts the value at its path, so that its line is found as that of a values file is. An index becomes a key.
func (p Parameter) asValues() *value.Node {
	if p.Value == nil {
		return nil
	}
	nested := *p.Value
	for _, step := range slices.Backward(parameterStep().FindAllString(p.Name, -1)) {
		field := value.Field(strings.ReplaceAll(step, `\`, ""), source.Span{}, nested)
		nested = value.NewMap([]value.Node{field}, p.Value.ValueSpan())
	}
	return &nested
}
