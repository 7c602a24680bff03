// Package embedded checks the text inside objects that another program parses: queries, templates and files.
package embedded

import (
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Rules lists the package's rules.
func Rules() []*rule.Rule { return []*rule.Rule{&embeddedSyntax} }

var embeddedSyntax = rule.Rule{
	ID: "embedded-syntax", Severity: finding.Error,
	Summary: "Text inside an object that its reader cannot parse: PromQL, a template, JSON, YAML or a registry login.",
	Check: func(pass *rule.Pass) {
		for o := range pass.Objects() {
			switch {
			case o.GroupKind == kinds.ConfigMap, o.GroupKind == kinds.Secret:
				checkData(pass, o)
			case o.Group == "external-secrets.io":
				checkExternalSecret(pass, o)
			case holdsPrometheusRules(o.GroupKind):
				checkPrometheusRules(pass, o)
			}
		}
	},
}

// syntaxError is why a text does not parse.
type syntaxError struct {
	// line and column count from 1 within the text, and are 0 if they are not known.
	line, column int
	reason       string
	// mayQuote means that the reason may hold a piece of the text.
	mayQuote bool
}

// errorAt takes an offset in bytes. One at the end of the text stands for its last character.
func errorAt(text string, offset int, reason string) *syntaxError {
	last := len(strings.TrimRight(text, " \t\r\n")) - 1
	before := text[:max(0, min(offset, last))]
	start := strings.LastIndexByte(before, '\n') + 1
	return &syntaxError{line: strings.Count(before, "\n") + 1, column: utf8.RuneCountInString(before[start:]) + 1, reason: reason}
}

// carrier is a value that holds text for another program.
type carrier struct {
	object *object.Object
	node   *value.Node
	// text is the value's own, or what it encodes.
	text string
}

// fault words an error. The problem completes "KEY of OBJECT ...".
func (c carrier) fault(err *syntaxError, problem, help string) rule.Fault {
	const longestReason = 200
	fault := rule.Fault{Object: c.object, At: c.node, Help: help, Span: c.place(err)}
	fault.Message = fmt.Sprintf("%s of %s %s", c.node.ShownKey(), c.object, problem)
	if fault.Span.Line == 0 && err.line > 0 && strings.Contains(strings.TrimSpace(c.text), "\n") {
		fault.Message += fmt.Sprintf(" at its line %d", err.line)
	}
	if err.reason != "" && (!err.mayQuote || !c.node.IsSecret()) {
		fault.Message += ": " + source.Clip(err.reason, longestReason)
	}
	return fault
}

// place returns the line of a file on which an error lies. It is zero where the text has no lines of its own.
func (c carrier) place(err *syntaxError) source.Span {
	if err.line == 0 {
		return source.Span{}
	}
	at := source.Span{Line: err.line, Column: max(1, err.column), Width: 1, Secret: c.node.IsSecret()}
	written := c.node.ValueSpan()
	origin := source.Origin{File: c.generatorFile()}
	if indent, isBlock := c.node.LiteralIndent(); isBlock && c.text == c.node.Text() && written.Origin != nil {
		origin = *written.Origin
		at.Line += written.Line
		at.Column += indent
	}
	if origin.File == "" {
		return source.Span{}
	}
	if at.Secret {
		origin.Privacy = source.Hidden
	}
	at.Origin = &origin
	return at
}

// generatorFile returns the file from which a kustomization's generator made the value, if only one has the key's name.
func (c carrier) generatorFile() (found string) {
	if !strings.HasPrefix(strings.ToLower(path.Base(c.node.Span().File())), "kustomization") {
		return ""
	}
	folder := path.Dir(c.node.Span().File())
	for _, file := range c.object.Unit.Files {
		if path.Base(file) != c.node.Key() || folder != "." && !strings.HasPrefix(file, folder+"/") {
			continue
		}
		if found != "" {
			return ""
		}
		found = file
	}
	return found
}
