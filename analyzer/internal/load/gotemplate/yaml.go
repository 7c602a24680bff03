package gotemplate

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Document is the YAML that a template wrote.
type Document struct {
	Outcome
	// Root is nil if the template failed or wrote nothing. Several documents are merged into one.
	Root *value.Node
	// Incomplete means that whole lines are unknown, and have been left out.
	Incomplete bool
}

// Values renders a template of settings. One that is only there under an unknown condition is unknown.
func (e *Engine) Values(from Source, data *value.Node) Document { return e.document(from, data, Blur) }

// Declarations renders a template that lists things. One that is only there under an unknown condition is kept.
func (e *Engine) Declarations(from Source, data *value.Node) Document {
	return e.document(from, data, func(node *value.Node) *value.Node { return node })
}

func (e *Engine) document(from Source, data *value.Node, oneSided func(*value.Node) *value.Node) Document {
	runs, outcome := e.guess(from, data)
	result := Document{Outcome: outcome}
	if outcome.Failure != nil {
		return result
	}
	var roots []*value.Node
	for _, r := range runs {
		root, incomplete, failure := r.readYAML()
		if failure != nil {
			result.Failure = failure
			continue
		}
		roots = append(roots, root)
		result.Incomplete = result.Incomplete || incomplete
	}
	if len(roots) > 0 {
		result.Failure = nil
		result.Root = agree(roots[0], roots[len(roots)-1], oneSided)
	}
	return result
}

var (
	unknownValue = lazy.Regexp(`\$\{unknown[\w.]*\}`)
	unknownLine  = lazy.Regexp(`(?m)^[ \t]*\$\{unknown[\w.]*\}[ \t]*\r?$`)
)

// bareUnknown is a placeholder that YAML also takes between brackets, where braces have a meaning.
const bareUnknown = "$UNKNOWN_VALUE_"

func (r *run) readYAML() (root *value.Node, incomplete bool, failure *finding.Finding) {
	text := r.output.String()
	if err := r.Budget.spend(len(text) * 8); err != nil {
		return nil, false, new(OverBudget(r.source.lineSpan(r.lines, 1)))
	}
	root, fault := r.parseYAML(text)
	if fault == nil || !HasUnknown(text) {
		return root, false, fault
	}
	if root, fault = r.parseYAML(unknownValue().ReplaceAllLiteralString(text, bareUnknown)); fault == nil {
		return restoreUnknown(root), false, nil
	}
	shortened := unknownLine().ReplaceAllString(text, "")
	if root, fault = r.parseYAML(unknownValue().ReplaceAllLiteralString(shortened, bareUnknown)); fault == nil {
		return restoreUnknown(root), true, nil
	}
	if shortened != text {
		fault = undecided(fault.At)
	}
	return nil, false, fault
}

func restoreUnknown(root *value.Node) *value.Node {
	return MapScalars(root, func(scalar *value.Node) value.Node {
		if !strings.Contains(scalar.Text(), bareUnknown) {
			return *scalar
		}
		return WithText(scalar, strings.ReplaceAll(scalar.Text(), bareUnknown, Unknown), nil)
	})
}

func (r *run) parseYAML(text string) (root *value.Node, failure *finding.Finding) {
	written := strings.Split(text, "\n")
	// Aliases share their nodes, which must move only once.
	moved := map[*value.Node]bool{}
	for _, document := range parse.Documents(r.source.start.File(), text) {
		if document.Root == nil {
			fault := document.Faults[len(document.Faults)-1]
			at := r.place(source.Span{Line: fault.At.Line, Secret: true}, written)
			return nil, new(build.Failure(at, "the template writes broken YAML here: "+fault.Message,
				"Check the indentation and quoting of what is inserted."))
		}
		document.Root.Walk(func(node *value.Node) bool {
			isNew := !moved[node]
			if isNew {
				moved[node] = true
				r.move(node, written)
			}
			return isNew
		})
		if document.Root.IsSet() {
			root = Merge(root, document.Root)
		}
	}
	return root, nil
}

// move takes a value of the output to the value of the data that it repeats, or else to the template's line.
func (r *run) move(node *value.Node, written []string) {
	line := node.ValueSpan().Line
	var key source.Span
	if node.Key() != "" {
		key = r.place(node.KeySpan(), written)
	}
	node.Move(key, r.place(node.ValueSpan(), written))
	if node.Text() == "" || line < 1 || line > len(r.output.read) {
		return
	}
	keepSecret(node, r.output.read[line-1])
	for _, read := range r.output.read[line-1] {
		found := false
		read.Walk(func(setting *value.Node) bool {
			if !found && setting.Text() == node.Text() && (setting == read || setting.Key() == node.Key()) {
				found = credit(node, setting)
			}
			return !found && r.Budget.Spend(1)
		})
		if found {
			return
		}
	}
}

// place leads from a place in the output to the template. It keeps the column where the line starts alike in both.
func (r *run) place(at source.Span, written []string) source.Span {
	number := 1
	for _, writer := range slices.Backward(r.output.writers[:max(0, min(at.Line, len(r.output.writers)))]) {
		if writer > 0 {
			number = min(writer, len(r.lines))
			break
		}
	}
	placed := r.source.lineSpan(r.lines, number)
	placed.Secret = placed.Secret || at.Secret
	if r.source.isScalar || at.Column < 1 || at.Line < 1 || at.Line > len(written) {
		return placed
	}
	line, original := written[at.Line-1], r.lines[number-1]
	start := min(at.Column-1, len(line))
	end := min(start+at.Width, len(line))
	if strings.HasPrefix(original, line[:start]) {
		lineEnd := placed.Column + placed.Width
		placed.Column = r.source.start.Column + start
		placed.Width = max(0, lineEnd-placed.Column)
	}
	if strings.HasPrefix(original, line[:end]) {
		placed.Width = at.Width
	}
	return placed
}

// keepSecret marks a text that holds one of the credentials which were read for it. Its own key may not show that.
func keepSecret(node *value.Node, read []*value.Node) {
	for _, setting := range read {
		if setting.Str() != "" && strings.Contains(node.Text(), setting.Str()) && (setting.IsSecret() || secret.IsCredential(nil, setting)) {
			node.MarkSecret()
		}
	}
}

// credit moves a value to the line that sets it, and reports whether there is one.
func credit(node, setting *value.Node) bool {
	at := setting.ValueSpan()
	if at.Origin == nil || setting.IsUnknown() {
		return false
	}
	at.Origin = &source.Origin{
		File: at.File(), Privacy: max(source.Private, at.Origin.Privacy),
		Also: &source.Related{Message: "the template that uses the value", At: node.Span()},
	}
	node.Move(setting.KeySpan(), at)
	if setting.IsSecret() {
		node.MarkSecret()
	}
	return true
}
