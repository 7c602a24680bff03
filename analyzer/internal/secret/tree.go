package secret

import (
	"fmt"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/value"
)

// walker sorts the keys and values of a tree into those that are secret and those that are not.
type walker struct {
	secret func(text string, known strength)
	plain  func(text string)
	// inValues marks Helm values, whose keys follow no schema.
	inValues bool
}

// place is what the way to a value says of it.
type place struct {
	section section
	name    likelihood
	// inSecret marks the top of a patch for a Secret, which need not state its kind.
	inSecret bool
}

// isLoneWord holds for a Helm value under a vague key that is one long word. The name of a Secret has no capitals,
// is short or has dashes, and that of a key in it says what it holds.
func isLoneWord(key, text string) bool {
	if key == "key" || !isPlainWord(text) || hasStem(text) {
		return false
	}
	return len(text) >= 12 || len(text) >= pieceLength && (isUnusual(text) || strings.EqualFold(key, "secretKey"))
}

func (w walker) walk(node *value.Node, at place) {
	switch node.Kind() {
	case value.Absent, value.Null:
	case value.Map:
		w.walkMap(node, at)
	case value.List:
		for i := range node.Len() {
			item := at
			if !strings.HasPrefix(node.Index(i).Text(), "-") {
				item.name = max(at.name, likelihoodOfFlag(node.Index(i-1).Text()))
			}
			w.walk(node.Index(i), item)
		}
	default:
		w.scalar(node, at)
	}
}

func (w walker) walkMap(node *value.Node, at place) {
	kind := node.Get("kind").Text()
	if kind == "CustomResourceDefinition" {
		// A schema describes passwords, and has none.
		w.walk(node.Get("metadata"), at)
		return
	}
	inSecret := at.inSecret || resembles(kind, "Secret")
	variable := variableOf(node)
	var previous *value.Node
	previousIsSecret := false
	for key, field := range node.Fields() {
		inner := place{section: at.section.enter(key, inSecret), name: likelihoodIn(node, key, variable, at.name)}
		if key == "value" && node.Get("op") != nil {
			inner = patchedPlace(node.Get("path").Text(), inSecret)
		}
		inData := at.section == secretData || at.section == generator || at.section.listsPaths()
		switch {
		case previousIsSecret && !field.IsSet() && field.KeySpan().Line == previous.KeySpan().Line:
			// A comma in a password ends the value, and makes a key of the rest.
			w.secret(key, credential)
			inner.name = certain
		case at.name == certain && node.Len() == 1 && !field.IsSet() && likelihoodOf(key) == unrelated:
			// YAML reads a password in braces as a map.
			w.secret(key, credential)
		case inData && (looksSecret(key) || !isName(key) && (at.section != secretData || !field.IsSet())),
			!field.IsSet() && !isName(key) && inner.name >= possible && looksSecret(key):
			w.literal(key)
		case !field.IsSet() && likelihoodOf(variable) >= possible && !isName(key):
			// The space after value: is missing.
			w.secret(key[strings.IndexAny(key, ":= ")+1:], credential)
		default:
			w.plain(key)
		}
		w.walk(field, inner)
		previous = field
		previousIsSecret = inner.name == certain || inner.section == secretData && at.section == secretData
	}
}

// variableOf gives the name of a map that is a variable with a credential-like name.
func variableOf(node *value.Node) string {
	for key, field := range node.Fields() {
		if hasStem(field.Text()) && resembles(key, "name") {
			return field.Text()
		}
	}
	return ""
}

// likelihoodIn judges a field by its key, its siblings and its parent.
func likelihoodIn(holder *value.Node, key, variable string, parent likelihood) likelihood {
	name := below(parent, key)
	if variable != "" && setsVariable(key, variable) && (holder.Get(key).Len() == 0 || setsVariable(key, "")) {
		name = max(name, likelihoodOf(variable))
	}
	if strings.EqualFold(key, "secretKey") && holder.Get("accessKey") != nil {
		return certain
	}
	return name
}

// patchedPlace is where a JSON patch puts its value.
func patchedPlace(pointer string, inSecret bool) (at place) {
	for step := range strings.SplitSeq(pointer, "/") {
		at = place{section: at.section.enter(step, inSecret), name: likelihoodOf(step)}
	}
	return at
}

func (w walker) scalar(node *value.Node, at place) {
	text := node.Text()
	switch {
	case at.section == generator && (node.Key() == "" || resembles(node.Key(), "literals")):
		w.literal(text)
	case at.section.listsPaths():
		part := at.section.inPath(text)
		w.secret(text[part.Start:part.End], credential)
		w.plain(text[:part.Start] + text[part.End:])
	case isCredential(at.name, text), w.inValues && at.name == possible && isLoneWord(node.Key(), text):
		w.secret(text, credential)
		w.secret(node.Canonical(), credential)
		if number, isNumber := node.Float(); isNumber && w.inValues {
			// Helm reads every number as a float, and prints a long one with an exponent.
			w.secret(fmt.Sprint(number), credential)
		}
	case node.IsSecret(), at.section == secretData, at.section == generator:
		w.secret(text, setting)
		w.secret(node.Canonical(), setting)
	default:
		w.plain(text)
	}
}

func (w walker) literal(line string) {
	name, content, slipped := splitLiteral(line)
	text := line[content.Start:content.End]
	if !slipped {
		w.secret(text, strengthOf(likelihoodOf(name)))
		return
	}
	w.secret(text, credential)
	// This is the part that Kustomize makes a key of.
	key, _, _ := strings.Cut(text, "=")
	w.secret(key, credential)
}

// IsCredential reports whether a field holds one by its name, or by that of the variable whose value it is.
func IsCredential(holder, field *value.Node) bool {
	return isCredential(likelihoodIn(holder, field.Key(), variableOf(holder), unrelated), field.Text())
}
