package helm

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// truth is what `if` would make of a value.
type truth uint8

const (
	undecided truth = iota
	empty
	filled
)

// gap says why a value that is empty here need not be so in an installation. A higher one is better evidence.
type gap uint8

const (
	noGap gap = iota
	// undeclared is a top-level key that the defaults have nothing like.
	undeclared
	emptyDefault
	// fromDependency is a value that a dependency which is not at hand may have a default for.
	fromDependency
	// fromCluster is the result of lookup, which finds nothing offline.
	fromCluster
)

// term is what can be told of a template's expression without running it.
type term struct {
	// path leads to it from a template's top object, and isPath tells that object itself from no path.
	path   []string
	isPath bool
	// parts are the entries of a dict, or the items of a list by their index.
	parts map[string]term

	truth truth
	// text is its own, if hasText.
	text    string
	hasText bool
	// gap is set if it is, holds or depends on a value that is still to come.
	gap gap
	// made lists the paths into the values that it was made from.
	made [][]string
}

func literal(text string, isFilled bool) term {
	t := decided(isFilled)
	t.text = text
	t.hasText = true
	return t
}

func decided(isFilled bool) term {
	if isFilled {
		return term{truth: filled}
	}
	return term{truth: empty}
}

// scope is what a template's dot and variables stand for.
type scope struct {
	dot       term
	variables map[string]*term
}

func newScope(dot term) scope { return scope{dot, map[string]*term{"$": &dot}} }

// inner returns the scope of a block, whose declarations end with it.
func (s scope) inner() scope { return scope{s.dot, maps.Clone(s.variables)} }

func (w *tracer) pipeline(pipe *parse.PipeNode, s scope) (result term) {
	if pipe == nil {
		return result
	}
	for i, command := range pipe.Cmds {
		var arguments []term
		for _, argument := range command.Args[1:] {
			arguments = append(arguments, w.operand(argument, s))
		}
		if i > 0 {
			arguments = append(arguments, result)
		}
		if function, isCall := command.Args[0].(*parse.IdentifierNode); isCall {
			result = w.call(function.Ident, arguments)
		} else {
			result = w.operand(command.Args[0], s)
		}
	}
	for _, variable := range pipe.Decl {
		if known := s.variables[variable.Ident[0]]; pipe.IsAssign && known != nil {
			*known = result
		} else {
			s.variables[variable.Ident[0]] = new(result)
		}
	}
	return result
}

func (w *tracer) operand(node parse.Node, s scope) (result term) {
	switch node := node.(type) {
	case *parse.DotNode:
		result = s.dot
	case *parse.FieldNode:
		result = w.follow(s.dot, node.Ident...)
	case *parse.VariableNode:
		if variable := s.variables[node.Ident[0]]; variable != nil {
			result = w.follow(*variable, node.Ident[1:]...)
		}
	case *parse.ChainNode:
		result = w.follow(w.operand(node.Node, s), node.Field...)
	case *parse.PipeNode:
		result = w.pipeline(node, s)
	case *parse.StringNode:
		result = literal(node.Text, node.Text != "")
	case *parse.NumberNode:
		result = literal(node.Text, node.Text != "0")
	case *parse.BoolNode:
		result = literal(node.String(), node.True)
	case *parse.IdentifierNode:
		result = w.call(node.Ident, nil)
	}
	w.noteRead(node, result)
	return result
}

// follow reads fields of a term.
func (w *tracer) follow(from term, steps ...string) term {
	switch {
	case len(steps) == 0:
		return from
	case from.parts != nil:
		return w.follow(from.parts[steps[0]], steps[1:]...)
	case from.isPath:
		return w.at(slices.Concat(from.path, steps))
	case from.truth == empty:
		return term{truth: empty, gap: from.gap}
	}
	return term{}
}

// at describes what a path from the top object leads to.
func (w *tracer) at(path []string) term {
	if len(path) < 2 || path[0] != "Values" {
		return term{path: path, isPath: true}
	}
	for end := len(path); end > 1 && len(w.assigned) > 0; end-- {
		if assigned, found := w.assigned[strings.Join(path[:end], ".")]; found {
			return w.followAssigned(assigned, path[end:])
		}
	}
	steps := path[1:]
	setting, _ := w.setting(steps)
	var t term
	switch kind := setting.Kind(); {
	case kind == value.Unknown:
		t.text = setting.Text()
	case kind == value.Map || kind == value.List:
		t = decided(setting.Len() > 0)
	case !setting.IsSet():
		t = literal("", false)
	default:
		t = literal(setting.Text(), setting.Text() != "" && !setting.IsFalse() && (kind == value.String || setting.Text() != "0"))
	}
	t.path = path
	t.isPath = true
	t.gap = w.gapAt(steps)
	if setting == nil && w.mayComeFromDependency(steps) {
		t.gap = fromDependency
	}
	t.made = [][]string{steps}
	return t
}

// followAssigned passes over further assignments, which could lead back to this one.
func (w *tracer) followAssigned(from term, steps []string) term {
	assigned := w.assigned
	w.assigned = nil
	defer func() { w.assigned = assigned }()
	return w.follow(from, steps...)
}

// gapAt tells what the chart leaves to its installer from a slip: a key that a map of the defaults lacks,
// or one that is nearly a default's.
func (t *template) gapAt(steps []string) gap {
	if t.release.Whole {
		return noGap
	}
	for known := steps; len(known) > 0; known = known[:len(known)-1] {
		setting, given := t.setting(known)
		if setting == nil {
			continue
		}
		if !given && isBlank(setting) {
			return emptyDefault
		}
		return noGap
	}
	for key := range t.release.defaults().Fields() {
		if nearmiss.Typo(steps[0], key) {
			return noGap
		}
	}
	if len(t.Subchart) > 0 {
		return noGap
	}
	return undeclared
}

// isBlank is isEmpty, and also true of an empty map or list.
func isBlank(node *value.Node) bool {
	return isEmpty(node) || (node.Kind() == value.Map || node.Kind() == value.List) && node.Len() == 0
}

// call knows the functions that choose or gather values. Any other makes its result from all of its arguments.
func (w *tracer) call(function string, arguments []term) term {
	count := len(arguments)
	switch {
	case function == "lookup":
		return term{truth: empty, gap: fromCluster}
	case function == "dict" || function == "list":
		return gather(function, arguments)
	case count == 0:
		return term{}
	case function == "default" && count == 2:
		return firstFilled([]term{arguments[1], arguments[0]})
	case function == "or" || function == "coalesce":
		return firstFilled(arguments)
	case function == "and":
		return allFilled(arguments)
	case function == "not" || function == "empty":
		return negate(arguments[0])
	case function == "required" || function == "deepCopy":
		return arguments[count-1]
	case function == "ternary" && count == 3:
		return map[truth]term{filled: arguments[0], empty: arguments[1]}[arguments[2].truth]
	case function == "eq" && count == 2:
		return equal(arguments[0], arguments[1])
	case function == "ne" && count == 2:
		return negate(equal(arguments[0], arguments[1]))
	case function == "index" || function == "get":
		return w.index(arguments[0], arguments[1:])
	case function == "include" && count == 2:
		return w.include(arguments[0].text, arguments[1])
	case function == "tpl" && count == 2:
		return combine(arguments[0], w.evaluate(arguments[0].text, arguments[1]))
	case function == "set" && count == 3 && arguments[0].isPath:
		w.assigned[strings.Join(append(slices.Clip(arguments[0].path), arguments[1].text), ".")] = arguments[2]
		return arguments[0]
	case slices.Contains(merges, function):
		// An empty map adds nothing to the others.
		merged := combine(arguments...)
		merged.gap = noGap
		return merged
	}
	return combine(arguments...)
}

var merges = []string{"merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite", "concat", "set", "append", "prepend"}

func combine(terms ...term) (result term) {
	for _, t := range terms {
		result.gap = max(result.gap, t.gap)
		if len(result.made) < maxItems {
			result.made = append(result.made, t.made...)
		}
	}
	return result
}

func gather(function string, arguments []term) term {
	result := decided(len(arguments) > 0)
	result.parts = map[string]term{}
	for i, argument := range arguments {
		if function == "list" {
			result.parts[strconv.Itoa(i)] = argument
		} else if i%2 == 1 {
			result.parts[arguments[i-1].text] = argument
		}
	}
	if len(arguments) == 0 {
		// The template is about to fill it.
		return term{}
	}
	return result
}

func (w *tracer) index(from term, keys []term) term {
	for _, key := range keys {
		if !key.hasText {
			return term{gap: from.gap}
		}
		from = w.follow(from, key.text)
	}
	return from
}

// firstFilled has a gap only if nothing stands in for the empty values.
func firstFilled(choices []term) term {
	result := term{truth: empty}
	for _, choice := range choices {
		switch choice.truth {
		case filled:
			return choice
		case undecided:
			return term{made: choice.made}
		}
		result.gap = max(result.gap, choice.gap)
	}
	return result
}

// allFilled has a gap only if filling the gaps could make it hold.
func allFilled(conditions []term) term {
	result := term{truth: filled}
	for _, condition := range conditions {
		switch {
		case condition.truth == empty && condition.gap == noGap:
			return term{truth: empty}
		case condition.truth == empty, condition.truth == undecided && result.truth == filled:
			result.truth = condition.truth
		}
		result.gap = max(result.gap, condition.gap)
	}
	return result
}

func negate(t term) term {
	return term{truth: map[truth]truth{empty: filled, filled: empty}[t.truth], gap: t.gap}
}

func equal(a, b term) (result term) {
	if a.hasText && b.hasText {
		result = decided(a.text == b.text)
	}
	result.gap = cmp.Or(a.gap, b.gap)
	return result
}
