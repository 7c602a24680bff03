package config

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/packs"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// EveryRule stands for all ids, in --enable, --disable and the configuration.
const EveryRule = "all"

// Levels are the severities that the configuration gives to rules.
type Levels struct {
	everywhere map[string]level
	overrides  []override
	disowned   []string
	// Mentions are checked once the user's policies, which add ids, have been read.
	Mentions []Mention
}

// Mention is a rule id or a path in the configuration.
type Mention struct {
	ID string
	At source.Span
}

type level finding.Severity

const off level = 0

type override struct {
	paths  Paths
	levels map[string]level
}

// Disown takes an id out of its pack. That is for a policy of the user's with that id, which is on like any other.
func (l *Levels) Disown(id string) { l.disowned = append(l.disowned, id) }

func (l *Levels) packOf(id string) string {
	if slices.Contains(l.disowned, id) {
		return ""
	}
	return packs.Of(id)
}

// choice is what the configuration says of a rule.
type choice struct {
	// level is off where none is given, in which case the rule keeps its own.
	level level
	on    bool
	// offByID means that the rule's own id turned it off, which naming its pack does not undo.
	offByID bool
}

// refined applies one map of levels. An id beats its pack, and that beats "all", which turns no pack on.
func (c choice) refined(levels map[string]level, id, pack string) (result choice, set bool) {
	if chosen, found := levels[id]; found {
		return choice{chosen, chosen != off, chosen == off}, true
	}
	if chosen, found := levels[pack]; found && pack != "" {
		return choice{chosen, chosen != off && !c.offByID, c.offByID}, true
	}
	if chosen, found := levels[EveryRule]; found {
		return choice{chosen, chosen != off && (pack == "" || c.on), c.offByID}, true
	}
	return c, false
}

func (l *Levels) choiceEverywhere(id, pack string) choice {
	chosen, _ := choice{on: pack == ""}.refined(l.everywhere, id, pack)
	return chosen
}

// isOn lets --enable and --disable decide before the configuration does, in the same order.
func (s *Settings) isOn(id, pack string, chosen choice) bool {
	switch {
	case slices.Contains(s.Enable, id):
		return true
	case slices.Contains(s.Disable, id):
		return false
	case pack != "" && slices.Contains(s.Enable, pack):
		return !chosen.offByID
	case pack != "" && slices.Contains(s.Disable, pack):
		return false
	case pack == "" && slices.Contains(s.Enable, EveryRule):
		return true
	}
	return chosen.on && !slices.Contains(s.Disable, EveryRule)
}

// Enabled reports whether a rule is on for any path.
func (s *Settings) Enabled(id string) bool {
	pack := s.Levels.packOf(id)
	everywhere := s.Levels.choiceEverywhere(id, pack)
	return s.isOn(id, pack, everywhere) || slices.ContainsFunc(s.Levels.overrides, func(o override) bool {
		here, _ := everywhere.refined(o.levels, id, pack)
		return s.isOn(id, pack, here)
	})
}

// IsOverridden reports whether an entry of overrides sets a rule's level for a file.
func (s *Settings) IsOverridden(id, file string) bool {
	return slices.ContainsFunc(s.Levels.overrides, func(o override) bool {
		_, set := choice{}.refined(o.levels, id, s.Levels.packOf(id))
		return set && o.paths.Holds(file)
	})
}

// SeverityOf gives a finding the severity that the user chose for its rule and file; worst is the rule's
// own. Lowering a rule sets a ceiling, so that it never turns the rule's notes into warnings.
func (s *Settings) SeverityOf(id, file string, severity, worst finding.Severity) (given finding.Severity, on bool) {
	pack := s.Levels.packOf(id)
	chosen := s.Levels.choiceEverywhere(id, pack)
	for _, o := range s.Levels.overrides {
		if here, set := chosen.refined(o.levels, id, pack); set && o.paths.Holds(file) {
			chosen = here
		}
	}
	switch given = finding.Severity(chosen.level); {
	case !s.isOn(id, pack, chosen):
		return 0, false
	case chosen.level == off:
		return severity, true
	// A pack is turned on by giving it its own severity, which must not raise its notes.
	case given < worst, given == worst && pack != "":
		return min(severity, given), true
	}
	return given, true
}
