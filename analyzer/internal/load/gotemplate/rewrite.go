package gotemplate

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"
)

// The names of the template that was asked for, and of those that it hands to tpl or finds in helper files.
const (
	mainName  = "main"
	innerName = "inner"
)

// rewriter sends all that a template reads, tests, repeats and writes through the hooks of a run.
// That is how text/template comes to know of unknown values, of a budget and of lines.
type rewriter struct {
	*run
	name string
	// lineStarts holds the offset of each line.
	lineStarts []int
	available  template.FuncMap
	used       template.FuncMap
	err        error
}

func (r *run) parse(text string) (*template.Template, error) {
	name := mainName
	if r.depth > 0 {
		name = innerName
	}
	parsed := template.New(name)
	for _, helper := range r.helpers {
		if err := r.addTo(parsed, "helper", helper); err != nil {
			return nil, err
		}
	}
	if r.depth == 0 {
		r.named = parsed
	}
	return parsed, r.addTo(parsed, name, text)
}

func (r *run) addTo(set *template.Template, name, text string) error {
	if err := r.Budget.spend(templateCost + len(text)); err != nil {
		return err
	}
	trees := map[string]*parse.Tree{}
	tree := parse.New(name)
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", trees); err != nil {
		return err
	}
	w := &rewriter{run: r, name: name, lineStarts: []int{0}, available: r.functions(r), used: r.hooks()}
	for line := range strings.Lines(text) {
		w.lineStarts = append(w.lineStarts, w.lineStarts[len(w.lineStarts)-1]+len(line))
	}
	for _, defined := range slices.Sorted(maps.Keys(trees)) {
		w.list(trees[defined].Root)
		if _, err := set.AddParseTree(defined, trees[defined]); err != nil {
			return err
		}
	}
	set.Funcs(w.used)
	return w.err
}

func (w *rewriter) lineOf(at parse.Pos) int {
	line, _ := slices.BinarySearch(w.lineStarts, int(at)+1)
	return line
}

// call makes the command that calls a hook. Its first argument is the line, or 0 outside the main template.
func (w *rewriter) call(hook string, at parse.Pos, arguments ...parse.Node) *parse.CommandNode {
	line := 0
	if w.name == mainName {
		line = w.lineOf(at)
	}
	start := []parse.Node{parse.NewIdentifier(hook).SetPos(at), number(line, at)}
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: append(start, arguments...)}
}

func number(n int, at parse.Pos) parse.Node {
	return &parse.NumberNode{NodeType: parse.NodeNumber, Pos: at, IsInt: true, Int64: int64(n), Text: strconv.Itoa(n)}
}

func pipeOf(command *parse.CommandNode) *parse.PipeNode {
	return &parse.PipeNode{NodeType: parse.NodePipe, Pos: command.Pos, Cmds: []*parse.CommandNode{command}}
}

func (w *rewriter) list(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			if w.name == mainName {
				w.output.addText(node.Text, w.lineOf(node.Pos))
			}
		case *parse.ActionNode:
			if len(node.Pipe.Decl) == 0 {
				w.pipeInto(node.Pipe, writeHook)
			} else {
				w.pipeInto(node.Pipe, assignHook)
			}
		case *parse.IfNode:
			w.branch(&node.BranchNode, decideHook)
		case *parse.WithNode:
			w.branch(&node.BranchNode, decideHook)
		case *parse.RangeNode:
			w.branch(&node.BranchNode, rangeHook)
		case *parse.TemplateNode:
			if node.Pipe == nil {
				node.Pipe = pipeOf(w.call(enterHook, node.Pos, &parse.NilNode{NodeType: parse.NodeNil, Pos: node.Pos}))
			} else {
				w.pipeInto(node.Pipe, enterHook)
			}
		}
	}
}

func (w *rewriter) branch(node *parse.BranchNode, hook string) {
	w.pipeInto(node.Pipe, hook)
	w.list(node.List)
	w.list(node.ElseList)
}

func (w *rewriter) pipeInto(pipe *parse.PipeNode, hook string) {
	w.pipe(pipe)
	pipe.Cmds = append(pipe.Cmds, w.call(hook, pipe.Pos))
}

func (w *rewriter) pipe(pipe *parse.PipeNode) {
	for position, command := range pipe.Cmds {
		first := command.Args[0]
		for i, argument := range command.Args {
			command.Args[i] = w.operand(argument)
		}
		function, isFunction := first.(*parse.IdentifierNode)
		switch {
		case isFunction && function.Ident == "and":
			// Only the last operand is handed on as it is, so each other one is a condition.
			for i := 1; i < len(command.Args)-1; i++ {
				command.Args[i] = pipeOf(w.call(decideHook, command.Pos, command.Args[i]))
			}
		case first != command.Args[0] && (len(command.Args) > 1 || position > 0):
			// This calls a method, such as that of a version or a time.
			*command = *w.call(methodHook, command.Pos, command.Args...)
		}
	}
}

func (w *rewriter) operand(node parse.Node) parse.Node {
	switch node := node.(type) {
	case *parse.PipeNode:
		w.pipe(node)
	case *parse.IdentifierNode:
		w.use(node)
	case *parse.FieldNode:
		return w.field(&parse.DotNode{NodeType: parse.NodeDot, Pos: node.Pos}, node.Ident)
	case *parse.ChainNode:
		return w.field(w.operand(node.Node), node.Field)
	case *parse.VariableNode:
		if len(node.Ident) > 1 {
			return w.field(&parse.VariableNode{NodeType: parse.NodeVariable, Pos: node.Pos, Ident: node.Ident[:1]}, node.Ident[1:])
		}
	}
	return node
}

func (w *rewriter) field(receiver parse.Node, keys []string) parse.Node {
	at := receiver.Position()
	path := strings.Join(keys, ".")
	literal := &parse.StringNode{NodeType: parse.NodeString, Pos: at, Quoted: strconv.Quote(path), Text: path}
	return pipeOf(w.call(fieldHook, at, receiver, literal))
}

func (w *rewriter) use(function *parse.IdentifierNode) {
	name := function.Ident
	if name == "and" || name == "or" || w.used[name] != nil {
		return
	}
	implementation, isOwn := w.available[name]
	if !isOwn {
		implementation = commonFunctions()[name]
	}
	if name == "index" {
		implementation = lookUpFunction(w.index)
	}
	if implementation != nil {
		w.used[name] = w.guard(name, implementation)
	} else if w.err == nil {
		w.err = fmt.Errorf("template: %s:%d: function %q not defined", w.name, w.lineOf(function.Pos), name)
	}
}
