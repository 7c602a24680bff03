package policy

import (
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// result is one thing that a policy said of one input.
type result struct {
	policy              *policy
	severity            finding.Severity
	message, help, path string
	// missing is as in a finding. Only built-in policies can say it.
	missing bool
	// file and line are conftest's _loc.
	file string
	line int
}

func (p *policy) results(decisions []decision, answers topdown.QueryResult) ([]result, error) {
	var results []result
	excused := answers[excusedVariable]
	for i, d := range decisions {
		if excused != nil && excused.Get(ast.StringTerm(d.suffix)) != nil {
			continue
		}
		for _, answer := range members(answers[ast.Var(answerVariable(i))]) {
			if d.suffix != "" && ast.IsScalar(answer.Value) {
				continue // A helper with a decision's name, such as warn_only or deny_reason, which conftest passes over.
			}
			for _, said := range members(answer) {
				r := result{policy: p, severity: d.severity}
				if !r.read(said) {
					return nil, faultAt(
						d.at,
						"%s must give a set of messages, or of objects whose msg is a string, and gave a value of type %s",
						d.name,
						ast.ValueName(said.Value),
					)
				}
				results = append(results, r)
			}
		}
	}
	return results, nil
}

// members lists what a decision holds, in whichever collection its author chose.
func members(term *ast.Term) (all []*ast.Term) {
	if term == nil {
		return nil
	}
	switch collection := term.Value.(type) {
	case ast.Set:
		return collection.Slice()
	case *ast.Array:
		collection.Foreach(func(item *ast.Term) { all = append(all, item) })
		return all
	case ast.Object:
		if field(term, "msg") == nil {
			// `deny[msg] if` makes an object with the messages as its keys.
			return collection.Keys()
		}
	case ast.Boolean:
		if !collection {
			return nil
		}
	}
	return []*ast.Term{term}
}

// read ignores a severity, help or path that it cannot use: conftest leaves those keys to the policy's author.
func (r *result) read(said *ast.Term) (ok bool) {
	if r.message, ok = text(said); ok {
		return true
	}
	if r.message, ok = text(field(said, "msg")); !ok {
		return false
	}
	r.help, _ = text(field(said, "help"))
	name, _ := text(field(said, "severity"))
	if severity, err := finding.ParseSeverity(name); err == nil {
		r.severity = severity
	}
	r.missing = r.policy.builtIn && field(said, "missing") != nil
	r.path = pathOf(field(said, "path"))
	r.file, _ = text(field(field(said, "_loc"), "file"))
	if line := field(field(said, "_loc"), "line"); line != nil {
		r.line, _ = strconv.Atoi(line.String())
	}
	return true
}

func field(term *ast.Term, key string) *ast.Term {
	if term != nil {
		if fields, ok := term.Value.(ast.Object); ok {
			return fields.Get(ast.StringTerm(key))
		}
	}
	return nil
}

func text(term *ast.Term) (string, bool) {
	if term == nil {
		return "", false
	}
	content, ok := term.Value.(ast.String)
	return string(content), ok
}

// pathOf takes a path as text, or as the list of keys and indexes that `walk` gives.
func pathOf(term *ast.Term) string {
	if written, ok := text(term); ok || term == nil {
		return written
	}
	var path strings.Builder
	if steps, ok := term.Value.(*ast.Array); ok {
		steps.Foreach(func(step *ast.Term) { path.WriteString("[" + step.String() + "]") })
	}
	return path.String()
}

// below returns the rest of a path whose first step is the key.
func below(path, key string) (rest string, found bool) {
	for _, step := range []string{key, "[" + key + "]", `["` + key + `"]`} {
		if rest, found := strings.CutPrefix(path, step); found && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			return rest, true
		}
	}
	return path, false
}

// fault points at the path below a root, or at as much of it as exists. It is not known if that value is not.
func (r result) fault(root *value.Node, path string) (fault rule.Fault, known bool) {
	at, _ := root.Find(path)
	fault = rule.Fault{Severity: r.severity, At: at, Message: r.message, Help: r.help, Missing: r.missing}
	if !r.policy.builtIn {
		// All results of a package share its id, and many have no path.
		fault.Target = r.message
	}
	return fault, !at.IsUnknown()
}

func (r result) finding(fault rule.Fault) finding.Finding {
	found := fault.Finding(r.policy.ID, r.severity)
	if r.line > 0 && r.path == "" && (r.file == "" || isFile(found.At.File(), r.file)) {
		found.At.Line, found.At.Column, found.At.Width = r.line, 1, 0
	}
	return found
}

// isFile compares a name of the tree with a policy's name for a file, which may start higher or lower.
func isFile(name, given string) bool {
	return strings.HasSuffix("/"+name, "/"+given) || strings.HasSuffix(given, "/"+name)
}
