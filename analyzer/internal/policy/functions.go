package policy

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// function is one of conftest's own built-in functions. It is given the folder of the file that calls it.
type function struct {
	declaration *ast.Builtin
	call        func(folder string, arguments []*ast.Term) (*ast.Term, error)
}

// checkFunctions are conftest's functions as `klint check` offers them, where a policy reads no file.
var checkFunctions = sync.OnceValue(func() map[string]*topdown.Builtin {
	refuse := func(_, _ string) (string, error) {
		return "", errors.New("a policy reads files only under `klint test`")
	}
	offered := map[string]*topdown.Builtin{}
	for _, f := range conftestFunctions(refuse) {
		call := func(caller topdown.BuiltinContext, arguments []*ast.Term, yield func(*ast.Term) error) error {
			answer, err := f.call(filepath.Dir(caller.Location.File), arguments)
			if err != nil {
				return topdown.Halt{
					Err: &topdown.Error{Code: topdown.BuiltinErr, Message: f.declaration.Name + ": " + err.Error(), Location: caller.Location},
				}
			}
			if answer == nil {
				return nil
			}
			return yield(answer)
		}
		offered[f.declaration.Name] = &topdown.Builtin{Decl: f.declaration, Func: call}
	}
	return offered
})

// readForTest lets a test read the files of the repository that it is run in, or that holds it.
func readForTest(folder, file string) (string, error) {
	target, err := realPath(file)
	if err != nil {
		return "", fmt.Errorf("cannot read %q: %w", file, discover.Cause(err))
	}
	for _, allowed := range []string{folder, "."} {
		if allowed, err = realPath(allowed); err != nil {
			return "", err
		}
		relative, err := filepath.Rel(discover.RootOf(allowed), target)
		if err == nil && filepath.IsLocal(relative) && !tree.IsGitData(filepath.ToSlash(relative)) {
			return tree.Overlay{}.Text(target)
		}
	}
	return "", fmt.Errorf("cannot read %q: %w", file, tree.ErrOutside)
}

func realPath(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func conftestFunctions(read func(folder, file string) (string, error)) (functions []function) {
	define := func(name string, arguments []types.Type, call func(string, []*ast.Term) (*ast.Term, error)) {
		functions = append(functions, function{&ast.Builtin{Name: name, Decl: types.NewFunction(arguments, types.A)}, call})
	}
	parseFile := func(folder string, name *ast.Term) (file string, documents []*ast.Term, err error) {
		file, _ = text(name)
		file = filepath.Join(folder, file)
		content, err := read(folder, file)
		if err == nil {
			documents, err = parseTerms(file, content)
		}
		return filepath.ToSlash(file), documents, err
	}
	define("parse_config", types.Args(types.S, types.S), func(_ string, arguments []*ast.Term) (*ast.Term, error) {
		if format, _ := text(arguments[0]); format != "yaml" && format != "json" {
			return nil, fmt.Errorf("klint parses only yaml and json, not %q", format)
		}
		content, _ := text(arguments[1])
		// As with Rego's own functions, text that does not parse leaves the call undefined.
		documents, _ := parseTerms("", content)
		return oneOrAll(documents), nil
	})
	define("parse_config_file", types.Args(types.S), func(folder string, arguments []*ast.Term) (*ast.Term, error) {
		_, documents, err := parseFile(folder, arguments[0])
		return oneOrAll(documents), err
	})
	define(
		"parse_combined_config_files",
		types.Args(types.NewArray(nil, types.S)),
		func(folder string, arguments []*ast.Term) (*ast.Term, error) {
			var elements []*ast.Term
			for _, name := range ast.NewSet(members(arguments[0])...).Slice() {
				file, documents, err := parseFile(folder, name)
				if err != nil {
					return nil, err
				}
				for _, document := range documents {
					elements = append(elements, combinedElement(file, document))
				}
			}
			return ast.ArrayTerm(elements...), nil
		},
	)
	return functions
}

func parseTerms(file, content string) ([]*ast.Term, error) {
	documents, err := parseDocuments(file, content)
	terms := make([]*ast.Term, len(documents))
	for i, document := range documents {
		terms[i] = literalTerm(document)
	}
	return terms, err
}

func oneOrAll(documents []*ast.Term) *ast.Term {
	switch len(documents) {
	case 0:
		return nil
	case 1:
		return documents[0]
	}
	return ast.ArrayTerm(documents...)
}
