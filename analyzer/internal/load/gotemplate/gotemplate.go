// Package gotemplate runs the Go templates of Helmfile and of ApplicationSets. Some of their data may be unknown,
// their work is bounded, and each value of their output stands at the line that a person would edit.
package gotemplate

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"unicode/utf8"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Engine runs the templates of one deployer. It is not safe for concurrent use.
type Engine struct {
	Budget *Budget
	// Strict is the option missingkey=error.
	Strict bool
	// functions adds to Sprig's, or replaces them. A nil entry takes one away.
	functions func(*run) template.FuncMap
	// helpers holds the texts that define named templates.
	helpers []string
}

// Source is a template, or a part of one, and its place.
type Source struct {
	Text string
	// start is the first line of the text. Its column is the indentation, counted from 1.
	start source.Span
	// isScalar means that the lines of the text are not those of the file, so all of it stands at start.
	isScalar bool
}

// InFile is a template that starts at a line of a file.
func InFile(name, text string, line int) Source {
	// Any line of a values file may be the neighbour of a password.
	origin := &source.Origin{File: name, Privacy: source.Private}
	return Source{Text: text, start: source.Span{Origin: origin, Line: line, Column: 1}}
}

// InValue is a template that is written as a YAML string.
func InValue(carrier *value.Node) Source {
	at := carrier.ValueSpan()
	indent, isLiteral := carrier.LiteralIndent()
	if !isLiteral {
		return Source{Text: carrier.Text(), start: at, isScalar: true}
	}
	inBlock := InFile(at.File(), carrier.Text(), at.Line+1)
	inBlock.start.Column += indent
	return inBlock
}

// lineSpan marks a whole line of the template, which counts from 1.
func (s Source) lineSpan(lines []string, number int) source.Span {
	if s.isScalar {
		return s.start
	}
	number = max(1, min(number, len(lines)))
	line := strings.TrimRight(lines[number-1], " \t\r")
	content := strings.TrimLeft(line, " \t")
	at := s.start
	at.Line += number - 1
	at.Column += len(line) - len(content)
	at.Width = utf8.RuneCountInString(content)
	return at
}

// Unset is a key that a template reads and that its data lacks. The template goes on with an unknown value.
type Unset struct {
	// Key is written as in the template, and NearMiss is a key of the data that is almost the same.
	Key, NearMiss string
	At            source.Span
}

// Outcome is what went wrong with a template.
type Outcome struct {
	// Failure is nil if the template gave its output.
	Failure *finding.Finding
	Unset   []Unset
	// Guessed means that the output depends on a condition that is unknown.
	Guessed bool
}

// String renders a template that gives one string. If that is just one value of the data, it stands where that does.
func (e *Engine) String(carrier, data *value.Node) (value.Node, Outcome) {
	if !strings.Contains(carrier.Text(), "{{") {
		return *carrier, Outcome{}
	}
	runs, outcome := e.guess(InValue(carrier), data)
	if outcome.Failure != nil {
		return WithText(carrier, Unknown, nil), outcome
	}
	text := runs[0].output.String()
	if len(runs) > 1 && runs[1].output.String() != text {
		text = Unknown
	}
	return WithText(carrier, text, slices.Concat(runs[0].output.read...)), outcome
}

// WithText returns the string that a template gave. It stands at the one of the values that it merely repeats,
// or else at the template.
func WithText(carrier *value.Node, text string, read []*value.Node) value.Node {
	result := value.NewString(text, carrier.ValueSpan())
	result.MoveTo(carrier)
	if strings.Count(text, "\n") != strings.Count(carrier.Text(), "\n") {
		// The lines of a block are no longer those of the file.
		result.Move(carrier.KeySpan(), carrier.ValueSpan())
	}
	result.Rename(carrier.Key())
	if carrier.IsSecret() {
		result.MarkSecret()
	}
	keepSecret(&result, read)
	for _, setting := range read {
		if setting.Len() == 0 && setting.Text() == text && credit(&result, setting) {
			break
		}
	}
	return result
}

// guess runs a template. If it meets a condition that is unknown, it runs twice: once as if all of those held,
// and once as if none did. It returns the runs that did not fail.
func (e *Engine) guess(from Source, data *value.Node) ([]*run, Outcome) {
	first := e.execute(from, data, true)
	if !first.Guessed || e.Budget.IsSpent() {
		return []*run{first}, first.Outcome
	}
	second := e.execute(from, data, false)
	outcome := Outcome{Guessed: true}
	for _, unset := range first.Unset {
		if slices.Contains(second.Unset, unset) {
			outcome.Unset = append(outcome.Unset, unset)
		}
	}
	runs := slices.DeleteFunc([]*run{first, second}, func(r *run) bool { return r.Failure != nil })
	if len(runs) == 0 {
		outcome.Failure = first.Failure
		if first.Failure.At != second.Failure.At {
			outcome.Failure = undecided(first.Failure.At)
		}
	}
	return runs, outcome
}

func undecided(at source.Span) *finding.Finding {
	return new(build.Undecided(at, "this template was not checked, because it needs a value that is only known when it is applied",
		"To check its output, render it yourself and pipe the result to `klint check -`."))
}

// run is one execution of a template.
type run struct {
	*Engine
	Outcome
	source Source
	lines  []string
	output output
	// holds is the guess for the conditions that are unknown.
	holds bool
	// maps leads from each map of the data to the value that it was made from.
	maps map[uintptr]*value.Node
	// lacking is the key that the action at hand has looked for in vain.
	lacking *Unset
	// line is that of the last field that was read, outside any other template that this one calls.
	line int
	// depth counts the calls of tpl and include that have not returned.
	depth int
	// named holds the templates that include can call.
	named *template.Template
}

func (e *Engine) execute(from Source, data *value.Node, holds bool) *run {
	r := &run{Engine: e, source: from, lines: strings.Split(from.Text, "\n"), holds: holds, maps: map[uintptr]*value.Node{}}
	r.output.budget = e.Budget
	parsed, err := r.parse(from.Text)
	if err != nil {
		r.fail("the template does not parse: ", err)
		return r
	}
	if err := parsed.Execute(&r.output, r.toData(data)); err != nil {
		r.fail("the template fails: ", err)
	}
	return r
}

var (
	errorLine    = lazy.Regexp(`^template: ` + mainName + `:(\d+)`)
	errorContext = lazy.Regexp(`(?s)^.*(executing "[^"]*" at <.*?>: |template: \w+:\d+: )(error calling \w+: )?`)
)

func (r *run) fail(prefix string, err error) {
	line := 1
	if match := errorLine().FindStringSubmatch(err.Error()); match != nil {
		line, _ = strconv.Atoi(match[1])
	}
	at := r.source.lineSpan(r.lines, line)
	switch {
	case r.Budget.IsSpent():
		r.Failure = new(OverBudget(at))
	case errors.Is(err, ErrUndecided):
		r.Failure = undecided(at)
	default:
		message := build.Clip(errorContext().ReplaceAllString(err.Error(), ""))
		r.Failure = new(build.Failure(at, prefix+message, "Correct the template, or the values that it reads."))
		r.Failure.Missing = errors.Is(err, ErrMissing)
	}
}

// Errors that a function wraps to say what sort of failure it met.
var (
	// ErrUndecided is for what klint cannot have, and the real tool may.
	ErrUndecided = errors.New("not at hand")
	// ErrMissing is for a file or a value that is absent.
	ErrMissing = errors.New("is missing")
)

// OverBudget is the finding for templates that have spent their Budget.
func OverBudget(at source.Span) finding.Finding {
	return finding.Finding{
		Rule: finding.InputLimit, Severity: finding.Error, At: at,
		Message: fmt.Sprintf("the templates loop too long or write a text of more than %s, so they were not checked", source.Size(maxText)),
		Help:    "Look for a loop or a recursion that expands without bound.",
	}
}
