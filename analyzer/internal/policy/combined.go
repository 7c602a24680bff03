package policy

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// combinedName is conftest's name for the input of --combine.
const combinedName = "Combined"

// Document is an object, with its file as the user knows it.
type Document struct {
	Path   string
	Object *object.Object
}

func (e *Engine) combines(p *policy) bool {
	return e.settings.Combine && !p.builtIn && p.subject == objectSubject
}

// CheckCombined gives all documents at once to the policies that --combine keeps from Check.
func (e *Engine) CheckCombined(ctx context.Context, documents []Document, enabled func(id string) bool) ([]finding.Finding, error) {
	var findings []finding.Finding
	for _, p := range e.policies {
		taken := slices.DeleteFunc(slices.Clone(documents), func(document Document) bool { return !p.takes(document.Object.Kind) })
		if !e.combines(p) || !enabled(p.ID) || len(taken) == 0 {
			continue
		}
		slices.SortStableFunc(taken, func(a, b Document) int { return cmp.Compare(a.Path, b.Path) })
		findings = append(findings, e.judge(ctx, rule.Pass{}, []*policy{p}, []input{combinedInput(taken)})...)
	}
	return findings, cmp.Or(e.err(), ctx.Err())
}

// combinedInput is an array with an element for each document. It is never empty.
type combinedInput []Document

func (in combinedInput) kind() string { return in[0].Object.Kind }

func (in combinedInput) origin() (string, *object.Object) { return combinedName, nil }

func (in combinedInput) term() *ast.Term {
	elements := make([]*ast.Term, len(in))
	for i, document := range in {
		elements[i] = combinedElement(document.Path, objectTerm(document.Object.Root))
	}
	return ast.ArrayTerm(elements...)
}

func combinedElement(path string, contents *ast.Term) *ast.Term {
	return ast.ObjectTerm(textItem("path", path), item("contents", contents))
}

// locate takes a path such as [2].contents.spec. A result that names no place stands at the start of the first file.
func (in combinedInput) locate(r result) (finding.Finding, bool) {
	index, rest, _ := strings.Cut(strings.TrimPrefix(r.path, "["), "]")
	if i, err := strconv.Atoi(index); err == nil && i >= 0 && i < len(in) {
		r.path, _ = below(strings.TrimPrefix(rest, "."), "contents")
		return objectInput{in[i].Object}.locate(r)
	}
	named := slices.IndexFunc(in, func(document Document) bool { return r.file != "" && isFile(document.Path, r.file) })
	found := finding.Finding{
		Rule: r.policy.ID, Severity: r.severity, Message: r.message, Help: r.help, Object: combinedName, Target: r.message,
		At: source.Start(in[max(named, 0)].Object.Span().File()),
	}
	if named >= 0 {
		found.At.Line = max(r.line, 1)
	}
	return found, true
}
