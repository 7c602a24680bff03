package graph

import (
	"slices"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// labelIndex is an inverted index, so that a selector meets only the objects that have its rarest label.
type labelIndex struct {
	labelsOf func(*object.Object) (*value.Node, bool)
	all      []*object.Object
	postings
	// anywhere holds the same postings without namespaces.
	anywhere func() postings
	// vague holds, by namespace, the objects whose labels are not all known. Those whose namespace is unknown are under anyNamespace.
	vague map[string][]*object.Object
	typos lazy[string, *nearmiss.Index]
}

type postings map[label][]*object.Object

// label with an empty key stands for all that is in the namespace.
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
	x.anywhere = sync.OnceValue(func() postings { return x.post(func(*object.Object) string { return anyNamespace }) })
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
		if !known(text) || value.HasPlaceholder(key) {
			return true
		}
	}
	return false
}

func showsTooLittle(o *object.Object) bool {
	return o.Role == object.Fragment || o.Role == object.Opaque
}

func (x *labelIndex) posted(pair label) []*object.Object {
	if pair.namespace == anyNamespace {
		return x.anywhere()[pair]
	}
	return x.postings[pair]
}

// candidates is the shortest list that holds every match in the namespace.
func (x *labelIndex) candidates(namespace string, requirements []requirement) []*object.Object {
	shortest := x.posted(label{namespace: namespace})
	for _, wanted := range requirements {
		if wanted.operator != "In" || workloadsGiven(wanted.key) != "" {
			continue
		}
		having := x.posted(label{namespace, wanted.key, wanted.values[0]})
		for _, text := range wanted.values[1:] {
			having = append(slices.Clip(having), x.posted(label{namespace, wanted.key, text})...)
		}
		if len(having) < len(shortest) {
			shortest = having
		}
	}
	return shortest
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

// matching lists the objects in the namespaces that surely meet the requirements.
func (x *labelIndex) matching(namespaces []string, requirements []requirement) []*object.Object {
	if len(requirements) == 0 && len(namespaces) == 1 {
		return x.posted(label{namespace: namespaces[0]})
	}
	var found []*object.Object
	for _, namespace := range namespaces {
		for _, o := range x.candidates(namespace, requirements) {
			if x.match(o, requirements) == Yes {
				found = append(found, o)
			}
		}
	}
	return found
}

// perhapsMatching returns an object of which too little is known to rule it out, and that the caller accepts.
func (x *labelIndex) perhapsMatching(namespaces []string, requirements []requirement, accept func(*object.Object) bool) *object.Object {
	if len(x.vague) == 0 {
		return nil
	}
	lists := [][]*object.Object{x.vague[anyNamespace]}
	for _, namespace := range namespaces {
		if lists = append(lists, x.vague[namespace]); namespace == anyNamespace {
			lists = [][]*object.Object{x.all}
			break
		}
	}
	for _, list := range lists {
		for _, o := range list {
			if match := x.match(o, requirements); (match == Maybe || match == Yes && o.NamespaceUnknown && !slices.Contains(namespaces, o.Namespace)) && accept(o) {
				return o
			}
		}
	}
	return nil
}

// misspellings lists the values of a label that are typos of the text.
func (x *labelIndex) misspellings(key, text string) []string {
	return x.typos.get(key, func() *nearmiss.Index {
		var values []string
		for _, o := range x.all {
			if text := x.labels(o).Get(key).Str(); text != "" {
				values = append(values, text)
			}
		}
		slices.Sort(values)
		return nearmiss.NewIndex(slices.Compact(values))
	}).Typos(text)
}
