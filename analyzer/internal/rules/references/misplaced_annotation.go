package references

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var misplacedAnnotation = rule.Rule{
	ID: "misplaced-annotation", Severity: finding.Warning,
	Summary: "A controller's annotation on a kind that the controller does not read.",
	Check: func(pass *rule.Pass) {
		survey := annotationSurvey{rows: map[string]*registry.Annotations{}, read: map[string]bool{}}
		for _, o := range pass.Unit.Objects {
			survey.add(o, o.GroupKind, o.Get("metadata", "annotations"))
			if o.GroupKind != kinds.Pod {
				survey.add(o, kinds.Pod, o.PodTemplate().Get("metadata", "annotations"))
			}
		}
		reported := map[unreadAnnotation]bool{}
		for _, found := range survey.unread {
			// Kustomize's commonAnnotations and many charts put one map on every object, the right one included.
			if survey.read[found.at.Key()] {
				continue
			}
			// The keys of one controller are moved together, so the first stands for all.
			if group := (unreadAnnotation{row: found.row, in: found.in}); !reported[group] {
				reported[group] = true
				pass.Report(found.fault())
			}
		}
	},
}

// annotationSurvey sorts a unit's annotations into those that stand where they are read, and the others.
type annotationSurvey struct {
	// rows remembers the registry's row for each key, or nil.
	rows   map[string]*registry.Annotations
	read   map[string]bool
	unread []unreadAnnotation
}

type unreadAnnotation struct {
	object *object.Object
	row    *registry.Annotations
	// at is the annotation, and in the map that holds it.
	at, in *value.Node
}

func (s *annotationSurvey) rowOf(key string) *registry.Annotations {
	row, known := s.rows[key]
	if !known {
		for _, candidate := range registry.ReadAnnotations() {
			if registry.MatchesAny(candidate.Keys, key) {
				row = candidate
			}
		}
		s.rows[key] = row
	}
	return row
}

// add takes the annotations of an object or of its pods. A custom resource may pass its own on, so those are not judged.
func (s *annotationSurvey) add(o *object.Object, kind kinds.GroupKind, annotations *value.Node) {
	for key, annotation := range annotations.Fields() {
		switch row := s.rowOf(key); {
		case row == nil:
		case slices.Contains(row.ReadOn, kind):
			s.read[key] = true
		case o.Role == object.Whole && o.BuiltIn() && !row.Unless.Any(o.Root):
			s.unread = append(s.unread, unreadAnnotation{o, row, annotation, annotations})
		}
	}
}

func (a unreadAnnotation) fault() rule.Fault {
	place := a.object.String()
	if a.in != a.object.Get("metadata", "annotations") {
		place = "the pod template of " + place
	}
	var readOn []string
	for _, kind := range a.row.ReadOn {
		readOn = append(readOn, kind.Kind)
	}
	help := fmt.Sprintf("Move it to the %s that it is meant for, or remove it.", strings.Join(readOn, " or "))
	if template := a.object.PodTemplate(); template != nil && a.row.ReadOn[0] == kinds.Pod {
		help = fmt.Sprintf("Move it to %s.metadata.annotations, or remove it.", a.object.Root.PathTo(template).Exact)
	}
	return rule.Fault{
		Object: a.object, At: a.at, OnKey: true, Help: help,
		Message: fmt.Sprintf(
			"the annotation %s has no effect on %s, since %s reads it only on the kind %s",
			a.at.Key(), place, a.row.Reader, strings.Join(readOn, " or "),
		),
	}
}
