// Package release plans the Helm releases that Helmfile, Terraform and Pulumi install.
package release

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/gotemplate"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

const pipeItIn = "To check it, render it yourself and pipe the output to `klint check -`."

// Why a release is not rendered. Each ends a sentence.
const (
	UnknownValues = "its values are only known when it is installed"
	PostRendered  = "its output is changed before it is applied"
)

// Release is one release, as its tool would install it.
type Release struct {
	// Install has no Dir unless the chart is at hand.
	helm.Install
	// Title is what messages call the release, and At is where it is declared.
	Title string
	At    source.Span
	// Unrendered says why the output cannot be known. It is empty if it can.
	Unrendered string
	// Faults were found in the release's settings. Stopped means that they keep it from being rendered.
	Faults  []finding.Finding
	Stopped bool
	// Files gave it its settings, and Absent are the paths that it names in vain.
	Files, Absent []string
	// TemplateData is what the templates of its values could copy from.
	TemplateData *value.Node

	// copy holds a remote chart, which namedAt names. Unavailable says why there is none.
	copy        *build.Copy
	namedAt     source.Span
	unavailable error
	// hasUnknownVersion means that no copy can be chosen.
	hasUnknownVersion bool

	settings []*value.Node
	// hasGaps means that its values may have keys that klint does not see.
	hasGaps bool
}

// Stop records a fault that keeps the release from being rendered.
func (r *Release) Stop(fault finding.Finding) {
	r.Faults = append(r.Faults, fault)
	r.Stopped = true
}

// AddValues adds values that win over the earlier ones. They are incomplete if they may have further keys.
func (r *Release) AddValues(values *value.Node, incomplete bool) {
	if values.IsUnknown() {
		r.Unrendered = UnknownValues
	}
	if values.Kind() != value.Map {
		return
	}
	values = gotemplate.MapScalars(values, withPlaceholder)
	values.Walk(func(node *value.Node) bool {
		if node.Kind() == value.Map && gotemplate.IsOpen(node) {
			*node = *node.Without(gotemplate.Unknown)
			incomplete = true
		}
		return true
	})
	r.hasGaps = r.hasGaps || incomplete
	r.settings = append(r.settings, values)
	r.Values = append(r.Values, helm.Values{Text: build.JSON(values), Root: values})
}

// Set adds a value as --set does. A list is given as --set NAME={a,b}.
func (r *Release) Set(name, content *value.Node, asString bool) {
	if name.IsUnknown() {
		r.Unrendered = UnknownValues
		return
	}
	if name.Text() == "" || content == nil {
		return
	}
	given := withPlaceholder(content)
	if content.Kind() == value.List {
		var items []string
		for item := range gotemplate.MapScalars(content, withPlaceholder).Items() {
			items = append(items, strings.ReplaceAll(item.Text(), ",", `\,`))
		}
		given = gotemplate.WithText(content, "{"+strings.Join(items, ",")+"}", nil)
	}
	r.settings = append(r.settings, gotemplate.Map(gotemplate.Field(name.Text(), &given)))
	r.Parameters = append(r.Parameters, helm.Parameter{Name: name.Text(), Value: &given, AsString: asString})
}

// withPlaceholder gives an unknown value a text that a chart can carry into its output.
func withPlaceholder(scalar *value.Node) value.Node {
	if scalar.IsUnknown() && (scalar.Text() == "" || strings.HasPrefix(scalar.Text(), "ENC[")) {
		return gotemplate.WithText(scalar, gotemplate.Unknown, nil)
	}
	return *scalar
}

// IsRendered reports whether the release's plan gives its objects.
func (r *Release) IsRendered() bool { return r.Dir != "" && r.Unrendered == "" && !r.Stopped }

// Creator stands for what the release makes, where klint does not see that.
func (r *Release) Creator() object.PossibleCreator {
	creator := object.PossibleCreator{What: "the chart of " + r.Title, At: r.At, Packaged: true}
	if !value.HasPlaceholder(r.Namespace) {
		creator.Namespace = r.Namespace
	}
	return creator
}

// Note says that the release is not rendered, and why.
func (r *Release) Note(why string) finding.Finding {
	return build.Undecided(r.At, "the chart of "+r.Title+" was not checked, because "+why, pipeItIn)
}

// RemoteNote is the Note for a release whose chart is not at hand.
func (r *Release) RemoteNote() finding.Finding {
	if r.hasUnknownVersion {
		return r.Note("its version is only known when it is installed")
	}
	if r.unavailable == nil {
		return r.Note("klint finds it neither in this repository nor at an address that it can fetch")
	}
	note := r.Note("it " + r.unavailable.Error())
	note.Help = build.FetchIt
	return note
}

// OpenRemote sets the release's folder to the copy of a chart, if there is one. The repository may be empty.
func (r *Release) OpenRemote(charts *helm.Reader, repository, name string, chart, version *value.Node) {
	from, isFetchable := build.ChartSource(repository, name, version.Text())
	r.hasUnknownVersion = version.IsUnknown() || version.IsSecret() || value.HasPlaceholder(version.Text())
	if !isFetchable || r.hasUnknownVersion {
		return
	}
	copied, dir, err := charts.OpenChart(from)
	r.unavailable = err
	if err == nil {
		r.Dir = dir
		r.copy = &copied
		r.namedAt = cmp.Or(chart.Span(), r.At)
	}
}

// CollectSecrets tells of the passwords among the release's settings.
func (r *Release) CollectSecrets(secrets *secret.Collector) {
	secrets.Values(r.TemplateData)
	for _, settings := range r.settings {
		secrets.Values(settings)
	}
}

// Plan is the build of a release whose chart is at hand. It takes the place of the bare chart even if it
// is not rendered, since the chart is not installed with its defaults alone.
func (r *Release) Plan(charts *helm.Reader) *build.Plan {
	install := r.Install
	install.Whole = !r.hasGaps
	if value.HasPlaceholder(install.Release) {
		install.Release = ""
	}
	plan := r.Complete(charts.Plan(install))
	if r.copy != nil {
		r.copy.Adopt(plan, r.namedAt)
	}
	return plan
}

// Complete adds the release's own files, faults and namespace to the plan of what it installs.
func (r *Release) Complete(plan *build.Plan) *build.Plan {
	if !r.IsRendered() {
		plan.Fill = func(_ context.Context, unit *object.Unit) {
			if !r.Stopped {
				unit.Faults = append(unit.Faults, r.Note(r.Unrendered))
			}
		}
	}
	plan.Files = slices.Compact(slices.Sorted(slices.Values(slices.Concat(plan.Files, r.Files))))
	plan.Absent = append(plan.Absent, r.Absent...)
	plan.Settings = append(plan.Settings, r.settings...)
	plan.Then(func(unit *object.Unit) {
		for i, fault := range unit.Faults {
			if r.hasGaps && build.IsFailure(fault) {
				unit.Faults[i].Severity = finding.Note
			}
		}
		unit.Faults = append(unit.Faults, r.Faults...)
		unit.SecretSources = append(unit.SecretSources, r.CollectSecrets)
		if len(unit.Objects) == 0 && len(unit.Faults) > 0 {
			unit.PossibleCreators = append(unit.PossibleCreators, r.Creator())
		}
		if unit.Format == object.Helm {
			KeepUnknown(unit, r.settings)
		}
		for _, o := range unit.Objects {
			if r.Namespace != "" {
				o.SetNamespace(r.Namespace, false)
			}
			o.NamespaceUnknown = o.NamespaceUnknown || value.HasPlaceholder(o.Namespace)
		}
	})
	return plan
}

// KeepUnknown finds what the chart made of an unknown value among its settings with a function such as int or b64enc.
// The chart's reader has moved that to the place of the value.
func KeepUnknown(unit *object.Unit, given []*value.Node) {
	// Several values may stand at one place, such as that of a Terraform expression.
	unknownAt, knownAt := map[string]bool{}, map[string]bool{}
	for _, settings := range given {
		settings.Walk(func(node *value.Node) bool {
			if node.IsUnknown() && !strings.Contains(node.Text(), "{{") {
				unknownAt[node.ValueSpan().String()] = true
			} else if node.Text() != "" {
				knownAt[node.ValueSpan().String()+node.Text()] = true
			}
			return true
		})
	}
	if len(unknownAt) == 0 {
		return
	}
	for _, o := range unit.Objects {
		o.Root = gotemplate.MapScalars(o.Root, func(scalar *value.Node) value.Node {
			at := scalar.ValueSpan().String()
			if scalar.IsUnknown() || !unknownAt[at] || knownAt[at+scalar.Text()] {
				return *scalar
			}
			return gotemplate.WithText(scalar, gotemplate.Unknown, nil)
		})
		if name := o.Get("metadata", "name"); name.IsUnknown() {
			o.Name = name.Text()
			o.NameUnknown = true
		}
	}
}
