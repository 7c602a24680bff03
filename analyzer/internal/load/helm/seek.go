package helm

import (
	"slices"
	"strings"
	"unicode"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// A fetched chart's templates are not the user's to edit, and many build their output in ways that no trace can follow.
// So a faulty value that is still in such a template is sought among the user's own values.

// invalidField is the rule for a value that the server refuses.
const invalidField = "invalid-field"

// seek moves a finding that stands in a fetched file to the value of the user's that is most like the faulty one.
func (r *release) seek(found *finding.Finding) {
	if !r.isFetched(found.At.File()) {
		return
	}
	if found.Rule == finding.RenderFailed && found.Object == "" {
		r.seekQuoted(found)
	}
	if found.Root == nil || found.Path.Exact == "" {
		return
	}
	node, exists := found.Root.Find(found.Path.Exact)
	if !exists {
		return
	}
	faulty := located{node: node}
	walkLocated(found.Root, nil, func(at located) {
		if at.node == node {
			faulty.names = append(slices.Clone(at.names), found.Root.Get("metadata", "name").Text())
			faulty.field = at.field
		}
	})
	var best *value.Node
	bestScore, bestOnKey := 0, false
	// The values that win come first, and keep a tie.
	for _, root := range append(r.overrides(), r.defaults()) {
		walkLocated(root, nil, func(setting located) {
			fits, onKey := setting.mayGive(faulty, found.Rule)
			if !fits || !r.isUsers(setting.node) {
				return
			}
			if score := setting.likeness(faulty, onKey); score > bestScore {
				best, bestScore, bestOnKey = setting.node, score, onKey
			}
		})
	}
	switch {
	case best == nil:
	case bestOnKey:
		moveTo(found, best.KeySpan(), usedHere)
	default:
		moveTo(found, best.Span(), usedHere)
	}
}

var quotedWord = lazy.Regexp(`['"]([^'"\s]+)['"]`)

// seekQuoted moves a failure to the one value of the user's that its message quotes.
// A word that is also a key only says where the chart was looking.
func (r *release) seekQuoted(found *finding.Finding) {
	var settings []*value.Node
	for _, match := range quotedWord().FindAllStringSubmatch(found.Message, -1) {
		var equal []*value.Node
		isKey := false
		for _, root := range r.overrides() {
			walkLocated(root, nil, func(setting located) {
				isKey = isKey || setting.node.Key() == match[1]
				if setting.node.Text() == match[1] && r.isUsers(setting.node) {
					equal = append(equal, setting.node)
				}
			})
		}
		if !isKey {
			settings = append(settings, equal...)
		}
	}
	if len(settings) == 1 {
		moveTo(found, settings[0].Span(), usedHere)
	}
}

func (r *release) isUsers(setting *value.Node) bool {
	return setting.Origin() != nil && !r.isFetched(setting.Origin().File)
}

func (r *release) isFetched(file string) bool { return r.SourceOf(file) != "" }

// located is a value with the way to it.
type located struct {
	node *value.Node
	// field is its key, or for an item that of its list.
	field string
	// names are the keys that lead to it, and the names of the items on the way.
	names []string
}

// walkLocated visits all that lies below a node. The names are only good during the visit.
func walkLocated(node *value.Node, names []string, visit func(located)) {
	for key, field := range node.Fields() {
		below := append(slices.Clip(names), key)
		visit(located{field, key, below})
		walkLocated(field, below, visit)
	}
	for item := range node.Items() {
		below := names
		if name := item.Get("name").Str(); name != "" {
			below = append(slices.Clip(names), name)
		}
		visit(located{item, node.Key(), below})
		walkLocated(item, below, visit)
	}
}

// mayGive reports whether a chart may have made the faulty value of this setting, and whether of its key.
func (setting located) mayGive(faulty located, rule string) (fits, onKey bool) {
	sameField := setting.field == faulty.field
	text := faulty.node.Text()
	switch {
	case rule == unknownField:
		return sameField && setting.node.Key() != "", true
	case faulty.node.Len() > 0:
		return sameField && setting.node.Len() > 0 && holds(faulty.node, setting.node), false
	case text == "":
		return sameField && setting.node.Equal(faulty.node), false
	case setting.node.Text() == text || setting.node.Equal(faulty.node):
		// Words such as true, 1 and http are everywhere, so it takes more than equality unless the server refuses the value.
		isTelling := rule == invalidField && faulty.node.Kind() != value.Bool && len(text) > 1
		return isTelling || sameField || sharesWord(setting.field, faulty.field) || isNameFor(setting, faulty), false
	}
	// Charts often turn a map into a list of named items.
	return rule == invalidField && faulty.field == "name" && setting.node.Key() == text, true
}

// isNameFor is for a setting such as existingSecret, which gives the name under secretKeyRef.
func isNameFor(setting, faulty located) bool {
	return slices.ContainsFunc(faulty.names[max(0, len(faulty.names)-3):len(faulty.names)-1], func(name string) bool {
		return sharesWord(setting.field, name)
	})
}

// likeness is higher for a setting whose way has more names in common with that of the faulty value. It is at least 1.
func (setting located) likeness(faulty located, onKey bool) int {
	score := 1
	if setting.field == faulty.field {
		score += 2
	}
	if onKey && setting.node.Equal(faulty.node) {
		score += 2
	}
	for _, name := range setting.names {
		// A chart puts the name of the release before that of an object.
		if slices.ContainsFunc(faulty.names, func(other string) bool { return other == name || strings.HasSuffix(other, "-"+name) }) {
			score++
		}
	}
	return score
}

func sharesWord(key, other string) bool {
	words := wordsOf(other)
	return slices.ContainsFunc(wordsOf(key), func(word string) bool { return slices.Contains(words, word) })
}

// wordsOf splits a key in camel case.
func wordsOf(key string) []string {
	var spaced strings.Builder
	for _, letter := range key {
		if unicode.IsUpper(letter) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(letter))
	}
	return strings.Fields(spaced.String())
}
