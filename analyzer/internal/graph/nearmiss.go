package graph

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/pick"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// withKindWords lists the names that equal this one once a word for the kind is dropped from either.
func withKindWords(name string, words []string) []string {
	stem := name
	for _, word := range words {
		if shorter, ok := strings.CutSuffix(name, "-"+word); ok {
			stem = shorter
		} else if shorter, ok := strings.CutPrefix(name, word+"-"); ok && stem == name {
			stem = shorter
		}
	}
	names := []string{stem}
	for _, word := range words {
		names = append(names, stem+"-"+word)
	}
	return slices.DeleteFunc(names, func(other string) bool { return other == name })
}

// mayMean is mayReach for a near miss. A deployer's own name is none for what it depends on.
func (r *Reference) mayMean(o *object.Object) bool { return o != r.From && r.mayReach(o) }

// nearMiss looks within the unit for the object that the author most probably meant.
func (s *Scope) nearMiss(ref *Reference) Evidence {
	if ref.Selector != nil {
		return s.nearSelection(ref)
	}
	names := s.own().spellingsIn(ref.GroupKind, ref.query().namespace)
	if o := pick.FirstWhere(names.byName[ref.name], ref.mayMean); o != nil {
		return Evidence{Reason: Renamed, Candidate: o}
	}
	if miss := s.inOtherNamespace(ref); miss.Reason != found {
		return miss
	}
	if o := s.ofOtherKind(ref); o != nil {
		return Evidence{Reason: OtherKind, Candidate: o}
	}
	for _, name := range names.typos.Typos(ref.name) {
		if o := pick.FirstWhere(names.byName[name], ref.mayMean); o != nil {
			return Evidence{Reason: Misspelt, Candidate: o}
		}
	}
	for _, name := range withKindWords(ref.name, registry.NameWords(ref.GroupKind)) {
		if o := s.firstUnreferenced(ref, names.byName[name]); o != nil {
			return Evidence{Reason: Misspelt, Candidate: o}
		}
	}
	return Evidence{}
}

func (s *Scope) inOtherNamespace(ref *Reference) Evidence {
	if ref.namespaceGuessed {
		return Evidence{}
	}
	namesakes := s.own().inAnyNamespace(ref.query())
	candidates := s.movable.Get(namesakes, ref.Edge.Usage, func() []*object.Object {
		return pick.Where(s.unreferenced(ref, namesakes), func(o *object.Object) bool {
			return !o.NamespaceGuessed && !isReplicated(o)
		})
	})
	o := pick.FirstWhere(candidates, func(o *object.Object) bool {
		return !slices.Contains(ref.namespaces(), o.Namespace) && ref.mayMean(o)
	})
	if o == nil {
		return Evidence{}
	}
	return Evidence{Reason: OtherNamespace, Candidate: o}
}

// isReplicated reports whether a controller copies the object into other namespaces.
func isReplicated(o *object.Object) bool {
	for key := range o.Get("metadata", "annotations").Fields() {
		if registry.IsCopyingAnnotation(key) {
			return true
		}
	}
	return false
}

func (s *Scope) ofOtherKind(ref *Reference) *object.Object {
	isMentionedIn := func(namespace string) bool {
		return s.usage().mentioned[object.Key{GroupKind: ref.GroupKind, Namespace: namespace, Name: ref.name}]
	}
	if isMentionedIn("") || isMentionedIn(ref.Namespace) {
		// A custom resource names this very kind too, and may make it.
		return nil
	}
	for _, other := range registry.Family(ref.GroupKind) {
		var namesakes []*object.Object
		switch {
		case !s.isNamespaced(other):
			namesakes = s.own().byKey[object.Key{GroupKind: other, Name: ref.name}]
		case ref.From.Namespaced():
			namesakes = s.own().byKey[object.Key{GroupKind: other, Namespace: ref.From.Namespace, Name: ref.name}]
		default:
			namesakes = s.own().named(other, ref.name)
		}
		if o := s.firstUnreferenced(ref, namesakes); o != nil {
			return o
		}
	}
	return nil
}

// nameLabels all say which application a pod belongs to, so people mix them up.
var nameLabels = []string{"app", "name", "k8s-app", "app.kubernetes.io/name"}

func (s *Scope) nearSelection(ref *Reference) Evidence {
	if miss := s.inOtherNamespace(ref); miss.Reason != found {
		return miss
	}
	labels := s.own().selectable(ref.GroupKind)
	requirements := ref.Selector.requirements
	for i, wanted := range requirements {
		if !wanted.isPair() {
			continue
		}
		for _, instead := range alternativesTo(wanted, labels) {
			changed := slices.Clone(requirements)
			changed[i] = instead
			if o := s.firstUnreferenced(ref, labels.matching(ref.namespaces(), changed)); o != nil {
				return Evidence{Reason: Misspelt, Candidate: o}
			}
		}
	}
	byWrongLabels := s.own().nonSelectableLabels(ref.GroupKind).matching(ref.namespaces(), requirements)
	if o := s.firstUnreferenced(ref, byWrongLabels); o != nil {
		return Evidence{Reason: WrongLabels, Candidate: o}
	}
	return Evidence{}
}

// alternativesTo lists the requirements that the author may have meant in place of this one.
func alternativesTo(wanted requirement, labels *labelIndex) []requirement {
	var alternatives []requirement
	text := wanted.values[0]
	words := slices.Concat(registry.NameWords(kinds.Service), registry.NameWords(kinds.Deployment))
	for _, other := range slices.Concat(labels.misspellings(wanted.key, text), withKindWords(text, words)) {
		alternatives = append(alternatives, requirement{wanted.key, "In", []string{other}})
	}
	if slices.Contains(nameLabels, wanted.key) {
		for _, key := range nameLabels {
			if key != wanted.key {
				alternatives = append(alternatives, requirement{key, "In", wanted.values})
			}
		}
	}
	return alternatives
}

// Closest returns the object whose labels come nearest to a selector that matches nothing, and those labels.
func (s *Scope) Closest(ref *Reference) (*object.Object, *value.Node) {
	const examinedPerLabel = 32
	labels := s.own().selectable(ref.GroupKind)
	if ref.Candidate != nil {
		return ref.Candidate, labels.labels(ref.Candidate)
	}
	namespace := ref.namespaces()[0]
	lists := [][]*object.Object{
		s.own().named(kinds.Deployment, ref.From.Name),
		s.own().named(kinds.StatefulSet, ref.From.Name),
		s.own().named(ref.GroupKind, ref.From.Name),
	}
	for _, wanted := range ref.Selector.requirements {
		if wanted.isPair() {
			lists = append(lists, labels.posted(label{namespace, wanted.key, wanted.values[0]}))
		}
	}
	var closest *object.Object
	fewest := len(ref.Selector.requirements) + 1
	for _, list := range append(lists, labels.posted(label{namespace: namespace})) {
		for _, o := range list[:min(len(list), examinedPerLabel)] {
			own, indexed := labels.labelsOf(o)
			if !indexed || o.MadeBy != nil || o.Namespace != namespace && namespace != anyNamespace {
				continue
			}
			if unmet := len(ref.Selector.Unmet(own, o.GroupKind).requirements); unmet < fewest {
				closest = o
				fewest = unmet
			}
		}
	}
	if closest == nil {
		return nil, nil
	}
	return closest, labels.labels(closest)
}

// Siblings lists the unit's objects of the kind sought, in the namespace sought, by name.
func (s *Scope) Siblings(ref *Reference) []*object.Object {
	return s.own().spellingsIn(ref.GroupKind, ref.query().namespace).sorted
}
