package graph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Selector is a label selector whose parts may be unknown, which apimachinery's cannot be.
type Selector struct {
	requirements []requirement
	// Unknown means that some requirements are not known, and are left out.
	Unknown bool
	secret  bool
	// namespaces are those searched, if not the reference's own.
	namespaces []string
}

const anyNamespace = "*"

type requirement struct {
	key, operator string
	values        []string
}

// Match is the answer to whether a selector fits a set of labels.
type Match uint8

// The answer is Maybe where labels or requirements are unknown.
const (
	No Match = iota
	Maybe
	Yes
)

// ParseSelector reads a map of labels if plain, else one with matchLabels and matchExpressions.
// It returns nil for a selector that is absent or malformed.
func ParseSelector(node *value.Node, plain bool) *Selector {
	s := &Selector{Unknown: node.IsUnknown(), secret: node.IsSecret()}
	switch {
	case s.Unknown:
		return s
	case node.Kind() != value.Map:
		return nil
	case plain:
		return s.addPairs(node)
	}
	for key, field := range node.Fields() {
		switch {
		case field.IsUnknown():
			s.Unknown = true
		case !field.IsSet():
		case key == "matchLabels" && field.Kind() == value.Map:
			s = s.addPairs(field)
		case key == "matchExpressions" && field.Kind() == value.List:
			s = s.addExpressions(field)
		default:
			return nil
		}
		if s == nil {
			return nil
		}
	}
	return s
}

func (s *Selector) addPairs(pairs *value.Node) *Selector {
	s.requirements = slices.Grow(s.requirements, pairs.Len())
	for key, label := range pairs.Fields() {
		s.secret = s.secret || label.IsSecret()
		switch {
		case value.IsSymbolic(label.Text()) && !value.HasPlaceholder(key):
			s.requirements = append(s.requirements, requirement{key, "In", []string{label.Text()}})
		case !IsKnown(label) || value.HasPlaceholder(key):
			s.Unknown = true
		case label.Kind() == value.String || label.Kind() == value.Null:
			s.requirements = append(s.requirements, requirement{key, "In", []string{label.Str()}})
		default:
			return nil
		}
	}
	return s
}

func (s *Selector) addExpressions(expressions *value.Node) *Selector {
	for expression := range expressions.Items() {
		wanted := requirement{key: expression.Get("key").Str(), operator: expression.Get("operator").Str()}
		unknown := false
		expression.Walk(func(part *value.Node) bool {
			unknown = unknown || !IsKnown(part)
			s.secret = s.secret || part.IsSecret()
			return true
		})
		for item := range expression.Get("values").Items() {
			wanted.values = append(wanted.values, item.Text())
		}
		takesValues := wanted.operator == "In" || wanted.operator == "NotIn"
		testsPresence := wanted.operator == "Exists" || wanted.operator == "DoesNotExist"
		switch {
		case unknown:
			s.Unknown = true
		case wanted.key == "", takesValues != (len(wanted.values) > 0), !takesValues && !testsPresence:
			return nil
		default:
			s.requirements = append(s.requirements, wanted)
		}
	}
	return s
}

// SelectsAll reports whether the selector is empty.
func (s *Selector) SelectsAll() bool { return len(s.requirements) == 0 && !s.Unknown }

// Keys lists the labels that the selector asks about.
func (s *Selector) Keys() []string {
	keys := make([]string, len(s.requirements))
	for i, wanted := range s.requirements {
		keys[i] = wanted.key
	}
	return keys
}

// Matches compares the selector with a map of labels.
func (s *Selector) Matches(labels *value.Node) Match {
	match := matchAll(s.requirements, labels, kinds.GroupKind{})
	if s.Unknown {
		return min(match, Maybe)
	}
	return match
}

// matchAll also counts the labels that the controller of a workload's kind gives its pods.
func matchAll(requirements []requirement, labels *value.Node, workload kinds.GroupKind) Match {
	match := Yes
	for _, wanted := range requirements {
		match = min(match, wanted.match(labels, workload))
		if match == No {
			break
		}
	}
	return match
}

func (r requirement) isPair() bool { return r.operator == "In" && len(r.values) == 1 }

func (r requirement) match(labels *value.Node, workload kinds.GroupKind) Match {
	label := labels.Get(r.key)
	mayBecome := func(text string) bool { return value.MayBecome(label.Text(), text) }
	switch {
	case label == nil && addedToPods(workload, r.key):
		return Yes
	case label == nil && hasUnknownKey(labels), labels.IsUnknown(), labels.IsSet() && labels.Kind() != value.Map:
		return Maybe
	case r.operator == "Exists" || r.operator == "DoesNotExist":
		return yesIf(label != nil == (r.operator == "Exists"))
	case label != nil && r.isSymbolic():
		return r.matchSymbols(label)
	case !IsKnown(label) && slices.ContainsFunc(r.values, mayBecome):
		return Maybe
	}
	return yesIf((label != nil && slices.Contains(r.values, label.Text())) == (r.operator == "In"))
}

func yesIf(condition bool) Match {
	if condition {
		return Yes
	}
	return No
}

func hasUnknownKey(labels *value.Node) bool {
	for key := range labels.Fields() {
		if value.HasPlaceholder(key) {
			return true
		}
	}
	return false
}

func addedToPods(workload kinds.GroupKind, key string) bool {
	return slices.Contains(registry.WorkloadsGiven(key), workload.Kind)
}

// String writes the selector as kubectl's -l takes it.
func (s *Selector) String() string {
	if s.secret {
		return source.Mask
	}
	parts := make([]string, len(s.requirements))
	for i, wanted := range s.requirements {
		parts[i] = wanted.String()
	}
	slices.Sort(parts)
	return strings.Join(parts, ",")
}

func (r requirement) String() string {
	switch {
	case r.isPair():
		return r.key + "=" + r.values[0]
	case r.operator == "Exists":
		return r.key
	case r.operator == "DoesNotExist":
		return "!" + r.key
	}
	return fmt.Sprintf("%s %s (%s)", r.key, strings.ToLower(r.operator), strings.Join(r.values, ","))
}

// Unmet lists the requirements that an object's labels do not meet.
func (s *Selector) Unmet(labels *value.Node, workload kinds.GroupKind) *Selector {
	mayBeMet := func(wanted requirement) bool { return wanted.match(labels, workload) != No }
	unmet := slices.DeleteFunc(slices.Clone(s.requirements), mayBeMet)
	return &Selector{requirements: unmet, secret: s.secret}
}

// FormatLabels writes a map of labels as a selector would name them.
func FormatLabels(labels *value.Node) string {
	var pairs []string
	for key, label := range labels.Fields() {
		pairs = append(pairs, fmt.Sprintf("%s=%s", key, label))
	}
	slices.Sort(pairs)
	return strings.Join(pairs, ",")
}
