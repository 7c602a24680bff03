package usage

import (
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// call knows the functions of Go, Sprig and Helm that test, choose or gather values. Any other reads all of its arguments.
func (w *walker) call(function string, arguments []*term) *term {
	name := function
	if rest, found := strings.CutPrefix(function, "must"); found && rest != "" {
		name = strings.ToLower(rest[:1]) + rest[1:]
	}
	if name == "dict" || name == "list" || name == "tuple" {
		return gather(name, arguments)
	}
	if len(arguments) == 0 {
		return &term{}
	}
	for _, known := range []func(string, []*term) *term{w.choose, w.compare, w.access, w.reshape, w.execute} {
		if result := known(name, arguments); result != nil {
			return result
		}
	}
	return w.transform(function, arguments)
}

func gather(function string, arguments []*term) *term {
	result := &term{parts: map[string][]*term{}, isCopy: true}
	for i, argument := range arguments {
		if function != "dict" {
			result.parts[strconv.Itoa(i)] = []*term{argument}
		} else if i%2 == 1 {
			name := arguments[i-1].asStep()
			result.parts[name] = append(result.parts[name], argument)
		}
	}
	return result
}

func tests(arguments []*term) (conditions []*Condition) {
	for _, argument := range arguments {
		conditions = append(conditions, argument.test())
	}
	return conditions
}

// choose is for the functions that go by which arguments are empty.
func (w *walker) choose(function string, arguments []*term) *term {
	result := &term{}
	choices := arguments
	switch function {
	case "not", "empty":
		return &term{truth: not(arguments[0].test())}
	case "and":
		result.truth = bounded(all(tests(arguments)...))
	case "or", "coalesce", "default":
		if function == "default" {
			choices = slices.Clone(arguments)
			slices.Reverse(choices)
		}
		result.truth = bounded(either(tests(choices)...))
		result.subject = choices[0].subject
		result.hasDefault = true
	case "ternary":
		arguments[len(arguments)-1].test()
		choices = arguments[:len(arguments)-1]
		result.hasDefault = true
	default:
		return nil
	}
	for _, choice := range choices {
		w.absorb(result, choice)
	}
	return result
}

// compare is for the functions that only ask something of a value.
func (w *walker) compare(function string, arguments []*term) *term {
	first, last := arguments[0], arguments[len(arguments)-1]
	switch function {
	case "eq", "ne":
		tests(arguments)
		var alternatives []*Condition
		for _, other := range arguments[1:] {
			alternatives = append(alternatives, equality(first, other))
		}
		if function == "ne" {
			return &term{truth: not(either(alternatives...))}
		}
		return &term{truth: either(alternatives...)}
	case "gt", "lt", "ge", "le":
		tests(arguments)
		if function == "lt" || function == "le" {
			first, last = last, first
		}
		return &term{truth: order(first, last, function == "ge" || function == "le")}
	case "contains":
		tests(arguments)
		return &term{truth: equality(first, last)}
	case "len":
		w.field(last, Any)
		return &term{truth: last.test(), builtIn: length}
	case "kindIs", "typeIs", "typeIsLike", "kindOf", "typeOf":
		last.test()
		for _, key := range last.keys {
			key.Polymorphic = true
		}
		return &term{}
	}
	return nil
}

// length marks the result of len, whose truth is that of its argument.
const length = "len"

func equality(a, b *term) *Condition {
	if a.isConstant() {
		a, b = b, a
	}
	for _, key := range a.keys {
		key.Compared = key.Compared || b.constant.Kind() == value.String
		key.Numeric = key.Numeric || b.constant.Kind() == value.Int
	}
	switch {
	case !b.isConstant():
		return nil
	case a.isConstant():
		return decided(a.pattern() == b.pattern())
	case a.builtIn == length && b.pattern() == "0", a.subject != nil && b.pattern() == "":
		return not(a.truth)
	case a.subject == nil:
		return nil
	}
	return &Condition{Operator: Equals, Key: a.subject, Constant: b.constant}
}

// order is the condition that a value is greater than a constant.
func order(greater, lesser *term, orEqual bool) *Condition {
	limit, isNumber := lesser.constant.Int()
	if orEqual {
		limit--
	}
	switch {
	case !isNumber:
		return nil
	case greater.builtIn == length && limit == 0:
		return greater.truth
	case greater.subject == nil:
		return nil
	}
	greater.subject.Numeric = true
	bound := value.NewScalar(value.Int, strconv.FormatInt(limit, 10), source.Span{})
	return &Condition{Operator: Exceeds, Key: greater.subject, Constant: &bound}
}

// access is for the functions that take a part of a map or of a list.
func (w *walker) access(function string, arguments []*term) *term {
	first, last := arguments[0], arguments[len(arguments)-1]
	switch function {
	case "index", "get":
		return w.index(first, arguments[1:])
	case "hasKey":
		return &term{truth: w.index(first, arguments[1:]).test()}
	case "dig":
		steps := max(0, len(arguments)-2)
		return w.choose("default", []*term{arguments[steps], w.index(last, arguments[:steps])})
	case "first", "last":
		return w.field(last, Any)
	case "keys":
		w.field(w.union(arguments...), Any)
		return &term{}
	case "pluck":
		return listOf(w.index(w.union(arguments[1:]...), arguments[:1]))
	case "pick":
		picked := &term{parts: map[string][]*term{}, isCopy: true}
		for _, name := range arguments[1:] {
			picked.parts[name.asStep()] = []*term{w.field(first, name.asStep())}
		}
		return picked
	}
	return nil
}

func (w *walker) index(from *term, steps []*term) *term {
	for _, step := range steps {
		name := step.asStep()
		if step.constant.Kind() == value.Int && from.parts[name] == nil {
			name = Any
		}
		from = w.field(from, name)
	}
	return from
}

func listOf(items ...*term) *term { return &term{parts: map[string][]*term{Any: items}, isCopy: true} }

// reshape is for the functions that make a map or a list of others.
func (w *walker) reshape(function string, arguments []*term) *term {
	first := arguments[0]
	switch function {
	case "deepCopy", "omit":
		copied := &term{isCopy: true, truth: first.truth}
		w.absorb(copied, first)
		return copied
	case "values", "rest", "initial", "reverse", "concat", "compact":
		return listOf(w.field(w.union(arguments...), Any))
	case "append", "prepend", "push":
		return listOf(append([]*term{w.field(first, Any)}, arguments[1:]...)...)
	case "merge", "mergeOverwrite":
		return w.merge(first, arguments[1:])
	case "set", "unset":
		w.set(first, arguments[1:])
		return first
	}
	return nil
}

// merge changes its first argument. If that is one of the values, any template may read the others through it.
func (w *walker) merge(into *term, others []*term) *term {
	if !into.isCopy {
		w.SharesState = w.SharesState || into.top != nil || slices.ContainsFunc(into.keys, func(key *Key) bool { return key.isChart })
		for _, key := range into.keys {
			key.Assigned = true
		}
		for _, other := range others {
			w.readBesideTop(other)
		}
		into = w.union(into, &term{})
	}
	conditions := []*Condition{into.truth}
	for _, other := range others {
		conditions = append(conditions, other.truth)
		w.absorb(into, other)
	}
	into.truth = bounded(either(conditions...))
	return into
}

// set takes the new entry as read, since the map may have other names that do not learn of it.
func (w *walker) set(into *term, entry []*term) {
	if len(entry) == 0 {
		return
	}
	name := entry[0].asStep()
	for _, key := range into.keys {
		w.child(key, name).Assigned = true
	}
	w.SharesState = w.SharesState || !into.isCopy && (into.top != nil || len(into.keys) > 0)
	for _, content := range entry[1:] {
		w.readBesideTop(content)
		if slices.ContainsFunc(content.keys, func(key *Key) bool { return key.isChart }) && name != "Values" {
			w.readWhole(content)
		}
		w.absorb(into, &term{parts: map[string][]*term{name: {content}}})
	}
}

// execute is for Helm's own functions.
func (w *walker) execute(function string, arguments []*term) *term {
	first, last := arguments[0], arguments[len(arguments)-1]
	switch function {
	case "include":
		w.include(first.pattern(), last)
		return &term{}
	case "tpl":
		w.readBesideTop(last)
		w.readMentions(w.chart, first.pattern())
		return w.transform(function, arguments[:1])
	case "required":
		w.record(w.passed(function, last), Print{InText: true})
		return last
	case "fail":
		w.Refusals = append(w.Refusals, w.guard)
		return &term{}
	}
	return nil
}

var formatVerb = lazy.Regexp(`%[-+# 0-9.]*[a-zA-Z]`)

// transform reads all of its arguments, and keeps what can be told of the result.
func (w *walker) transform(function string, arguments []*term) *term {
	last := arguments[len(arguments)-1]
	switch {
	case function == "toYaml" && last.top != nil && len(last.parts)+len(last.keys) == 0:
		return &term{dumped: last.top}
	case last.dumped != nil && (function == "indent" || function == "nindent"):
		return last
	}
	for _, argument := range arguments {
		w.readWhole(argument)
	}
	result := w.passed(function, arguments...)
	switch function {
	case "int", "int64", "float64", "add", "sub", "mul", "div", "max", "min":
		for _, made := range result.made {
			made.key.Numeric = true
		}
		if len(arguments) == 1 {
			result.subject = last.subject
			result.truth = last.truth
			result.builtIn = last.builtIn
		}
	case "toString", "lower", "trim", "tpl":
		result.subject = last.subject
		result.truth = last.truth
	case "print":
		var text strings.Builder
		for _, argument := range arguments {
			text.WriteString(argument.pattern())
		}
		result.constant = textOf(text.String())
	case "printf":
		rest := arguments[1:]
		result.constant = textOf(formatVerb().ReplaceAllStringFunc(arguments[0].pattern(), func(string) string {
			if len(rest) == 0 {
				return wildcard
			}
			next := rest[0]
			rest = rest[1:]
			return next.pattern()
		}))
	}
	return result
}

// textOf gives up on a long text, which is no name, and which a loop could double without end.
func textOf(text string) *value.Node {
	const longest = 1000
	if len(text) > longest {
		return nil
	}
	return new(value.NewScalar(value.String, text, source.Span{}))
}

// passed returns the term that a function makes of some others.
func (w *walker) passed(function string, arguments ...*term) *term {
	const longestChain = 16
	result := &term{}
	for _, argument := range arguments {
		for _, made := range argument.derivations() {
			if len(result.made) < maxChoices && len(made.functions) < longestChain {
				made.functions = append(slices.Clip(made.functions), function)
				result.made = append(result.made, made)
			}
		}
	}
	return result
}
