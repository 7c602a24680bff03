package explore

import (
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/helm/usage"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// truth is what a condition gives, as far as can be told without a render.
type truth uint8

const (
	undecided truth = iota
	no
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// state is the chart's values with some settings on top.
type state struct {
	*Chart
	settings []Setting
	// byID gives the position of each setting, and filled counts the settings below each path.
	byID, filled map[string]int
	// pinned holds the values on which a condition that was met depends, and pins lists them in order.
	pinned map[string]truth
	pins   []string
	// mayGuess allows samples of an unknown shape.
	mayGuess bool
}

func (c *Chart) newState(settings ...Setting) *state {
	s := &state{Chart: c, byID: map[string]int{}, filled: map[string]int{}, pinned: map[string]truth{}}
	for _, setting := range settings {
		s.add(setting)
	}
	return s
}

func (s *state) add(setting Setting) {
	s.byID[setting.id()] = len(s.settings)
	s.settings = append(s.settings, setting)
	s.countAbove(setting.Path, 1)
}

func (s *state) countAbove(path []string, change int) {
	for end := 1; end < len(path); end++ {
		s.filled[pathID(path[:end])] += change
	}
}

// attempt undoes what a function did if it fails.
func (s *state) attempt(try func() bool) bool {
	settings, pins := len(s.settings), len(s.pins)
	if try() {
		return true
	}
	for _, setting := range s.settings[settings:] {
		delete(s.byID, setting.id())
		s.countAbove(setting.Path, -1)
	}
	for _, id := range s.pins[pins:] {
		delete(s.pinned, id)
	}
	s.settings = s.settings[:settings]
	s.pins = s.pins[:pins]
	return false
}

func (s *state) valueAt(path []string) *value.Node {
	for end := len(path); end > 0 && len(s.settings) > 0; end-- {
		if position, isSet := s.byID[pathID(path[:end])]; isSet {
			return Follow(s.settings[position].Value, path[end:])
		}
	}
	return s.Value(path)
}

// Follow reads a path in which usage.Any stands for the first item of a list.
func Follow(node *value.Node, path []string) *value.Node {
	for _, step := range path {
		if step == usage.Any && node.Kind() == value.List {
			node = node.Index(0)
		} else {
			node = node.Get(step)
		}
	}
	return node
}

// resolve puts the first key of a map in the place of a computed one. In a list, the step stays.
func (s *state) resolve(key *usage.Key) []string {
	if !slices.Contains(key.Path, usage.Any) {
		return key.Path
	}
	path := slices.Clone(key.Path)
	for i, step := range path {
		if step != usage.Any || i == 0 {
			continue
		}
		for name := range s.valueAt(path[:i]).Fields() {
			path[i] = name
			break
		}
	}
	return path
}

func (s *state) evaluate(condition *usage.Condition) truth {
	if condition == nil {
		return undecided
	}
	switch condition.Operator {
	case usage.Not:
		return [...]truth{undecided, yes, no}[s.evaluate(condition.Parts[0])]
	case usage.All:
		result := yes
		for _, part := range condition.Parts {
			switch s.evaluate(part) {
			case no:
				return no
			case undecided:
				result = undecided
			case yes:
			}
		}
		return result
	case usage.Serves:
		_, isAdded := s.byID[condition.Constant.Text()]
		return truthOf(isAdded || s.Serves(condition.Constant.Text()))
	default:
		return s.evaluateAt(condition, s.resolve(condition.Key))
	}
}

func (s *state) evaluateAt(condition *usage.Condition, path []string) truth {
	if len(path) == 0 || path[0] == usage.Any {
		return undecided
	}
	current := s.valueAt(path)
	switch {
	case current.IsUnknown() && condition.Operator != usage.Filled:
		return undecided
	case condition.Operator == usage.Equals:
		return truthOf(current.IsSet() && current.Canonical() == condition.Constant.Text())
	case condition.Operator == usage.Exceeds:
		number, _ := current.Float()
		limit, _ := condition.Constant.Float()
		return truthOf(number > limit)
	}
	return truthOf(isFilled(current) || s.filled[pathID(path)] > 0)
}

func isFilled(node *value.Node) bool {
	switch node.Kind() {
	case value.Bool:
		return node.IsTrue()
	case value.Int, value.Float:
		number, _ := node.Float()
		return number != 0
	case value.Map, value.List:
		return node.Len() > 0
	default:
		return node.IsSet() && node.Text() != ""
	}
}

// meet adds the settings that give a condition the wanted result, and keeps later ones from undoing that.
// It takes a condition that cannot be told as met. After a failure the caller must undo what it did.
func (s *state) meet(condition *usage.Condition, wanted bool) bool {
	switch {
	case condition == nil:
		return true
	case condition.Operator == usage.Not:
		return s.meet(condition.Parts[0], !wanted)
	case condition.Operator == usage.All && wanted:
		return !slices.ContainsFunc(condition.Parts, func(part *usage.Condition) bool { return !s.meet(part, true) })
	case condition.Operator == usage.All:
		return s.breakOne(condition.Parts)
	case condition.Operator == usage.Serves:
		return s.meetAPI(condition, wanted)
	}
	path := s.resolve(condition.Key)
	if s.evaluateAt(condition, path) == truthOf(!wanted) {
		setting, isPossible := s.settingFor(condition, path, wanted)
		if !isPossible || !s.maySet(setting) {
			return false
		}
		s.add(setting)
	}
	s.pin(pathID(path), truthOf(wanted || condition.Operator != usage.Filled))
	return true
}

func (s *state) pin(id string, isFilled truth) {
	if s.pinned[id] == undecided {
		s.pinned[id] = isFilled
		s.pins = append(s.pins, id)
	}
}

// breakOne makes one of the conditions fail. It prefers one that does already, and then one that can be told.
func (s *state) breakOne(parts []*usage.Condition) bool {
	for _, now := range []truth{no, yes, undecided} {
		for _, part := range parts {
			if s.evaluate(part) == now && s.attempt(func() bool { return s.meet(part, false) }) {
				return true
			}
		}
	}
	return false
}

// meetAPI may add the API of an operator. What Kubernetes itself serves follows from its version.
func (s *state) meetAPI(condition *usage.Condition, wanted bool) bool {
	api := condition.Constant.Text()
	if s.evaluate(condition) != truthOf(wanted) {
		group, _, _ := strings.Cut(api, "/")
		isBuiltIn := slices.ContainsFunc(kinds.APIs(), func(known kinds.API) bool { return known.Group() == group })
		if !wanted || isBuiltIn || !strings.Contains(group, ".") || s.pinned[api] != undecided {
			return false
		}
		s.add(Setting{API: api})
	}
	s.pin(api, truthOf(wanted))
	return true
}

func (s *state) settingFor(condition *usage.Condition, path []string, wanted bool) (Setting, bool) {
	current := s.valueAt(path)
	constant := condition.Constant
	switch {
	case current.Kind() == value.Bool && condition.Operator != usage.Exceeds:
		isAboutFlag := constant == nil || constant.Text() == "true" || constant.Text() == "false"
		return Setting{Path: path, Value: scalar(value.Bool, strconv.FormatBool(!current.IsTrue()))}, isAboutFlag
	case !wanted:
		// To empty a default, or to make up another word for it, gives what no installer would.
		return Setting{}, false
	case condition.Operator == usage.Equals:
		return Setting{Path: path, Value: constant}, current.Kind() != value.Map && current.Kind() != value.List
	case condition.Operator == usage.Exceeds:
		limit, _ := constant.Int()
		return Setting{Path: path, Value: scalar(value.Int, strconv.FormatInt(limit+1, 10))}, true
	}
	return s.sample(condition.Key, path), true
}

// identityName is a key that says what the release or the cluster is. Another value there changes every object.
var identityName = lazy.Regexp(`(?i)(nameOverride|namespace|namespaceOverride|version|versionOverride)$|apiVersion`)

func (s *state) maySet(setting Setting) bool {
	path := setting.Path
	_, isSet := s.byID[setting.id()]
	switch {
	case isSet, s.pinned[setting.id()] != undecided, setting.Origin == Guess && !s.mayGuess:
		return false
	case slices.Contains(path, usage.Any), s.IsLocked(path):
		return false
	case setting.Value.Kind() != value.Bool && identityName().MatchString(usage.Dotted(path)):
		return false
	}
	for end := 1; end < len(path); end++ {
		above := s.valueAt(path[:end])
		if s.pinned[pathID(path[:end])] == no || above.IsSet() && above.Kind() != value.Map {
			return false
		}
	}
	return true
}

// fillPrinted gives a sample to each empty value that the templates would print or require, as an installer would.
func (s *state) fillPrinted(prints []*usage.Print) {
	for _, printed := range prints {
		path := s.resolve(printed.Key)
		if printed.HasDefault || len(path) == 0 {
			continue
		}
		current := s.valueAt(path)
		isScalar := current.Kind() == value.Bool || current.Kind() == value.Int || current.Kind() == value.Float
		if isScalar || isFilled(current) || s.filled[pathID(path)] > 0 || s.evaluate(printed.Guard) == no {
			continue
		}
		if setting := s.sample(printed.Key, path); s.maySet(setting) {
			setting.isFill = true
			s.add(setting)
		}
	}
}

// sample is sampleFor, which many goals ask of one value.
func (c *Chart) sample(key *usage.Key, path []string) Setting {
	return c.samples.Get(pathID(path), func() Setting { return c.sampleFor(key, path) })
}
