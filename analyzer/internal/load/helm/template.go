package helm

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// template places the values of one template's output.
type template struct {
	render.Output
	release *release
	origin  *source.Origin
	lines   []string
	// archived is where everything of a template inside an archive stands: at the dependency.
	archived source.Span
	// offset is the number of lines of the output before the document at hand.
	offset int
}

func (r *release) template(output render.Output) *template {
	t := &template{Output: output, release: r}
	name := r.chart.files[output.Source]
	if name == "" {
		if t.archived = r.start(); len(output.Subchart) > 0 {
			t.archived = cmp.Or(r.chart.dependencies[output.Subchart[0]].Span(), t.archived)
		}
		t.origin = &source.Origin{File: t.archived.File(), Privacy: t.archived.Origin.Privacy}
		t.archived.Origin = t.origin
		if output.Template != "" {
			t.lines = strings.Split(output.Template, "\n")
		}
		return t
	}
	file := r.splitFile(name)
	t.origin = &source.Origin{File: name}
	t.lines = file.lines
	if file.mayWriteSecret {
		t.origin.Privacy = source.Private
	}
	return t
}

// splitFile is the text of a file, which many renders of one chart share.
type splitFile struct {
	lines          []string
	mayWriteSecret bool
}

func (r *Reader) splitFile(name string) splitFile {
	return r.splitFiles.Get(name, func() splitFile {
		text, _ := r.Text(name)
		text = source.Decode(text)
		mayWriteSecret := strings.Contains(text, "stringData:") || strings.Contains(text, "Secret") && secretKind().MatchString(text)
		return splitFile{strings.Split(text, "\n"), mayWriteSecret}
	})
}

var secretKind = lazy.Regexp(`kind"?: *["']?Secret\b`)

func (t *template) line(number int) string {
	if number < 1 || number > len(t.lines) {
		return ""
	}
	return strings.TrimRight(t.lines[number-1], " \t\r")
}

// span marks a line of the template from a byte on.
func (t *template) span(number, start int) source.Span {
	if t.archived.Origin != nil {
		return t.archived
	}
	text := t.line(number)
	return source.Span{
		Origin: t.origin,
		Line:   number,
		Column: utf8.RuneCountInString(text[:start]) + 1,
		Width:  utf8.RuneCountInString(text[start:]),
	}
}

func (t *template) lineSpan(number int) source.Span {
	if t.lines == nil {
		return t.archived
	}
	number = max(1, min(number, len(t.lines)))
	return t.span(number, len(t.line(number))-len(strings.TrimLeft(t.line(number), " \t")))
}

// writer is the template's line that wrote a line of the document, or 0 if a function did.
func (t *template) writer(line int) int {
	if i := t.offset + line - 1; i >= 0 && i < len(t.Lines) {
		return int(t.Lines[i])
	}
	return 0
}

var (
	// outputAction is an action that may write text.
	outputAction = lazy.Regexp(`\{\{-?\s*(\(|\.|\$[\w.]*\s*[|}-]|include|template|to[A-Z]|tpl|printf?|n?indent)`)
	itemDashes   = lazy.Regexp(`^[ \t]*(- +)*`)
)

// inserter guesses the template's line that made a function write a line of the document: the first
// action with output between the lines that the template wrote itself.
func (t *template) inserter(line int) int {
	before := 0
	for ; before == 0 && t.offset+line > 0; line-- {
		before = t.writer(line)
	}
	if t.line(before) != "" && strings.Contains(t.line(before), "indent") {
		return before
	}
	for number := before + 1; number <= len(t.lines); number++ {
		text := strings.TrimSpace(t.line(number))
		if strings.HasPrefix(text, "{{") && outputAction().MatchString(text) {
			return number
		}
		if before > 0 && text != "" && !strings.HasPrefix(text, "{{") && !strings.HasPrefix(text, "#") {
			break
		}
	}
	return before
}

// faultSpan is the line of the template for a place in the output.
func (t *template) faultSpan(at source.Span) source.Span {
	number := t.writer(at.Line)
	if number == 0 {
		number = t.inserter(at.Line)
	}
	return t.lineSpan(number)
}

// place moves a value to the template's line for it, else to its parent's. From leads to it in
// the values, if a function such as toYaml wrote them out.
func (t *template) place(node *value.Node, parent source.Span, from []string) {
	key, at := source.Span{}, parent
	number := t.writer(node.KeySpan().Line)
	if number > 0 {
		key, at = t.spans(number, node)
	}
	if node.IsSecret() {
		t.origin.Privacy = source.Private
	}
	written := from
	if written == nil && node.Key() != "" {
		written = t.findValues(node, number)
	}
	if t.leavesOpen(node, number, from) {
		node.Replace(value.NewUnknown(at))
	}
	node.Move(key, at)
	own := node.KeySpan()
	if written != nil && (from != nil || node.Len() == 0) {
		t.credit(node, written)
	}
	for name, field := range node.Fields() {
		t.place(field, own, below(written, name))
	}
	for i := range node.Len() {
		if item := node.Index(i); item != nil {
			t.place(item, own, below(written, strconv.Itoa(i)))
		}
	}
}

func below(steps []string, step string) []string {
	if steps == nil {
		return nil
	}
	return append(slices.Clip(steps), step)
}

// spans finds the key and the value on a line of the template.
func (t *template) spans(number int, node *value.Node) (key, at source.Span) {
	text := t.line(number)
	start := len(itemDashes().FindString(text))
	if node.Key() == "" {
		return source.Span{}, t.span(number, start)
	}
	for _, quote := range []string{"", `"`, `'`} {
		written := quote + node.Key() + quote
		if found := strings.Index(text, written+":"); found >= 0 {
			key = t.span(number, found)
			key.Width = utf8.RuneCountInString(written)
			return key, t.span(number, len(text)-len(strings.TrimLeft(text[found+len(written)+1:], " ")))
		}
	}
	return source.Span{}, t.span(number, start)
}

// findValues finds the values that filled a line: the one path that the line reads, or for a map or
// list that a function wrote, the path nearby that gives just that.
func (t *template) findValues(node *value.Node, number int) []string {
	if number == 0 {
		return nil
	}
	if node.Len() == 0 {
		if paths := pathsIn(t.line(number)); len(paths) == 1 {
			return strings.Split(paths[0], ".")
		}
		return nil
	}
	const reach = 2
	for _, path := range pathsIn(strings.Join(t.lines[max(0, number-1-reach):min(len(t.lines), number+reach)], "\n")) {
		steps := strings.Split(path, ".")
		if setting, _ := t.setting(steps); setting.Len() > 0 && holds(node, setting) {
			return steps
		}
	}
	return nil
}

// holds allows a map more fields than one file sets, since Helm merges maps.
func holds(built, setting *value.Node) bool {
	if built.Kind() != value.Map || setting.Kind() != value.Map {
		return built.Equal(setting)
	}
	for key, field := range setting.Fields() {
		if field.IsSet() && !holds(built.Get(key), field) {
			return false
		}
	}
	return true
}

// These say what a finding's second place is.
const (
	setHere  = "the value is set here"
	usedHere = "the template that uses the value"
)

// credit adds the line that sets a value. If that is not a default of the template's own chart, it is the line to edit.
func (t *template) credit(node *value.Node, from []string) {
	setting, given := t.setting(from)
	if setting == nil || setting.Origin() == nil {
		return
	}
	key, at := node.KeySpan(), node.ValueSpan()
	origin := &source.Origin{
		File:    t.origin.File,
		Privacy: t.origin.Privacy,
		Also:    &source.Related{Message: setHere, At: setting.Span()},
	}
	if given || t.isSetByParent(from) {
		// Any line of a values file may be the neighbour of a password.
		origin = &source.Origin{
			File:    setting.Origin().File,
			Privacy: max(source.Private, setting.Origin().Privacy),
			Also:    &source.Related{Message: usedHere, At: node.Span()},
		}
		key, at = setting.KeySpan(), setting.ValueSpan()
	}
	at.Origin = origin
	node.Move(key, at)
}
