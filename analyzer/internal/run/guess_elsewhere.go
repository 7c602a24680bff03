package run

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// weakenByOtherCharts makes a note of an absent target that another unit's chart would make under its own name.
// It goes by the names and labels of the first render, since to render every chart twice would cost too much.
func weakenByOtherCharts(findings []finding.Finding, scope *graph.Scope) {
	if !slices.ContainsFunc(findings, isSevere) {
		return
	}
	for _, ref := range scope.References() {
		if ref.Severity() <= finding.Note || ref.Reason == graph.Deleted {
			continue
		}
		target := targetUnderOwnName(ref, scope)
		for i := range findings {
			found := &findings[i]
			if target != nil && found.Rule == ref.Edge.Rule && found.Root == ref.From.Root && standsAt(*found, ref.At.Span()) {
				found.Severity = finding.Note
				found.Help = "That is fine if the chart " + target.Unit.Dir + " is installed as the release " + target.Unit.Guesses.OwnName + "."
				found.Related = []source.Related{target.Related()}
			}
		}
	}
}

func targetUnderOwnName(ref *graph.Reference, scope *graph.Scope) *object.Object {
	sought := []kinds.GroupKind{ref.GroupKind}
	if ref.Selector != nil && ref.GroupKind == kinds.Pod {
		sought = []kinds.GroupKind{kinds.Deployment, {Group: "apps", Kind: "StatefulSet"}, {Group: "apps", Kind: "DaemonSet"}}
	}
	fits := func(o *object.Object) bool {
		if o.Unit == nil || o.Unit == scope.Unit() || o.Unit.Guesses.OwnName == "" {
			return false
		}
		if !o.NamespaceGuessed && o.Namespace != ref.Namespace {
			return false
		}
		if ref.Selector == nil {
			return slices.Contains(underOwnName(o.Name, o.Unit), ref.Name)
		}
		return selectsUnderOwnName(ref, o)
	}
	for _, kind := range sought {
		for o := range scope.VisibleWhere(kind, fits) {
			return o
		}
	}
	return nil
}

// underOwnName lists what text that holds the made-up release name may become. Most charts do not repeat their name.
func underOwnName(text string, unit *object.Unit) []string {
	own := unit.Guesses.OwnName
	if !strings.Contains(text, object.DefaultRelease) {
		return nil
	}
	renamed := strings.ReplaceAll(text, object.DefaultRelease, own)
	return []string{renamed, strings.ReplaceAll(renamed, own+"-"+own, own)}
}

func selectsUnderOwnName(ref *graph.Reference, o *object.Object) bool {
	labels := o.Labels()
	if template := o.PodTemplate(); template != nil {
		labels = template.Get("metadata", "labels")
	}
	for form := range 2 {
		renamed := labels
		for key, label := range labels.Fields() {
			if texts := underOwnName(label.Text(), o.Unit); texts != nil {
				renamed = renamed.With(value.Field(key, label.KeySpan(), value.NewString(texts[form], label.ValueSpan())))
			}
		}
		if renamed != labels && ref.Selector.Matches(renamed) == graph.Yes {
			return true
		}
	}
	return false
}
