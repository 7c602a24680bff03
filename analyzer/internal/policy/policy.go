package policy

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

// policy is the Rego behind one rule id.
type policy struct {
	rule.Rule
	subject string
	// kinds is empty if it takes all.
	kinds   []string
	only    narrowing
	builtIn bool
	// seesRemoved is true for a policy that asks what a plan does with a resource.
	seesRemoved bool
	// program is made on first use.
	program func() (*program, error)
}

func (p *policy) takes(kind string) bool { return len(p.kinds) == 0 || slices.Contains(p.kinds, kind) }

// decision is a Rego rule that gives results, named as conftest names them.
type decision struct {
	name, suffix string
	severity     finding.Severity
	at           *ast.Location
}

var decisionName = lazy.Regexp(`^(deny|violation|warn)((?:_[a-zA-Z0-9]+)*)$`)

func decisionOf(definition *ast.Rule) (decision, bool) {
	name := nameOf(definition)
	parts := decisionName().FindStringSubmatch(name)
	if parts == nil || len(definition.Head.Args) > 0 {
		return decision{}, false
	}
	found := decision{name, strings.TrimPrefix(parts[2], "_"), finding.Error, definition.Location}
	if parts[1] == "warn" {
		found.severity = finding.Warning
	}
	return found, true
}

func nameOf(definition *ast.Rule) string { return definition.Head.Ref()[0].String() }

// decisionsIn lists each decision once, however many definitions it has.
func decisionsIn(definitions []*ast.Rule) []decision {
	var decisions []decision
	for _, definition := range definitions {
		if found, ok := decisionOf(definition); ok && !slices.ContainsFunc(decisions, func(d decision) bool { return d.name == found.name }) {
			decisions = append(decisions, found)
		}
	}
	return decisions
}

// program asks a package for all its decisions in one query.
type program struct {
	compiler      *ast.Compiler
	queryCompiler ast.QueryCompiler
	query         ast.Body
	decisions     []decision
	// memo is nil where each input is evaluated.
	memo *memo
}

const excusedVariable = "excused"

func answerVariable(decision int) string { return "answer" + strconv.Itoa(decision) }

func newProgram(compiler *ast.Compiler, pkg ast.Ref, decisions []decision) (*program, error) {
	// Comprehensions keep one undefined decision from making the whole query undefined.
	var text strings.Builder
	for i, d := range decisions {
		fmt.Fprintf(&text, "%s = [x | x = %s.%s]\n", answerVariable(i), pkg, d.name)
	}
	if len(compiler.GetRules(pkg.Append(ast.StringTerm("exception")))) > 0 {
		fmt.Fprintf(&text, "%s = {x | x = %s.exception[_][_]}", excusedVariable, pkg)
	}
	query, err := ast.ParseBody(text.String())
	p := &program{compiler: compiler, queryCompiler: compiler.QueryCompiler(), decisions: decisions}
	if err == nil {
		p.query, err = p.queryCompiler.Compile(query)
	}
	if err != nil {
		return nil, faultAt(decisions[0].at, "cannot ask package %s for its results: %v", pkg, err)
	}
	return p, nil
}

func (p *policy) evaluate(ctx context.Context, input *ast.Term, data *store) ([]result, error) {
	program, err := p.program()
	if err != nil {
		return nil, err
	}
	if program.memo == nil {
		return p.ask(ctx, program, input, data)
	}
	return program.memo.get(input, func() ([]result, error) { return p.ask(ctx, program, input, data) })
}

func (p *policy) ask(ctx context.Context, program *program, input *ast.Term, data *store) (_ []result, err error) {
	var answers topdown.QueryResult
	run := func(cancel topdown.Cancel, tracer topdown.QueryTracer) error {
		query := topdown.NewQuery(program.query).WithCompiler(program.compiler).WithQueryCompiler(program.queryCompiler).
			WithStore(data).WithInput(input).WithMetrics(metrics.NoOp()).WithBuiltins(checkFunctions()).WithCancel(cancel)
		if tracer != nil {
			query = query.WithQueryTracer(tracer)
		}
		return query.Iter(ctx, func(found topdown.QueryResult) error {
			answers = found
			return nil
		})
	}
	if p.builtIn {
		err = run(nil, nil)
	} else {
		err = guard(ctx, patience(input), program.decisions[0].at, run)
	}
	if err != nil {
		return nil, describe(err)
	}
	return p.results(program.decisions, answers)
}
