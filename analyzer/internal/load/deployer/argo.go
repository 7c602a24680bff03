package deployer

import (
	"context"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

func argoSources(spec *value.Node) []*value.Node {
	if sources := slices.Collect(spec.Get("sources").Items()); len(sources) > 0 {
		return sources
	}
	return []*value.Node{spec.Get("source")}
}

// application plans all the sources of an Application as one unit.
func (f *Follower) application(o *object.Object, holder *Holder) (result Result) {
	var parts []*build.Plan
	for _, from := range argoSources(o.Get("spec")) {
		if from.Get("ref").IsSet() && from.Get("path").Text() == "" && !from.Get("chart").IsSet() {
			continue
		}
		part := f.argoSource(o, holder, from)
		parts = append(parts, part.Plans...)
		result.MayApply = append(result.MayApply, part.MayApply...)
		if len(result.Creators) == 0 {
			result.Creators = part.Creators
			result.Faults = part.Faults
		}
	}
	if len(parts) == 0 {
		return result
	}
	plan := f.joined(o, parts)
	plan.Then(func(unit *object.Unit) {
		if len(result.Creators) > 0 {
			unit.PossibleCreators = append(unit.PossibleCreators, creatorOf(o))
		}
		for _, built := range unit.Objects {
			if hasSyncOption(o, built, "ServerSideApply=true") && hasSyncOption(o, built, "Validate=false") {
				markFragment(built)
			}
		}
	})
	if len(result.Creators) > 0 {
		plan.Variant = "in part"
	}
	result.Plans = []*build.Plan{plan}
	return result
}

// joined makes one plan of an Application's sources. Of an object that several have, the last copy wins.
func (f *Follower) joined(o *object.Object, parts []*build.Plan) *build.Plan {
	plan := &build.Plan{Name: parts[0].Name, Dir: parts[0].Dir, Format: parts[0].Format}
	for _, part := range parts {
		plan.Files = append(plan.Files, part.Files...)
		plan.Absent = append(plan.Absent, part.Absent...)
		plan.Settings = append(plan.Settings, part.Settings...)
		plan.Provisional = plan.Provisional || part.Provisional
	}
	slices.Sort(plan.Files)
	plan.Files = slices.Compact(plan.Files)
	namespace := o.Get("spec", "destination", "namespace").Text()
	plan.Fill = func(ctx context.Context, unit *object.Unit) {
		for _, part := range parts {
			built := &object.Unit{Name: unit.Name, Dir: part.Dir, Format: part.Format, Files: part.Files, Built: true}
			built.Guesses.Second = unit.Guesses.Second
			part.Fill(ctx, built)
			for _, made := range built.Objects {
				made.SetNamespace(namespace, false)
			}
			if len(parts) > 1 && len(built.Objects) == 0 && len(built.Faults) > 0 {
				built.PossibleCreators = append(built.PossibleCreators, creatorOf(o))
			}
			addLater(unit, built)
		}
	}
	return plan
}

// addLater adds a source to the unit. Argo CD syncs equal copies of an object, so only those that differ within one source remain.
func addLater(unit, later *object.Unit) {
	copies := map[object.Key][]*object.Object{}
	var added []*object.Object
	for _, o := range later.Objects {
		if o.Name == "" || o.NameUnknown || o.Role != object.Whole {
			added = append(added, o)
		} else if !slices.ContainsFunc(copies[o.Key()], o.Equal) {
			copies[o.Key()] = append(copies[o.Key()], o)
			added = append(added, o)
		}
	}
	unit.Objects = slices.DeleteFunc(unit.Objects, func(o *object.Object) bool { return copies[o.Key()] != nil })
	unit.Add(added...)
	unit.Faults = append(unit.Faults, later.Faults...)
	unit.Fetched = append(unit.Fetched, later.Fetched...)
	unit.Unread = append(unit.Unread, later.Unread...)
	unit.PossibleCreators = append(unit.PossibleCreators, later.PossibleCreators...)
	unit.SecretSources = append(unit.SecretSources, later.SecretSources...)
	unit.Refiners = append(unit.Refiners, later.Refiners...)
	unit.Releases = append(unit.Releases, later.Releases...)
	unit.Guesses.Used |= later.Guesses.Used
}

// hasSyncOption reports whether the Application, or the object's own annotation, states the option.
func hasSyncOption(application, o *object.Object, option string) bool {
	for stated := range application.Get("spec", "syncPolicy", "syncOptions").Items() {
		if stated.Str() == option {
			return true
		}
	}
	return strings.Contains(o.Annotation("argocd.argoproj.io/sync-options").Str(), option)
}
