package graph

import (
	"fmt"
	"slices"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/pick"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// labelIndex is an inverted index, so that a selector meets only the objects that have its rarest label.
type labelIndex struct {
	labelsOf func(*object.Object) (*value.Node, bool)
	all      []*object.Object
	postings
	// anywhere holds the same postings without namespaces.
	anywhere func() postings
	// vague holds, by namespace, the objects whose labels are not all known.
	// Those whose namespace is unknown are under anyNamespace.
	vague map[string][]*object.Object
	typos lazy.Map[string, *nearmiss.Index]
	// matches and possibleMatches hold the results for selectors with many candidates, under their selectionKey.
	matches, possibleMatches lazy.Map[string, []*object.Object]
	vagueByLabel             PerGroup[string, vagueValues]
}

// postings lists the objects that have each label.
type postings map[label][]*object.Object

// label is a label within a namespace. With an empty key, it stands for all that is in the namespace.
type label struct{ namespace, key, value string }

func newLabelIndex(objects []*object.Object, labelsOf func(*object.Object) (*value.Node, bool)) *labelIndex {
	x := &labelIndex{labelsOf: labelsOf, vague: map[string][]*object.Object{}}
	for _, o := range objects {
		if _, indexed := labelsOf(o); indexed {
			x.all = append(x.all, o)
		}
	}
	slices.SortStableFunc(x.all, compareObjects)
	x.postings = x.post(func(o *object.Object) string { return o.Namespace })
	x.anywhere = sync.OnceValue(func() postings {
		return x.post(func(*object.Object) string { return anyNamespace })
	})
	for _, o := range x.all {
		if o.NamespaceUnknown {
			x.vague[anyNamespace] = append(x.vague[anyNamespace], o)
		} else if x.isVague(o) {
			x.vague[o.Namespace] = append(x.vague[o.Namespace], o)
		}
	}
	return x
}

func (x *labelIndex) labels(o *object.Object) *value.Node {
	labels, _ := x.labelsOf(o)
	return labels
}

func (x *labelIndex) post(namespaceOf func(*object.Object) string) postings {
	posted := make(postings, len(x.all))
	for _, o := range x.all {
		everything := label{namespace: namespaceOf(o)}
		posted[everything] = append(posted[everything], o)
		for key, text := range x.labels(o).Fields() {
			pair := label{everything.namespace, key, text.Text()}
			posted[pair] = append(posted[pair], o)
		}
	}
	return posted
}

func (x *labelIndex) isVague(o *object.Object) bool {
	labels := x.labels(o)
	if showsTooLittle(o) || labels.IsSet() && labels.Kind() != value.Map {
		return true
	}
	for key, text := range labels.Fields() {
		if !IsKnown(text) || value.HasPlaceholder(key) {
			return true
		}
	}
	return false
}

// showsTooLittle reports whether the object may have labels or ports that the input does not show.
func showsTooLittle(o *object.Object) bool {
	return o.Role == object.Fragment || o.Role == object.Opaque
}

func (x *labelIndex) posted(pair label) []*object.Object {
	if pair.namespace == anyNamespace {
		return x.anywhere()[pair]
	}
	return x.postings[pair]
}

// narrows reports whether only the objects that have the label, with one of its values, can meet the requirement.
func (r requirement) narrows() bool {
	return r.operator == "In" && registry.WorkloadsGiven(r.key) == nil
}

// candidates returns the lists that hold every match in the namespace and as little else as possible, and their size.
func (x *labelIndex) candidates(namespace string, requirements []requirement) (lists [][]*object.Object, size int) {
	everything := x.posted(label{namespace: namespace})
	lists = [][]*object.Object{everything}
	size = len(everything)
	for _, wanted := range requirements {
		if !wanted.narrows() {
			continue
		}
		having := make([][]*object.Object, len(wanted.values))
		count := 0
		for i, text := range wanted.values {
			having[i] = x.posted(label{namespace, wanted.key, text})
			count += len(having[i])
		}
		if count < size {
			lists = having
			size = count
		}
	}
	return lists, size
}

// selectionKey is equal for equal selectors that search the same namespaces.
func selectionKey(namespaces []string, requirements []requirement) string {
	key := fmt.Appendf(nil, "%q", namespaces)
	for _, wanted := range requirements {
		key = fmt.Appendf(key, "%q%s%q", wanted.key, wanted.operator, wanted.values)
	}
	return string(key)
}

func (x *labelIndex) match(o *object.Object, requirements []requirement) Match {
	workload := o.GroupKind
	if workload == kinds.Service {
		workload = kinds.GroupKind{}
	}
	match := matchAll(requirements, x.labels(o), workload)
	if showsTooLittle(o) {
		return max(match, Maybe)
	}
	return match
}

// matching lists the objects in the namespaces that surely meet the requirements. Equal selectors share a long list.
func (x *labelIndex) matching(namespaces []string, requirements []requirement) []*object.Object {
	if len(requirements) == 0 && len(namespaces) == 1 {
		return x.posted(label{namespace: namespaces[0]})
	}
	var lists [][]*object.Object
	total := 0
	for _, namespace := range namespaces {
		candidates, size := x.candidates(namespace, requirements)
		lists = append(lists, candidates...)
		total += size
	}
	search := func() []*object.Object {
		return pick.Where(slices.Concat(lists...), func(o *object.Object) bool { return x.match(o, requirements) == Yes })
	}
	if total <= smallGroup {
		return search()
	}
	return x.matches.Get(selectionKey(namespaces, requirements), search)
}

// perhapsMatching lists the objects of which too little is known to rule them out.
func (x *labelIndex) perhapsMatching(namespaces []string, requirements []requirement) []*object.Object {
	if len(x.vague) == 0 {
		return nil
	}
	return x.possibleMatches.Get(selectionKey(namespaces, requirements), func() []*object.Object {
		candidates := x.vagueCandidates(x.vague[anyNamespace], requirements)
		for _, namespace := range namespaces {
			if namespace == anyNamespace {
				candidates = x.vagueCandidates(x.all, requirements)
				break
			}
			candidates = slices.Concat(candidates, x.vagueCandidates(x.vague[namespace], requirements))
		}
		return pick.Where(candidates, func(o *object.Object) bool {
			match := x.match(o, requirements)
			return match == Maybe || match == Yes && o.NamespaceUnknown && !slices.Contains(namespaces, o.Namespace)
		})
	})
}

// vagueValues sorts the positions in a list of objects by the value of one label.
type vagueValues struct {
	byValue map[string][]int
	// unknown holds the objects for which that label may have any value.
	unknown []int
}

// vagueCandidates drops the objects whose known labels rule them out, and keeps the order of the others.
// One unknown label, such as a version on every workload, then does not make each selector meet every object.
func (x *labelIndex) vagueCandidates(objects []*object.Object, requirements []requirement) []*object.Object {
	var fewest [2][]int
	size := len(objects)
	for _, wanted := range requirements {
		if !wanted.isPair() || !wanted.narrows() {
			continue
		}
		values := x.vagueByLabel.Get(objects, wanted.key, func() vagueValues { return x.valuesOf(objects, wanted.key) })
		having := values.byValue[wanted.values[0]]
		if count := len(having) + len(values.unknown); count < size {
			fewest = [2][]int{having, values.unknown}
			size = count
		}
	}
	if size == len(objects) {
		return objects
	}
	positions := slices.Concat(fewest[:]...)
	slices.Sort(positions)
	candidates := make([]*object.Object, len(positions))
	for i, position := range positions {
		candidates[i] = objects[position]
	}
	return candidates
}

func (x *labelIndex) valuesOf(objects []*object.Object, key string) vagueValues {
	values := vagueValues{byValue: map[string][]int{}}
	for i, o := range objects {
		labels := x.labels(o)
		text := labels.Get(key)
		malformed := labels.IsSet() && labels.Kind() != value.Map
		if showsTooLittle(o) || malformed || !IsKnown(text) || text == nil && hasUnknownKey(labels) {
			values.unknown = append(values.unknown, i)
		} else {
			values.byValue[text.Text()] = append(values.byValue[text.Text()], i)
		}
	}
	return values
}

// misspellings lists the values of a label that are typos of the text.
func (x *labelIndex) misspellings(key, text string) []string {
	return x.typos.Get(key, func() *nearmiss.Index {
		var values []string
		for _, o := range x.all {
			if label := x.labels(o).Get(key); label.Str() != "" || value.IsSymbolic(label.Text()) {
				values = append(values, label.Text())
			}
		}
		slices.Sort(values)
		return nearmiss.NewIndex(slices.Compact(values))
	}).Typos(text)
}
