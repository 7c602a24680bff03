package config

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// EveryRule stands for all ids, in --enable, --disable and the configuration.
const EveryRule = "all"

// Levels are the severities that the configuration gives to rules.
type Levels struct {
	everywhere map[string]level
	overrides  []override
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

func levelIn(levels map[string]level, id string) (level, bool) {
	if chosen, found := levels[id]; found {
		return chosen, true
	}
	chosen, found := levels[EveryRule]
	return chosen, found
}

// byFlag gives what --enable and --disable say of a rule, if anything. An id beats "all".
func (s *Settings) byFlag(id string) (enabled, said bool) {
	for _, name := range []string{id, EveryRule} {
		if enabled := slices.Contains(s.Enable, name); enabled || slices.Contains(s.Disable, name) {
			return enabled, true
		}
	}
	return false, false
}

// Enabled reports whether a rule is on for any path.
func (s *Settings) Enabled(id string) bool {
	if enabled, said := s.byFlag(id); said {
		return enabled
	}
	chosen, found := levelIn(s.Levels.everywhere, id)
	return !found || chosen != off || slices.ContainsFunc(s.Levels.overrides, func(o override) bool {
		chosen, _ := levelIn(o.levels, id)
		return chosen != off
	})
}

// IsOverridden reports whether an entry of overrides sets a rule's level for a file.
func (s *Settings) IsOverridden(id, file string) bool {
	return slices.ContainsFunc(s.Levels.overrides, func(o override) bool {
		_, set := levelIn(o.levels, id)
		return set && o.paths.Holds(file)
	})
}

// SeverityOf gives a finding the severity that the user chose for its rule and file; worst is the rule's
// own. Lowering a rule sets a ceiling, so that it never turns the rule's notes into warnings.
func (s *Settings) SeverityOf(id, file string, severity, worst finding.Severity) (given finding.Severity, on bool) {
	enabled, said := s.byFlag(id)
	chosen, found := levelIn(s.Levels.everywhere, id)
	for _, o := range s.Levels.overrides {
		if here, set := levelIn(o.levels, id); set && o.paths.Holds(file) {
			chosen, found = here, true
		}
	}
	switch given = finding.Severity(chosen); {
	case said && !enabled:
		return 0, false
	case !found || chosen == off:
		return severity, !found || enabled
	case given < worst:
		return min(severity, given), true
	}
	return given, true
}
