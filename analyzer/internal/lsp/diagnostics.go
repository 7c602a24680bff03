package lsp

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/report"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

var severities = map[string]protocol.DiagnosticSeverity{
	"error": protocol.DiagnosticSeverityError, "warning": protocol.DiagnosticSeverityWarning, "note": protocol.DiagnosticSeverityHint,
}

// publish sends what has changed. An open document is sent for each of its versions, so that the editor knows that it was checked.
func (s *server) publish(open snapshot) {
	now := map[string]protocol.PublishDiagnosticsParams{}
	add := func(path string, diagnostics ...protocol.Diagnostic) {
		uri := open.uriOf(path)
		params, isKnown := now[uri]
		if !isKnown {
			params = protocol.PublishDiagnosticsParams{URI: uri, Diagnostics: []protocol.Diagnostic{}}
		}
		if document, isOpen := open.documents[path]; isOpen {
			params.Version = new(protocol.UInteger(document.version))
		}
		params.Diagnostics = append(params.Diagnostics, diagnostics...)
		now[uri] = params
	}
	for path := range open.documents {
		add(path)
	}
	for _, folder := range slices.Sorted(maps.Keys(s.roots)) {
		r := s.roots[folder]
		r.eachDiagnostic(open, func(path string, diagnostics ...protocol.Diagnostic) {
			if cmp.Or(s.rootFor(path), r) == r {
				add(path, diagnostics...)
			}
		})
	}
	for uri := range s.published {
		if _, stays := now[uri]; !stays {
			s.send(protocol.PublishDiagnosticsParams{URI: uri, Diagnostics: []protocol.Diagnostic{}})
		}
	}
	for _, uri := range slices.Sorted(maps.Keys(now)) {
		if !reflect.DeepEqual(now[uri], s.published[uri]) {
			s.send(now[uri])
		}
	}
	s.published = now
}

func (s *server) send(params protocol.PublishDiagnosticsParams) {
	_ = s.rpc.Notify(s.lifetime, protocol.ServerTextDocumentPublishDiagnostics, params)
}

// placedProblem matches a line of an error that names its place, as those about the configuration and policies do.
var placedProblem = lazy.Regexp(`^(.+?):(\d+):(?:\d+:)? (.+)`)

// problems gives the places of what stopped the check, by their file.
func (r *root) problems() map[string][]protocol.Diagnostic {
	placed := map[string][]protocol.Diagnostic{}
	for line := range strings.Lines(r.problem.Error()) {
		match := placedProblem().FindStringSubmatch(line)
		if match == nil {
			continue
		}
		number, _ := strconv.ParseUint(match[2], 10, 32)
		end := protocol.Position{Line: protocol.UInteger(max(number, 1))}
		path := discover.RealPath(match[1])
		placed[path] = append(placed[path], protocol.Diagnostic{
			Range:    protocol.Range{Start: protocol.Position{Line: end.Line - 1}, End: end},
			Severity: new(protocol.DiagnosticSeverityError), Source: new("klint"), Message: source.Printable(match[3]),
		})
	}
	return placed
}

// showsProblem reports whether what stopped the check is marked in an open file, as a half-typed configuration is.
func (r *root) showsProblem() bool {
	for path := range r.problems() {
		if _, isOpen := r.buffers[path]; isOpen {
			return true
		}
	}
	return false
}

// eachDiagnostic gives notes only for open documents, since a repository may have hundreds.
func (r *root) eachDiagnostic(open snapshot, add func(path string, diagnostics ...protocol.Diagnostic)) {
	if r.problem != nil {
		for path, diagnostics := range r.problems() {
			add(path, diagnostics...)
		}
		return
	}
	v := view{root: r, open: open, texts: newTexts(r.result)}
	for _, found := range r.findings {
		if _, isOpen := open.documents[found.AbsoluteFile]; isOpen || found.Severity != "note" {
			add(found.AbsoluteFile, v.diagnostic(found))
		}
	}
	for path := range r.buffers {
		v.path = path
		if hint, isLeftOut := v.leftOut(); isLeftOut {
			add(path, hint)
		}
	}
}

// leftOut tells of a file that the check passed by, which would otherwise look free of faults.
func (v view) leftOut() (hint protocol.Diagnostic, isLeftOut bool) {
	for _, skip := range v.result.Skipped {
		reason, isByRule := strings.CutSuffix(skip.Reason, discover.NameIt)
		if isByRule && isWithin(v.path, v.result.Workspace.Absolute(skip.File)) && len(v.readers()) == 0 {
			return protocol.Diagnostic{
				Severity: new(protocol.DiagnosticSeverityHint), Source: new("klint"),
				Message: source.Printable(fmt.Sprintf("klint does not check this file, since %s is %s", skip.File, reason)),
			}, true
		}
	}
	return hint, false
}

func (v view) diagnostic(found report.Finding) protocol.Diagnostic {
	diagnostic := protocol.Diagnostic{
		Range:    v.rangeOf(found.AbsoluteFile, found.Line, found.Column, found.EndColumn),
		Severity: new(severities[found.Severity]),
		Code:     &protocol.IntegerOrString{Value: found.Rule},
		Source:   new("klint"),
		Message:  found.Explanation(),
	}
	for _, related := range found.Related {
		at := v.rangeOf(related.AbsoluteFile, related.Line, related.Column, related.Column)
		diagnostic.RelatedInformation = append(diagnostic.RelatedInformation, protocol.DiagnosticRelatedInformation{
			Location: protocol.Location{URI: v.open.uriOf(related.AbsoluteFile), Range: at},
			Message:  source.Printable(related.Message),
		})
	}
	return diagnostic
}

// findingsOn lists those of the file between two lines.
func (v view) findingsOn(first, last int) []report.Finding {
	return slices.DeleteFunc(slices.Clone(v.findings), func(found report.Finding) bool {
		return found.AbsoluteFile != v.path || found.Line < first || found.Line > last
	})
}
