package policy

import (
	"context"
	"path/filepath"
	"strconv"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"

	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// store is `data` for one input. What it tells of the input is built only if a policy reads it.
type store struct {
	// Store is nil: evaluation calls nothing but Read.
	storage.Store
	engine *Engine
	pass   *rule.Pass
	input  input
	root   ast.Object
}

// The keys of `data` that klint fills.
const (
	klintData    = "klint"
	conftestData = "conftest"
)

// Read implements storage.Store.
func (s *store) Read(_ context.Context, _ storage.Transaction, path storage.Path) (any, error) {
	found := ast.NewTerm(s.engine.data)
	if len(path) == 0 || path[0] == klintData || path[0] == conftestData {
		found = ast.NewTerm(s.withInput())
	}
	for _, step := range path {
		key := ast.StringTerm(step)
		if index, err := strconv.Atoi(step); err == nil && ast.ValueName(found.Value) == "array" {
			key = ast.IntNumberTerm(index)
		}
		if found = found.Get(key); found == nil {
			return nil, &storage.Error{Code: storage.NotFoundErr}
		}
	}
	return found.Value, nil
}

func (s *store) withInput() ast.Object {
	if s.root != nil {
		return s.root
	}
	file, owner := s.input.origin()
	var format, unit string
	if s.pass.Unit != nil {
		format, unit = string(s.pass.Unit.Format), s.pass.Unit.Name
	}
	var references []*ast.Term
	if owner != nil {
		for _, reference := range s.pass.Graph.ReferencesOf(owner) {
			references = append(references, ast.ObjectTerm(
				textItem("path", owner.Root.PathTo(reference.At).Exact),
				textItem("kind", reference.Kind),
				textItem("namespace", reference.Namespace),
				textItem("name", shownName(reference.Name, reference.At)),
				textItem("status", string(reference.Status)),
			))
		}
	}
	absolute := filepath.Join(s.engine.settings.Base, filepath.FromSlash(file))
	s.root = ast.NewObject(
		item(klintData, ast.ObjectTerm(
			item("source", ast.ObjectTerm(textItem("format", format), textItem("file", file), textItem("unit", unit))),
			item("references", ast.ArrayTerm(references...)),
		)),
		item(
			conftestData,
			ast.ObjectTerm(item("file", ast.ObjectTerm(textItem("name", filepath.Base(absolute)), textItem("dir", filepath.Dir(absolute))))),
		),
	)
	s.engine.data.Foreach(func(key, content *ast.Term) {
		if s.root.Get(key) == nil {
			s.root.Insert(key, content)
		}
	})
	return s.root
}

func shownName(name string, written *value.Node) string {
	switch {
	case written.IsUnknown():
		return value.UnknownText
	case written.IsSecret() && name != "":
		return source.Mask
	}
	return name
}
