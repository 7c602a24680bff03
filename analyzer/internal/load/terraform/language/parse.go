package language

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

const (
	// maxSourceBytes is small because HCL's tokens and nodes take some hundred times the size of their text.
	maxSourceBytes = 8 << 20
	// maxOperators bounds a chain such as !!!x or a+a+a, for which the parser recurses as it does for brackets.
	maxOperators = 10 * source.MaxDepth
)

// labelCounts holds the top-level blocks that klint reads.
var labelCounts = map[string]int{
	"resource": 2, "data": 2, "module": 1, "provider": 1, "variable": 1, "output": 1, "locals": 0, "terraform": 0, "moved": 0,
}

// readText reads only regular files, since opening a pipe would block. It decodes nothing, as OpenTofu
// reads only UTF-8.
func readText(files tree.Tree, name string) (string, error) {
	if info, err := files.Stat(name); err == nil && !info.Mode().IsRegular() {
		return "", fs.ErrInvalid
	}
	return tree.Read(files, name, maxSourceBytes, 0)
}

func (m *Module) parseFile(files tree.Tree, name string) []*Block {
	text, err := readText(files, name)
	if err != nil && !errors.Is(err, tree.ErrTooLarge) {
		// The walk has told the user.
		m.Incomplete = true
		return nil
	}
	m.Files = append(m.Files, name)
	var blocks []*Block
	fault := refusal(name, text, err)
	switch {
	case fault != nil:
	case strings.HasSuffix(name, ".json"):
		blocks, fault = parseJSON(name, source.Decode(text))
	default:
		var body *hclsyntax.Body
		body, fault = parseNative(name, text)
		blocks = body.Blocks
	}
	if fault != nil {
		m.Incomplete = true
		m.Unread = append(m.Unread, object.Unread{File: name, Text: source.Decode(text)})
		if fault.Rule == finding.SyntaxError && isTemplateAt(text, fault.At) {
			m.Templates = append(m.Templates, name)
		} else {
			m.Faults = append(m.Faults, *fault)
		}
	}
	for _, block := range blocks {
		instrument(block)
	}
	return blocks
}

// refusal says why the result of readText cannot be parsed, or is nil.
func refusal(name, text string, err error) *finding.Finding {
	switch {
	case errors.Is(err, tree.ErrTooLarge):
		return limitFault(source.Start(name), "is larger than "+source.Size(maxSourceBytes))
	case tree.IsLFSPointer(text):
		fault := limitFault(source.Start(name), "has not been fetched by Git LFS")
		fault.Severity = finding.Note
		fault.Help = "Run `git lfs pull`."
		return fault
	case source.IsUTF16(text):
		return encodingFault(name, "is saved as UTF-16")
	case strings.HasSuffix(name, ".json") && strings.HasPrefix(text, source.ByteOrderMark):
		return encodingFault(name, "starts with a byte order mark")
	}
	return nil
}

func encodingFault(name, problem string) *finding.Finding {
	return &finding.Finding{
		Rule: finding.SyntaxError, Severity: finding.Error, At: source.Start(name),
		Message: "this file " + problem + ", which Terraform and OpenTofu refuse",
		Help:    "Save it as UTF-8, without a byte order mark.",
	}
}

// isTemplateAt reports whether the place that does not parse is for another tool to fill in: Jinja, ERB, Backstage.
// Marks elsewhere on its line explain nothing, since HCL takes them in a string.
func isTemplateAt(text string, at source.Span) bool {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if number != at.Line {
			continue
		}
		return slices.ContainsFunc([][2]string{{"{{", "}}"}, {"{%", "%}"}, {"<%", "%>"}}, func(marks [2]string) bool {
			first, last := strings.Index(line, marks[0]), strings.LastIndex(line, marks[1])
			if first < 0 || last < first {
				return false
			}
			start := utf8.RuneCountInString(line[:first]) + 1
			end := utf8.RuneCountInString(line[:last]) + 1 + len(marks[1])
			return at.Column <= end && at.Column+at.Width > start
		})
	}
	return false
}

// parseNative returns an empty body with its fault.
func parseNative(name, text string) (*hclsyntax.Body, *finding.Finding) {
	text = strings.TrimPrefix(text, source.ByteOrderMark)
	if mayBeTooDeep(text) {
		tokens, _ := hclsyntax.LexConfig([]byte(text), name, hcl.InitialPos)
		if at, found := tooDeep(tokens); found {
			return &hclsyntax.Body{}, limitFault(hiddenSpan(at), fmt.Sprintf("is nested more than %d levels deep", source.MaxDepth))
		}
	}
	file, diagnostics := hclsyntax.ParseConfig([]byte(text), name, hcl.InitialPos)
	for _, diagnostic := range diagnostics {
		if diagnostic.Severity != hcl.DiagError {
			continue
		}
		// A diagnostic's detail can quote the text, so only its summary is shown.
		fault := finding.Finding{
			Rule: finding.SyntaxError, Severity: finding.Error, At: source.Start(name),
			Message: "this is not valid HCL: " + strings.ToLower(diagnostic.Summary),
			Help:    "Run `terraform validate` or `tofu validate` for the details.",
		}
		if diagnostic.Subject != nil {
			fault.At = hiddenSpan(*diagnostic.Subject)
		}
		return &hclsyntax.Body{}, &fault
	}
	return file.Body.(*hclsyntax.Body), nil
}

// parseTemplate returns nil for text that is no template, or is too deep to parse safely.
func parseTemplate(text string, at hcl.Range) hclsyntax.Expression {
	tokens, _ := hclsyntax.LexTemplate([]byte(text), at.Filename, at.Start)
	if _, found := tooDeep(tokens); found {
		return nil
	}
	template, diagnostics := hclsyntax.ParseTemplate([]byte(text), at.Filename, at.Start)
	if diagnostics.HasErrors() {
		return nil
	}
	return template
}

// mayBeTooDeep spares most files a second pass of the lexer: each operator and bracket takes at least a byte.
func mayBeTooDeep(text string) bool {
	return len(text) > maxOperators || strings.Count(text, "{")+strings.Count(text, "[")+strings.Count(text, "(") >= source.MaxDepth
}

// tooDeep finds where the parser, which has no limit of its own, would begin to risk its stack.
func tooDeep(tokens hclsyntax.Tokens) (hcl.Range, bool) {
	// operators counts those of all unfinished expressions; outer holds that count at each open bracket.
	outer, operators := []int{0}, 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp:
			outer = append(outer, operators)
		case hclsyntax.TokenTemplateControl:
			operators++
			outer = append(outer, operators)
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			if len(outer) > 1 {
				operators, outer = outer[len(outer)-1], outer[:len(outer)-1]
			}
			if token.Type == hclsyntax.TokenCBrack {
				operators++
			}
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			operators = outer[len(outer)-1]
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent,
			hclsyntax.TokenQuestion, hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual,
			hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq, hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq:
			operators++
		}
		if len(outer) > source.MaxDepth || operators > maxOperators {
			return token.Range, true
		}
	}
	return hcl.Range{}, false
}

func limitFault(at source.Span, problem string) *finding.Finding {
	return &finding.Finding{
		Rule: finding.InputLimit, Severity: finding.Error, At: at,
		Message: "this file " + problem + ", so it was not checked", Help: "Split it, or move the data to a file of its own.",
	}
}

func spanOf(origin *source.Origin, at hcl.Range) source.Span {
	width := 1
	if at.End.Line == at.Start.Line {
		width = max(width, at.End.Column-at.Start.Column)
	}
	return source.Span{Origin: origin, Line: at.Start.Line, Column: at.Start.Column, Width: width}
}

// hiddenSpan is for text that is not understood, and so may be a secret.
func hiddenSpan(at hcl.Range) source.Span {
	return spanOf(&source.Origin{File: at.Filename, Privacy: source.Hidden}, at)
}
