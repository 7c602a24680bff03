package lsp

import (
	"cmp"
	"context"
	"slices"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// definition leads from a name or a selector to its objects, and from a port or a key to that of the target.
func (s *server) definition(ctx context.Context, params protocol.DefinitionParams) ([]protocol.Location, error) {
	return answer(ctx, s, params.TextDocument.URI, func(v view) []protocol.Location {
		var places []source.Span
		for _, found := range v.referencesAt(v.cursorAt(v.path, params.Position)) {
			places = append(places, found.leadsTo...)
		}
		return v.locations(places)
	})
}

// references lists what names or selects the object under the cursor, or the targets of the reference there.
func (s *server) references(ctx context.Context, params protocol.ReferenceParams) ([]protocol.Location, error) {
	return answer(ctx, s, params.TextDocument.URI, func(v view) []protocol.Location {
		// Each build has its own copy of a base's object, and all stand at one place.
		isSubject := map[string]bool{}
		var places []source.Span
		for _, o := range v.subjectsAt(v.cursorAt(v.path, params.Position)) {
			isSubject[o.Kind+o.Span().String()] = true
			if params.Context.IncludeDeclaration {
				places = append(places, o.Span())
			}
		}
		for _, unit := range v.result.Units {
			for _, ref := range v.result.Graph.Scope(unit).References() {
				if slices.ContainsFunc(ref.Targets, func(o *object.Object) bool { return isSubject[o.Kind+o.Span().String()] }) {
					places = append(places, ref.At.Span())
				}
			}
		}
		return v.locations(places)
	})
}

// nearness says how well a value fits the cursor. Of all that fit, only the nearest count.
type nearness uint8

const (
	elsewhere nearness = iota
	onItsLine
	underCursor
)

func (v view) nearnessOf(root *value.Node, at cursor) (best nearness) {
	consider := func(span source.Span) {
		if span.Line != at.line || span.File() == "" || v.result.Workspace.Absolute(span.File()) != v.path {
			return
		}
		best = max(best, onItsLine)
		if span.Column <= at.column && at.column <= span.Column+span.Width {
			best = underCursor
		}
	}
	root.Walk(func(node *value.Node) bool {
		consider(node.KeySpan())
		consider(node.Span())
		if origin := node.Origin(); origin != nil && origin.Also != nil {
			consider(origin.Also.At)
		}
		return true
	})
	return best
}

// readers are the units that the file is a part of.
func (v view) readers() []*object.Unit {
	return slices.DeleteFunc(slices.Clone(v.result.Units), func(unit *object.Unit) bool {
		return !unit.Reads(func(name string) bool { return v.result.Workspace.Absolute(name) == v.path })
	})
}

// link is one part of a reference, with where it leads.
type link struct {
	ref     *graph.Reference
	from    *value.Node
	leadsTo []source.Span
}

func (v view) referencesAt(at cursor) (nearest []link) {
	best := onItsLine
	for _, unit := range v.readers() {
		scope := v.result.Graph.Scope(unit)
		for _, ref := range scope.References() {
			for _, part := range linksOf(ref, scope) {
				switch near := v.nearnessOf(part.from, at); {
				case near > best:
					best, nearest = near, []link{part}
				case near == best:
					nearest = append(nearest, part)
				}
			}
		}
	}
	return nearest
}

func linksOf(ref *graph.Reference, scope *graph.Scope) []link {
	var targets []source.Span
	for _, o := range ref.Targets {
		targets = append(targets, o.Span())
	}
	links := []link{{ref, ref.At, targets}}
	if ref.Port.At != nil && !ref.Port.Implied {
		ports := scope.ServicePorts(ref.Targets)
		port := ports.Numbered(ref.Port.Number).Get("port")
		if ref.Port.Name != "" {
			port = ports.Named(ref.Port.Name).Get("name")
		}
		links = append(links, link{ref, ref.Port.At, spanOr(port.Span(), targets)})
	}
	if ref.From.Kind == "Service" && ref.Selector != nil {
		links = append(links, targetPortLinks(ref, scope.PodPorts(ref.Targets), targets)...)
	}
	for _, key := range ref.Keys() {
		for _, o := range ref.Targets {
			entry := cmp.Or(o.Get("data", key.Text()), o.Get("stringData", key.Text()), o.Get("binaryData", key.Text()))
			links = append(links, link{ref, key, spanOr(entry.KeySpan(), targets)})
		}
	}
	return links
}

// targetPortLinks lead from the target ports of a Service to the ports of its pods.
func targetPortLinks(selection *graph.Reference, ports graph.Ports, pods []source.Span) (links []link) {
	for port := range selection.From.Get("spec", "ports").Items() {
		target := port.Get("targetPort")
		if target == nil {
			continue
		}
		declared := ports.Named(target.Str()).Get("name")
		if number, isNumber := target.Int(); isNumber {
			declared = ports.Numbered(number).Get("containerPort")
		}
		links = append(links, link{selection, target, spanOr(declared.Span(), pods)})
	}
	return links
}

func spanOr(span source.Span, otherwise []source.Span) []source.Span {
	if span.File() == "" {
		return otherwise
	}
	return []source.Span{span}
}

func (v view) subjectsAt(at cursor) (subjects []*object.Object) {
	for _, found := range v.referencesAt(at) {
		if v.nearnessOf(found.from, at) == underCursor {
			subjects = append(subjects, found.ref.Targets...)
		}
	}
	if len(subjects) > 0 {
		return subjects
	}
	for _, unit := range v.readers() {
		for _, o := range unit.Objects {
			if v.nearnessOf(o.Root, at) > elsewhere {
				subjects = append(subjects, o)
			}
		}
	}
	return subjects
}

// locations leaves out repeats, and the places that are in no file of the repository, such as those of a fetched chart.
func (v view) locations(places []source.Span) []protocol.Location {
	slices.SortFunc(places, source.Span.Compare)
	locations := []protocol.Location{}
	for _, at := range slices.CompactFunc(places, func(a, b source.Span) bool { return a.Compare(b) == 0 }) {
		if info, err := v.result.Request.Tree.Stat(at.File()); err == nil && !info.IsDir() {
			path := v.result.Workspace.Absolute(at.File())
			locations = append(locations, protocol.Location{URI: v.open.uriOf(path), Range: v.rangeOf(path, at.Line, at.Column, at.Column+at.Width)})
		}
	}
	return locations
}
