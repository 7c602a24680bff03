package helm

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
	"unicode"

	"github.com/klint-dev/klint/analyzer/internal/load/helm/usage"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Helm's engine does not tell which values a line of its output came from. A trace works that out from the templates'
// syntax, through `with`, `range`, variables and helpers. It is made only for a release that has a fault.

// trace says how the templates of a release use its values.
type trace struct {
	// printed and skipped go by the tree's name of the template whose output they concern.
	printed map[string][]printedValue
	skipped map[string][]skippedBlock
	// gaps holds the strongest gap among the values that a line reads, also in a helper.
	gaps map[read]gap
	// absent holds the paths into the values that those stand for.
	absent map[read][][]string
}

// read is one expression on a line, or with no expression the whole line.
type read struct {
	templateLine
	expression string
}

type templateLine struct {
	file   string
	number int
}

// printedValue is an action's output, or one scalar of it.
type printedValue struct {
	// line is the action's, or that of the action which called its helper.
	line int
	// key is the field that it fills, or empty if that cannot be told.
	key string
	gap gap
	// written is the line that sets it, if the user wrote that and not the template's own chart.
	written *value.Node
}

// skippedBlock is a branch or a loop that gave no output because of a gap.
type skippedBlock struct {
	// line is as in a printedValue, and text is the block's own.
	line     int
	text     string
	inHelper bool
	gap      gap
}

// parsedTemplate is a file's own template and those that it defines.
type parsedTemplate struct {
	text  string
	trees map[string]*parse.Tree
}

func parseTemplate(text string) *parsedTemplate {
	return &parsedTemplate{text: text, trees: usage.Parse(text)}
}

// These bound a trace, since helpers may call each other without end.
const (
	maxTraceSteps  = 500_000
	maxHelperDepth = 20
	maxItems       = 50
)

// tracer walks the templates of one chart or subchart.
type tracer struct {
	*template
	*trace
	// definitions gives the file that defines each helper.
	definitions map[string]string
	// assigned holds what templates have put into the values with `set`, by their path.
	assigned map[string]term
	steps    int

	// top is the line of the template whose output is being written, and frames lead from there to the action at hand.
	top    templateLine
	frames []*frame
}

// frame is one template that is being walked.
type frame struct {
	file, text string
	// at is the offset of the action at hand.
	at int
	// output is what a helper has printed so far on lines that have no key of their own.
	output term
}

// newTrace takes the folder and the path of each chart that the render shows to be switched on.
func (r *release) newTrace(charts []render.Output) *trace {
	result := &trace{
		printed: map[string][]printedValue{}, skipped: map[string][]skippedBlock{},
		gaps: map[read]gap{}, absent: map[read][][]string{},
	}
	names := slices.Sorted(maps.Keys(r.chart.files))
	definitions := map[string]string{}
	for _, inside := range names {
		if strings.Contains("/"+inside, "/templates/") {
			for helper := range r.parsed(r.chart.files[inside]).trees {
				definitions[helper] = r.chart.files[inside]
			}
		}
	}
	for _, chart := range charts {
		w := &tracer{template: &template{Output: chart, release: r}, trace: result, definitions: definitions}
		w.assigned = map[string]term{}
		// Helm goes through them backwards, which decides what one sees of another's `set`.
		for _, inside := range slices.Backward(names) {
			if strings.HasPrefix(inside, chartFolder(chart.Source)+"templates/") && !strings.HasPrefix(path.Base(inside), "_") {
				w.top = templateLine{file: r.chart.files[inside]}
				w.run(w.top.file, r.parsed(w.top.file), usage.TopTree, term{isPath: true})
			}
		}
	}
	return result
}

// chartFolder is the start of a template's name that leads to its chart, with a final slash unless it is empty.
func chartFolder(template string) string {
	folder, _, _ := strings.Cut("/"+template, "/templates/")
	return strings.TrimPrefix(folder+"/", "/")
}

func (r *Reader) parsed(name string) *parsedTemplate {
	return r.templates.Get(name, func() *parsedTemplate {
		text, _ := r.Text(name)
		return parseTemplate(source.Decode(text))
	})
}

func (w *tracer) include(helper string, dot term) term {
	file, defined := w.definitions[helper]
	if !defined {
		return term{}
	}
	return w.run(file, w.release.parsed(file), helper, dot)
}

// evaluate is for tpl, whose text is in no template's file.
func (w *tracer) evaluate(text string, dot term) term {
	if !strings.Contains(text, "{{") {
		return term{}
	}
	return w.run("", parseTemplate(text), usage.TopTree, dot)
}

func (w *tracer) run(file string, parsed *parsedTemplate, name string, dot term) term {
	tree := parsed.trees[name]
	if tree == nil || len(w.frames) == maxHelperDepth {
		return term{}
	}
	current := &frame{file: file, text: parsed.text}
	w.frames = append(w.frames, current)
	w.list(tree.Root, newScope(dot))
	w.frames = w.frames[:len(w.frames)-1]
	return current.output
}

func (w *tracer) frame() *frame { return w.frames[len(w.frames)-1] }

func (f *frame) line() int { return 1 + strings.Count(f.text[:f.at], "\n") }

func (w *tracer) list(list *parse.ListNode, s scope) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		if w.steps++; w.steps > maxTraceSteps {
			return
		}
		if node.Type() == parse.NodeText {
			continue
		}
		w.moveTo(node)
		switch node := node.(type) {
		case *parse.ActionNode:
			if result := w.pipeline(node.Pipe, s); len(node.Pipe.Decl) == 0 {
				w.print(result)
			}
		case *parse.TemplateNode:
			w.print(w.include(node.Name, w.pipeline(node.Pipe, s)))
		case *parse.IfNode:
			w.branch(&node.BranchNode, s.inner())
		case *parse.WithNode:
			w.branch(&node.BranchNode, s.inner())
		case *parse.RangeNode:
			w.loop(node, s.inner())
		}
	}
}

func (w *tracer) moveTo(node parse.Node) {
	w.frame().at = int(node.Position())
	if len(w.frames) == 1 {
		w.top.number = w.frame().line()
	}
}

func (w *tracer) branch(node *parse.BranchNode, s scope) {
	condition := w.pipeline(node.Pipe, s)
	if condition.truth != filled {
		w.skip(node.List, condition.gap)
	}
	if condition.truth != empty {
		w.skip(node.ElseList, condition.gap)
		inside := s
		if node.NodeType == parse.NodeWith {
			inside.dot = condition
		}
		w.list(node.List, inside)
	}
	if condition.truth != filled {
		w.list(node.ElseList, s)
	}
}

func (w *tracer) loop(node *parse.RangeNode, s scope) {
	collection := w.pipeline(node.Pipe, s)
	if collection.truth != filled {
		w.skip(node.List, collection.gap)
		w.list(node.ElseList, s)
	}
	if collection.truth == empty {
		return
	}
	var items []term
	for _, key := range w.keysOf(collection) {
		items = append(items, w.follow(collection, key))
	}
	if len(items) == 0 {
		items = []term{{}}
	}
	for _, item := range items {
		s.dot = item
		for i, variable := range slices.Backward(node.Pipe.Decl) {
			// The last variable is the item, and one before it the key.
			s.variables[variable.Ident[0]] = &term{}
			if i == len(node.Pipe.Decl)-1 {
				s.variables[variable.Ident[0]] = &item
			}
		}
		w.list(node.List, s)
	}
}

func (w *tracer) keysOf(collection term) []string {
	keys := slices.Sorted(maps.Keys(collection.parts))
	if collection.isPath && len(collection.made) == 1 {
		setting, _ := w.setting(collection.made[0])
		keys = keysOf(setting)
	}
	return keys[:min(len(keys), maxItems)]
}

// keysOf lists the keys of a map, or the indexes of a list.
func keysOf(node *value.Node) (keys []string) {
	for key := range node.Fields() {
		keys = append(keys, key)
	}
	for range node.Items() {
		keys = append(keys, strconv.Itoa(len(keys)))
	}
	return keys
}

func (w *tracer) noteRead(node parse.Node, found term) {
	if found.gap == noGap {
		return
	}
	line := templateLine{w.frame().file, w.frame().line()}
	for _, at := range []read{{line, ""}, {line, node.String()}} {
		w.gaps[at] = max(w.gaps[at], found.gap)
		if len(w.absent[at]) < maxItems {
			w.absent[at] = append(w.absent[at], found.made...)
		}
	}
}

func (w *tracer) skip(block *parse.ListNode, found gap) {
	if block != nil && found != noGap {
		skipped := skippedBlock{line: w.top.number, text: block.String(), inHelper: len(w.frames) > 1, gap: found}
		w.skipped[w.top.file] = append(w.skipped[w.top.file], skipped)
	}
}

// lastKey returns the key whose value the start of a line ends in, or nothing. Charts have lines of many kilobytes,
// such as dashboards, with an action every few words, so this reads only the end.
func lastKey(start string) string {
	colon := strings.LastIndex(start, ": ")
	if colon < 0 || strings.HasSuffix(start, ":") {
		return ""
	}
	head := strings.TrimRight(start[:colon], `"'`)
	isInKey := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_./-", r) }
	return head[len(strings.TrimRightFunc(head, isInKey)):]
}

// print records an action's output. That of a helper goes to its caller, unless the helper writes the key too.
func (w *tracer) print(output term) {
	current := w.frame()
	before := current.text[strings.LastIndexByte(current.text[:current.at], '\n')+1 : current.at]
	key := lastKey(before)
	if key == "" && len(w.frames) > 1 {
		current.output = combine(current.output, output)
		return
	}
	if output.gap != noGap {
		w.printed[w.top.file] = append(w.printed[w.top.file], printedValue{line: w.top.number, key: key, gap: output.gap})
	}
	for _, steps := range output.made {
		w.printSetting(steps, key)
	}
}

// printSetting records a value, and all below it that a function such as toYaml writes out.
func (w *tracer) printSetting(steps []string, key string) {
	w.steps++
	setting, given := w.setting(steps)
	if setting == nil || w.steps > maxTraceSteps {
		return
	}
	if given || w.isSetByParent(steps) {
		w.printed[w.top.file] = append(w.printed[w.top.file], printedValue{line: w.top.number, key: key, written: setting})
	}
	for _, step := range keysOf(setting) {
		inside := append(slices.Clip(steps), step)
		name := cmp.Or(follow(setting, []string{step}).Key(), key)
		if found := w.gapAt(inside); found != noGap {
			w.printed[w.top.file] = append(w.printed[w.top.file], printedValue{line: w.top.number, key: name, gap: found})
		}
		w.printSetting(inside, name)
	}
}
