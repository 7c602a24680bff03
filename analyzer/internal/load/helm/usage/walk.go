package usage

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/klint-dev/klint/analyzer/internal/value"
)

// These bound the walk, since helpers may call each other without end. Past the first, all values count as read.
const (
	maxSteps = 1_000_000
	maxDepth = 30
)

type walker struct {
	*Usage
	helpers map[string]helper
	// names lists the helpers in order, and called those that a template reaches.
	names  []string
	called map[string]bool
	steps  int

	// chart is the values of the chart whose template is being walked.
	chart    *Key
	isRepeat bool
	frames   []*frame
	guard    *Condition
	// walked holds the calls of this template that would show nothing new.
	walked map[helperCall]bool
	// narrowings counts the reads of .Values and the like on a narrowed dot.
	narrowings int
	// guesses counts the calls under way whose computed name fits several helpers, of which most never run there.
	guesses int
}

type helper struct {
	file *indexedFile
	tree *parse.Tree
}

type helperCall struct {
	name string
	top  *Key
}

// indexedFile knows where its lines start.
type indexedFile struct {
	File
	starts []int
}

func index(file File) *indexedFile {
	indexed := &indexedFile{File: file}
	offset := 0
	for line := range strings.Lines(file.Text) {
		indexed.starts = append(indexed.starts, offset)
		offset += len(line)
	}
	return indexed
}

// frame is one template that is being walked.
type frame struct {
	helper
	// at is the offset of the node at hand.
	at int
}

func (f *frame) place() Place {
	line, _ := slices.BinarySearch(f.file.starts, f.at+1)
	return Place{f.file.Name, line}
}

func (w *walker) frame() *frame { return w.frames[len(w.frames)-1] }

func (w *walker) here() Place { return w.frame().place() }

// Of walks the templates of a chart and of its dependencies. The top chart comes first.
func Of(charts []Chart) *Usage {
	w := &walker{Usage: &Usage{Values: &Key{}}, helpers: map[string]helper{}, called: map[string]bool{}}
	w.Needs = map[string]map[string]bool{}
	files := map[string]*indexedFile{}
	// A chart's helpers win over those of its dependencies.
	for _, chart := range slices.Backward(charts) {
		w.keyAt(w.Values, chart.Prefix).isChart = true
		for _, file := range chart.Files {
			files[file.Name] = index(file)
			w.define(files[file.Name])
		}
	}
	w.names = slices.Sorted(maps.Keys(w.helpers))
	for _, chart := range charts {
		w.walkChart(chart, files)
	}
	for _, chart := range charts {
		w.readUnreached(chart)
	}
	if w.steps > maxSteps {
		w.readKey(w.Values)
	}
	return w.Usage
}

func (w *walker) define(file *indexedFile) {
	for name, tree := range file.Trees {
		if name == TopTree {
			name = "/" + file.Name
		}
		w.helpers[name] = helper{file, tree}
	}
}

func (w *walker) walkChart(chart Chart, files map[string]*indexedFile) {
	w.chart = w.keyAt(w.Values, chart.Prefix)
	w.isRepeat = chart.IsRepeat
	var switches []*Condition
	for _, condition := range chart.Switches {
		on := ofKeys([]*Key{w.keyAt(w.Values, condition)})
		switches = append(switches, on.test())
	}
	for _, file := range chart.Files {
		tree := file.Trees[TopTree]
		switch {
		case tree == nil:
			w.readKey(w.Values)
		case !strings.HasPrefix(path.Base(file.Name), "_"):
			w.guard = all(switches...)
			w.Needs[file.Name] = map[string]bool{}
			w.walked = map[helperCall]bool{}
			if len(switches) > 0 && !chart.IsRepeat {
				w.Branches = append(w.Branches, Branch{Template: file.Name, Last: len(files[file.Name].starts), Guard: w.guard})
			}
			w.run(helper{files[file.Name], tree}, &term{top: w.chart})
		}
	}
}

// include walks each helper that a name may mean. What an unknown one is given counts as read.
func (w *walker) include(pattern string, dot *term) {
	names := w.helpersLike(pattern)
	if len(names) == 0 {
		w.readWhole(dot)
	}
	if len(names) > 1 {
		w.guesses++
		defer func() { w.guesses-- }()
	}
	for _, name := range names {
		w.called[name] = true
		called := w.helpers[name]
		isTop := dot.top != nil && len(dot.parts)+len(dot.keys) == 0
		switch {
		case isTop && w.walked[helperCall{name, dot.top}]:
		case slices.ContainsFunc(w.frames, func(f *frame) bool { return f.tree == called.tree }):
			w.readBesideTop(dot)
		case len(w.frames) == maxDepth:
			w.readWhole(dot)
		default:
			if isTop {
				w.walked[helperCall{name, dot.top}] = true
			}
			w.run(called, dot)
		}
	}
}

func (w *walker) helpersLike(pattern string) (names []string) {
	if _, isDefined := w.helpers[pattern]; isDefined {
		return []string{pattern}
	}
	// A path that is not made from .Template.BasePath starts with a chart's name, which the names of the files lack.
	if _, inside, isFile := strings.Cut(pattern, "/templates/"); isFile && pattern[0] != '/' {
		pattern = wildcard + "/templates/" + inside
	}
	pieces := strings.Split(pattern, wildcard)
	for _, name := range w.names {
		w.steps++
		if len(pieces) > 1 && fits(name, pieces) {
			names = append(names, name)
		}
	}
	return names
}

// fits reports whether a name is the pieces with any text between them.
func fits(name string, pieces []string) bool {
	rest, found := strings.CutPrefix(name, pieces[0])
	for _, piece := range pieces[1 : len(pieces)-1] {
		if found {
			_, rest, found = strings.Cut(rest, piece)
		}
	}
	return found && strings.HasSuffix(rest, pieces[len(pieces)-1])
}

func (w *walker) run(template helper, dot *term) {
	w.frames = append(w.frames, &frame{helper: template})
	w.Needs[w.frames[0].file.Name][template.file.Name] = true
	w.list(template.tree.Root, scope{dot, map[string]**term{"$": new(dot)}})
	w.frames = w.frames[:len(w.frames)-1]
}

// scope is what a template's dot and variables stand for.
type scope struct {
	dot       *term
	variables map[string]**term
}

// inner returns the scope of a block, whose declarations end with it.
func (s scope) inner() scope { return scope{s.dot, maps.Clone(s.variables)} }

func (w *walker) list(list *parse.ListNode, s scope) {
	for i, node := range list.Nodes {
		w.steps++
		if w.steps > maxSteps {
			return
		}
		w.frame().at = int(node.Position())
		switch node := node.(type) {
		case *parse.TextNode:
			w.frame().at += len(node.Text)
		case *parse.ActionNode:
			result := w.pipeline(node.Pipe, s)
			if len(node.Pipe.Decl) == 0 {
				w.print(result, list.Nodes[i+1:])
			}
		case *parse.TemplateNode:
			w.include(node.Name, w.pipeline(node.Pipe, s))
		case *parse.IfNode:
			w.branch(&node.BranchNode, s.inner())
		case *parse.WithNode:
			w.branch(&node.BranchNode, s.inner())
		case *parse.RangeNode:
			w.branch(&node.BranchNode, s.inner())
		}
	}
}

func (w *walker) branch(node *parse.BranchNode, s scope) {
	tested := w.pipeline(node.Pipe, s)
	condition := tested.test()
	inside := s.inner()
	switch node.NodeType {
	case parse.NodeWith:
		inside.dot = tested
	case parse.NodeRange:
		inside.dot = w.loopOver(tested, node.Pipe.Decl, inside)
	default:
	}
	w.block(node.List, condition, inside)
	if node.ElseList != nil {
		w.block(node.ElseList, not(condition), s)
	}
}

// loopOver declares the variables of a range, and returns its item.
func (w *walker) loopOver(collection *term, variables []*parse.VariableNode, s scope) *term {
	for _, key := range collection.keys {
		key.Ranged = true
		key.RangedByKey = key.RangedByKey || len(variables) == 2
	}
	item := w.field(collection, Any)
	for i, variable := range variables {
		// The last variable is the item, and one before it the key.
		s.variables[variable.Ident[0]] = new(&term{})
		if i == len(variables)-1 {
			s.variables[variable.Ident[0]] = new(item)
		}
	}
	return item
}

func (w *walker) block(list *parse.ListNode, condition *Condition, s scope) {
	outer := w.guard
	w.guard = all(outer, condition)
	top := w.frames[0]
	branch := Branch{Template: top.file.Name, First: top.place().Line, Guard: w.guard, WritesObject: writesObject(list)}
	position := len(w.Branches)
	if !w.isRepeat {
		w.Branches = append(w.Branches, branch)
	}
	narrowings := w.narrowings
	w.list(list, s)
	if !w.isRepeat {
		w.Branches[position].Last = top.place().Line
		w.Branches[position].Narrows = w.narrowings > narrowings
	}
	w.guard = outer
}

func writesObject(list *parse.ListNode) bool {
	return slices.ContainsFunc(list.Nodes, func(node parse.Node) bool {
		text, isText := node.(*parse.TextNode)
		return isText && bytes.Contains(text.Text, []byte("apiVersion:"))
	})
}

func (w *walker) pipeline(pipe *parse.PipeNode, s scope) *term {
	result := &term{}
	if pipe == nil {
		return result
	}
	for i, command := range pipe.Cmds {
		var arguments []*term
		for _, argument := range command.Args[1:] {
			arguments = append(arguments, w.operand(argument, s))
		}
		if i > 0 {
			arguments = append(arguments, result)
		}
		result = w.command(command.Args[0], arguments, s)
	}
	for _, variable := range pipe.Decl {
		if known := s.variables[variable.Ident[0]]; pipe.IsAssign && known != nil {
			// The assignment may lie in a branch, so the variable may also keep what it had.
			*known = w.union(*known, result)
			(*known).hasDefault = true
		} else {
			s.variables[variable.Ident[0]] = new(result)
		}
	}
	return result
}

func (w *walker) command(head parse.Node, arguments []*term, s scope) *term {
	if function, isCall := head.(*parse.IdentifierNode); isCall {
		return w.call(function.Ident, arguments)
	}
	operand := w.operand(head, s)
	switch {
	case len(arguments) == 0:
		return operand
	case operand.builtIn == "Capabilities.APIVersions.Has" && arguments[0].isConstant():
		return &term{truth: &Condition{Operator: Serves, Constant: arguments[0].constant}}
	}
	return w.transform("method", arguments)
}

func (w *walker) operand(node parse.Node, s scope) *term {
	switch node := node.(type) {
	case *parse.DotNode:
		return s.dot
	case *parse.FieldNode:
		return w.follow(s.dot, node.Ident)
	case *parse.VariableNode:
		if variable := s.variables[node.Ident[0]]; variable != nil {
			return w.follow(*variable, node.Ident[1:])
		}
	case *parse.ChainNode:
		return w.follow(w.operand(node.Node, s), node.Field)
	case *parse.PipeNode:
		return w.pipeline(node, s)
	case *parse.StringNode:
		return constant(value.String, node.Text, node.Text != "")
	case *parse.NumberNode:
		if node.IsInt {
			return constant(value.Int, node.Text, node.Int64 != 0)
		}
	case *parse.BoolNode:
		return constant(value.Bool, node.String(), node.True)
	case *parse.IdentifierNode:
		return w.call(node.Ident, nil)
	}
	return &term{}
}

func (w *walker) follow(from *term, steps []string) *term {
	for _, step := range steps {
		from = w.field(from, step)
	}
	return from
}
