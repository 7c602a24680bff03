package filter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/packs"
	"github.com/klint-dev/klint/analyzer/internal/peers"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Annotation suppresses findings of its object, for inputs that have no comments.
const Annotation = "klint.dev/ignore"

// UnusedSuppression is the rule for suppressions themselves.
var UnusedSuppression = &rule.Rule{
	ID:       "unused-suppression",
	Severity: finding.Note,
	Summary:  "A klint:ignore comment or annotation that matches no finding, or gives no reason.",
}

// suppression is one rule id of a comment or an annotation.
type suppression struct {
	rule      string
	hasReason bool
	at        source.Span
	// object is the id of an annotation's object.
	object string
	// first and last are the lines that a comment covers.
	first, last int
	used        bool
}

// Suppressions are the comments and annotations of a run.
type Suppressions struct {
	all []*suppression
	// byPlace makes one suppression of an annotation that several builds share.
	byPlace map[place]*suppression
	byFile  map[[2]string][]*suppression
	byRoot  map[*value.Node][]*suppression
	// byAddress finds the annotation of a resource's object by file and address.
	byAddress map[[2]string][]*suppression
}

type place struct {
	file, rule   string
	line, column int
}

// NewSuppressions returns an empty set.
func NewSuppressions() *Suppressions {
	return &Suppressions{
		byPlace: map[place]*suppression{}, byFile: map[[2]string][]*suppression{},
		byRoot: map[*value.Node][]*suppression{}, byAddress: map[[2]string][]*suppression{},
	}
}

// add reads "RULE[,RULE]... REASON".
func (s *Suppressions) add(directive string, at source.Span, objectID string) (added []*suppression) {
	words := strings.Fields(directive)
	ids := ""
	for len(words) > 0 && (ids == "" || strings.HasSuffix(ids, ",")) {
		ids, words = ids+words[0], words[1:]
	}
	for id := range strings.SplitSeq(strings.TrimRight(ids, ",:"), ",") {
		key := place{at.File(), id, at.Line, at.Column}
		if s.byPlace[key] == nil {
			s.byPlace[key] = &suppression{rule: id, hasReason: len(words) > 0, at: at, object: objectID}
			s.all = append(s.all, s.byPlace[key])
		}
		added = append(added, s.byPlace[key])
	}
	return added
}

// AddAnnotation reads an object's suppressions, one on each line of the annotation.
func (s *Suppressions) AddAnnotation(o *object.Object) {
	s.addPeers(o)
	annotation := o.Annotation(Annotation)
	if annotation.IsSecret() || annotation.Key() != Annotation {
		return
	}
	for directive := range strings.Lines(strings.TrimSpace(annotation.Text())) {
		if strings.TrimSpace(directive) == "" {
			continue
		}
		s.attach(o, s.add(directive, annotation.Span(), o.ID())...)
	}
}

// addPeers honours the annotations of other linters. They may serve those too, so they are never called unused.
// One that silences all of a linter's checks silences only the packs, which are what klint has in its place.
func (s *Suppressions) addPeers(o *object.Object) {
	rules, blanket := peers.Silenced(o)
	if blanket {
		rules = append(rules, packs.Security, packs.Resilience)
	}
	for _, id := range rules {
		s.attach(o, &suppression{rule: id})
	}
}

func (s *Suppressions) attach(o *object.Object, added ...*suppression) {
	s.byRoot[o.Root] = append(s.byRoot[o.Root], added...)
	if o.Resource != nil {
		address := [2]string{o.Span().File(), o.ID()}
		s.byAddress[address] = append(s.byAddress[address], added...)
	}
}

// Apply divides the findings.
func (s *Suppressions) Apply(findings []finding.Finding) (kept, suppressed []finding.Finding) {
	if len(s.all) == 0 && len(s.byRoot) == 0 {
		return findings, nil
	}
	for _, found := range findings {
		matches := s.matching(found)
		for _, match := range matches {
			match.used = true
		}
		if len(matches) > 0 {
			suppressed = append(suppressed, found)
		} else {
			kept = append(kept, found)
		}
	}
	return kept, suppressed
}

// Covers reports whether Apply would silence a finding.
func (s *Suppressions) Covers(found finding.Finding) bool { return len(s.matching(found)) > 0 }

func (s *Suppressions) matching(found finding.Finding) []*suppression {
	names := []string{found.Rule}
	if pack := packs.Of(found.Rule); pack != "" {
		names = append(names, pack)
	}
	matches := slices.DeleteFunc(slices.Concat(s.byRoot[found.Root], s.byAddress[[2]string{found.At.File(), found.Object}]),
		func(annotation *suppression) bool { return !slices.Contains(names, annotation.rule) })
	for _, at := range PlacesOf(found) {
		for _, name := range names {
			for _, comment := range s.byFile[[2]string{at.File(), name}] {
				if comment.first <= at.Line && at.Line <= comment.last {
					matches = append(matches, comment)
				}
			}
		}
	}
	return matches
}

// PlacesOf lists where a comment can silence a finding. For a value that fills a template, that is at either.
// For a resource of a plan, it is also in the code.
func PlacesOf(found finding.Finding) []source.Span {
	if found.Program.Origin != nil {
		return []source.Span{found.At, found.Program}
	}
	if found.At.Origin != nil && found.At.Origin.Also != nil {
		return []source.Span{found.At, found.At.Origin.Also.At}
	}
	return []source.Span{found.At}
}

// Notes reports the suppressions that Apply did not use, or that give no reason. enabled tells
// whether a rule ran, or that there is no such rule.
func (s *Suppressions) Notes(enabled func(id string) (bool, error)) []finding.Finding {
	var notes []finding.Finding
	for _, one := range s.all {
		note := finding.Finding{
			Rule:     UnusedSuppression.ID,
			Severity: UnusedSuppression.Severity,
			At:       one.at,
			Object:   one.object,
			Target:   one.rule,
		}
		switch ran, unknown := enabled(one.rule); {
		case one.rule == UnusedSuppression.ID:
			continue
		case one.rule == "":
			note.Message, note.Help = "this suppression names no rule, so it silences nothing", "Write the rule's id, and then the reason."
		case unknown != nil:
			note.Message, note.Help = "this suppression silences nothing: "+unknown.Error(), "Correct the id, or remove the suppression."
		case ran && !one.used:
			note.Message, note.Help = fmt.Sprintf(
				"this suppression of %s matches no finding",
				one.rule,
			), "Remove it, so that it does not hide a later fault."
		case !one.hasReason:
			note.Message, note.Help = fmt.Sprintf(
				"this suppression of %s gives no reason",
				one.rule,
			), "Say after the id why the finding does not apply."
		default:
			continue
		}
		beside := place{one.at.File(), UnusedSuppression.ID, one.at.Line, one.at.Column}
		if s.byPlace[beside] == nil && !s.Covers(note) {
			notes = append(notes, note)
		}
	}
	return notes
}
