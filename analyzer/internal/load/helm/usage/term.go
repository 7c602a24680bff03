package usage

import (
	"maps"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// term is all that an expression may stand for. The zero term is unknown, and holds nothing of the values.
type term struct {
	// keys are the values that it may be.
	keys []*Key
	// top is set for a template's top object, to the key that its .Values is.
	top *Key
	// builtIn is its path from the top object if it lies beside the values, such as Capabilities.APIVersions.
	builtIn string
	// parts are the entries of a dict, or the items of a list by their index.
	parts map[string][]*term
	// made are the values that functions have turned into it.
	made []derivation
	// dumped is set for the text of a whole top object, whose values are not yet taken as read.
	dumped *Key
	// constant is its own value. A text has a wildcard for each piece that is computed.
	constant *value.Node
	// truth is what `if` makes of it, and subject the value that a comparison with it is about.
	truth   *Condition
	subject *Key
	// isCopy means that to change it leaves the values alone.
	isCopy     bool
	hasDefault bool
}

// derivation is a value after some functions.
type derivation struct {
	key        *Key
	functions  []string
	hasDefault bool
}

// wildcard stands for the computed piece of a text.
const wildcard = "\x00"

// maxChoices bounds what one term may stand for. Any further value counts as read.
const maxChoices = 64

func constant(kind value.Kind, text string, isFilled bool) *term {
	return &term{constant: new(value.NewScalar(kind, text, source.Span{})), truth: decided(isFilled)}
}

// pattern is the term's text, as far as it is known.
func (t *term) pattern() string {
	if t.constant == nil {
		return wildcard
	}
	return t.constant.Text()
}

func (t *term) isConstant() bool { return !strings.Contains(t.pattern(), wildcard) }

// asStep is the key that the term names.
func (t *term) asStep() string {
	if !t.isConstant() {
		return Any
	}
	return t.pattern()
}

func ofKeys(keys []*Key) *term {
	t := &term{keys: keys}
	if len(keys) == 1 {
		t.subject = keys[0]
		t.truth = &Condition{Operator: Filled, Key: keys[0]}
	}
	return t
}

// union returns a term that may be any of these.
func (w *walker) union(terms ...*term) *term {
	if len(terms) == 1 {
		return terms[0]
	}
	result := &term{}
	for _, t := range terms {
		w.absorb(result, t)
	}
	return result
}

// absorb lets a term also stand for another.
func (w *walker) absorb(into, other *term) {
	if into == other {
		return
	}
	if other.dumped != nil {
		w.readKey(other.dumped)
	}
	if into.top == nil {
		into.top = other.top
	} else if other.top != nil && other.top != into.top {
		w.readWhole(other)
	}
	into.keys = appendNew(w, into.keys, other.keys, w.readKey)
	into.made = slices.Concat(into.made, other.made)
	into.made = into.made[:min(len(into.made), maxChoices)]
	for name, parts := range other.parts {
		if into.parts == nil {
			into.parts = map[string][]*term{}
		}
		into.parts[name] = appendNew(w, into.parts[name], parts, w.readWhole)
	}
}

// appendNew adds what a list lacks, and hands what it has no room for to overflow.
func appendNew[T comparable](w *walker, list, more []T, overflow func(T)) []T {
	list = slices.Clip(list)
	for _, item := range more {
		w.steps++
		switch {
		case slices.Contains(list, item):
		case len(list) < maxChoices:
			list = append(list, item)
		default:
			overflow(item)
		}
	}
	return list
}

// child records that a key below another is read.
func (w *walker) child(parent *Key, name string) *Key {
	if parent.isChart && name == Global {
		parent = w.Values
	}
	key := parent.Children[name]
	if key == nil {
		key = &Key{Path: append(slices.Clip(parent.Path), name)}
		if parent.Children == nil {
			parent.Children = map[string]*Key{}
		}
		parent.Children[name] = key
	}
	if key.First.File == "" && len(w.frames) > 0 && w.guesses == 0 {
		key.First = w.here()
	}
	return key
}

func (w *walker) keyAt(from *Key, path []string) *Key {
	for _, step := range path {
		from = w.child(from, step)
	}
	return from
}

// builtIns are the fields of a template's top object beside its values.
var builtIns = []string{"Release", "Chart", "Capabilities", "Template", "Files", "Subcharts"}

// field reads one field of a term, or with Any each of them.
func (w *walker) field(from *term, name string) *term {
	w.steps++
	found := w.partsAt(from, name)
	isBuiltIn := slices.Contains(builtIns, name)
	switch {
	case from.builtIn != "":
		return w.builtInField(from, name)
	case from.top != nil && (name == "Values" || name == Any):
		found = append(found, ofKeys([]*Key{from.top}))
	case from.top != nil && isBuiltIn:
		found = append(found, &term{builtIn: name})
	case len(found) == 0 && (name == "Values" || isBuiltIn):
		// Either the dot was narrowed by mistake, or the top object came by a way that cannot be followed.
		w.narrowings += len(from.keys)
		return w.field(&term{top: w.chart}, name)
	}
	var keys []*Key
	for _, key := range from.keys {
		switch {
		case key.isChart && name == "AsMap":
			keys = append(keys, key)
		case key.isChart && slices.Contains([]string{"YAML", "Table", "PathValue"}, name):
			w.readKey(key)
		default:
			keys = append(keys, w.child(key, name))
		}
	}
	if len(keys) > 0 {
		found = append(found, ofKeys(keys))
	}
	return w.union(found...)
}

func (w *walker) partsAt(from *term, name string) (found []*term) {
	if name != Any {
		return slices.Concat(from.parts[name], from.parts[Any])
	}
	for _, part := range slices.Sorted(maps.Keys(from.parts)) {
		found = append(found, from.parts[part]...)
	}
	return found
}

func (w *walker) builtInField(from *term, name string) *term {
	path := from.builtIn + "." + name
	switch {
	case from.builtIn == "Subcharts":
		return &term{top: w.child(w.chart, name)}
	case path == "Template.BasePath":
		// It is that of the chart whose template is running, also in a helper of another chart.
		folder, _, _ := strings.Cut("/"+w.frames[0].file.Name, "/templates/")
		return constant(value.String, folder+"/templates", true)
	}
	return &term{builtIn: path}
}

// readWhole takes all that a term holds as read.
func (w *walker) readWhole(t *term) { w.readAll(t, map[*term]bool{}, true) }

// readBesideTop is readWhole for what the reader takes apart as a template does, so that its reads of .Values are seen.
func (w *walker) readBesideTop(t *term) { w.readAll(t, map[*term]bool{}, false) }

func (w *walker) readAll(t *term, seen map[*term]bool, withTop bool) {
	if seen[t] {
		return
	}
	seen[t] = true
	w.steps++
	if t.dumped != nil {
		w.readKey(t.dumped)
	}
	if t.top != nil && withTop {
		w.readKey(t.top)
	}
	for _, key := range t.keys {
		if withTop || !key.isChart {
			w.readKey(key)
		}
	}
	for _, parts := range t.parts {
		for _, part := range parts {
			w.readAll(part, seen, withTop)
		}
	}
}

func (w *walker) readKey(key *Key) {
	key.Whole = true
	if key.isChart {
		w.child(key, Global).Whole = true
	}
}

// test records that something depends on whether the term is empty, and returns that condition.
func (t *term) test() *Condition {
	for _, key := range t.keys {
		key.Tested = true
	}
	for _, made := range t.made {
		made.key.Tested = true
	}
	return t.truth
}

// derivations lists the values that printing the term shows.
func (t *term) derivations() []derivation {
	var shown []derivation
	for _, key := range t.keys {
		shown = append(shown, derivation{key: key})
	}
	shown = append(shown, t.made...)
	for i := range shown {
		shown[i].hasDefault = shown[i].hasDefault || t.hasDefault
	}
	return shown
}
