package registry

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
)

// byKind files rows under the kinds that they are for.
type byKind[Row any] struct {
	exact    map[kinds.GroupKind][]Row
	patterns []Pair[kinds.GroupKind, Row]
	custom   lazy.Map[kinds.GroupKind, []Row]
}

func (b *byKind[Row]) add(kind kinds.GroupKind, row Row) {
	if strings.Contains(kind.Kind+kind.Group, "*") {
		b.patterns = append(b.patterns, Pair[kinds.GroupKind, Row]{kind, row})
		return
	}
	if b.exact == nil {
		b.exact = map[kinds.GroupKind][]Row{}
	}
	b.exact[kind] = append(b.exact[kind], row)
}

// of lists the rows for a kind. A pattern never matches a built-in one.
func (b *byKind[Row]) of(kind kinds.GroupKind) []Row {
	if len(b.patterns) == 0 || kind.BuiltIn() {
		return b.exact[kind]
	}
	return b.custom.Get(kind, func() []Row {
		rows := slices.Clip(b.exact[kind])
		for _, pattern := range b.patterns {
			if matchesKind(pattern.Key, kind) {
				rows = append(rows, pattern.Value)
			}
		}
		return rows
	})
}

func matchesKind(pattern, kind kinds.GroupKind) bool {
	return Pattern(pattern.Kind).Matches(kind.Kind) && Pattern(pattern.Group).Matches(kind.Group)
}

// Rows holds references and producers by the kind that they start from. Those of a team's configuration add to the
// built-in ones, so its methods answer with both. A nil Rows adds nothing.
type Rows struct {
	references byKind[*Edge]
	producers  byKind[*Producer]
}

// AddReferences files the rows, and returns them with one path each.
func (r *Rows) AddReferences(rows ...*Edge) []*Edge {
	rows = withOnePath(rows)
	for _, row := range rows {
		for _, from := range row.From {
			r.references.add(from, row)
		}
	}
	return rows
}

// AddProducers files the rows.
func (r *Rows) AddProducers(rows ...*Producer) {
	for _, row := range rows {
		r.producers.add(row.From, row)
	}
}

// EdgesFrom lists the references of one kind, or those of PodSpec.
func (r *Rows) EdgesFrom(kind kinds.GroupKind) []*Edge {
	if r == nil {
		return EdgesFrom(kind)
	}
	return append(slices.Clip(EdgesFrom(kind)), r.references.of(kind)...)
}

// ProducersFrom lists what controllers make from an object of this kind.
func (r *Rows) ProducersFrom(kind kinds.GroupKind) []*Producer {
	builtIn := loaded().rows.producers.of(kind)
	if r == nil {
		return builtIn
	}
	return append(slices.Clip(builtIn), r.producers.of(kind)...)
}
