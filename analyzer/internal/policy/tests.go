package policy

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/tester"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// Test is the outcome of one Rego test.
type Test struct {
	Name, File               string
	Line                     int
	Failed, Skipped, Endless bool
	// Err is why a failed test could not be evaluated, if that is how it failed.
	Err error
	// Output is what the test printed.
	Output string
}

// RunTests runs the test_ rules of the Rego files at or below the paths, in the order of their files.
func RunTests(ctx context.Context, files tree.Overlay, paths, dataPaths []string) ([]Test, error) {
	sources, err := readSources(files, paths)
	if err != nil {
		return nil, err
	}
	modules, err := parseModules(sources)
	if err != nil {
		return nil, err
	}
	data, err := readData(files, dataPaths)
	if err != nil {
		return nil, err
	}
	outcomes, err := tester.NewRunner().SetCompiler(newCompiler().WithEnablePrintStatements(true)).SetModules(modules).
		SetStore(inmem.NewFromASTObject(data)).
		AddCustomBuiltins(testFunctions()).CapturePrintOutput(true).SetTimeout(timeLimit).RunTests(ctx, nil)
	if err != nil {
		return nil, describe(err)
	}
	var tests []Test
	for outcome := range outcomes {
		test := Test{
			Name: strings.TrimPrefix(outcome.Package, "data.") + "." + outcome.Name, File: outcome.Location.File, Line: outcome.Location.Row,
			Failed: outcome.Fail || outcome.Error != nil, Skipped: outcome.Skip, Output: string(outcome.Output),
		}
		if test.Endless = topdown.IsCancel(outcome.Error); test.Endless {
			test.Err = faultAt(outcome.Location, "the test does not end: it ran for more than %s", timeLimit)
		} else if outcome.Error != nil {
			test.Err = describe(outcome.Error)
		}
		tests = append(tests, test)
	}
	slices.SortFunc(tests, func(a, b Test) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return tests, ctx.Err()
}

func testFunctions() (offered []*tester.Builtin) {
	for _, f := range conftestFunctions(readForTest) {
		call := func(caller rego.BuiltinContext, arguments []*ast.Term) (*ast.Term, error) {
			answer, err := f.call(filepath.Dir(caller.Location.File), arguments)
			if err != nil {
				return nil, rego.NewHaltError(err)
			}
			return answer, nil
		}
		offered = append(
			offered,
			&tester.Builtin{Decl: f.declaration, Func: rego.FunctionDyn(&rego.Function{Name: f.declaration.Name, Decl: f.declaration.Decl}, call)},
		)
	}
	return offered
}
