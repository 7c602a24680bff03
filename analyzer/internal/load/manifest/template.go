package manifest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// lineStart matches up to where a line, a list item or an unquoted value begins.
const lineStart = `^\s*(- +)*([^\s"'#][^#]*?: +)?`

var (
	// mark is what a template or a script puts in place of a value, in a form that YAML refuses.
	mark = lazy.Regexp(lineStart + `(\{\{|\{%|<%|%\{|\[\[ *[.$a-z]|%+\w+%|@+\w+@|\{[A-Z][A-Z\d_]+\}[^\s,\]}])|^\s*(\$\{.*\}|\$[A-Z_]+)\s*$`)
	// statement is a template's own control flow, which no file that is applied as it lies has by a slip.
	statement = lazy.Regexp(`^\s*(- +)*(\{%|<%[^=]|%\{|(\{\{|\[\[)-? *(if|range|with|end|define|include|template)\b)`)
	// alertText reads a variable that Prometheus defines, and so is no mark of an outer template.
	alertText = lazy.Regexp(`\{\{[^}]*\$(labels|value|externalLabels|externalURL)\b[^}]*\}\}`)
	// yttDirective is an annotation, a statement on a line of its own, or an expression in place of a value.
	yttDirective = lazy.Regexp(`^\s*(- +)*#@((data|overlay|yaml|schema|library|assert|template)/\w|` +
		` +((load|def|if|elif|else|for|end|return)\b|[\w.]+ *[=(]))|^\s*(- +|(- +)*[^\s"'#][^#]*?: +)#@ +\S`)
	// hiddenToken is a value that a script replaces, and that YAML would read as a comment.
	hiddenToken = lazy.Regexp(`^\s*(- +)*([^\s"'#][^#"']*?: +|- +)(#\{[\w.-]+\}|#+[A-Za-z]\w*#)`)
	blockHeader = lazy.Regexp(`(:|^\s*-) +[|>][-+\d]*\s*(#.*)?$`)
)

// IsTemplate reports whether another tool must fill the file in before it is YAML.
func IsTemplate(documents []parse.Document) bool {
	return HasDirectives(documents) || slices.ContainsFunc(documents, func(document parse.Document) bool {
		return isUnparsed(document) && anyLine(alertText().ReplaceAllString(document.Text, "text"), mark())
	})
}

// HasDirectives reports whether the file has a template's statements, or marks that YAML takes for comments.
// A placeholder alone shows less, since it may be text that lacks its quotes.
func HasDirectives(documents []parse.Document) bool {
	return slices.ContainsFunc(documents, func(document parse.Document) bool {
		text := document.Text
		return isUnparsed(document) && anyLine(text, statement()) ||
			strings.Contains(text, "#@") && anyLine(text, yttDirective()) ||
			(strings.Contains(text, ": #") || strings.Contains(text, "- #")) && anyLine(text, hiddenToken())
	})
}

func isUnparsed(document parse.Document) bool {
	return document.Braces || document.Root == nil && len(document.Text) <= source.MaxDocumentBytes
}

// bracesFault is for an unquoted {{ x }} in a file that nothing fills in.
func bracesFault(document parse.Document) finding.Finding {
	at := source.Span{Origin: document.Origin, Line: document.Line, Column: 1}
	document.Root.Walk(func(node *value.Node) bool {
		if at.Width == 0 && node.IsUnknown() && node.Text() == "" {
			at = node.ValueSpan()
		}
		return at.Width == 0
	})
	return finding.Finding{
		Rule: finding.SyntaxError, Severity: finding.Error, At: at,
		Message: "YAML reads these braces as a map whose key is a map, which no tool can send",
		Help:    "Put the whole value in quotes.",
	}
}

// anyLine reports whether a line has a mark. It passes over block scalars,
// where alert rules and scripts have such marks as content.
func anyLine(text string, mark *regexp.Regexp) bool {
	const longestLine = 4096
	blockIndent := -1
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line[:min(len(line), longestLine)], " \r\n")
		indent := len(line) - len(strings.TrimLeft(line, " "))
		if line == "" || blockIndent >= 0 && indent > blockIndent {
			continue
		}
		blockIndent = -1
		if strings.ContainsAny(line, "{<$#[%@") && mark.MatchString(line) {
			return true
		}
		if strings.ContainsAny(line, "|>") && blockHeader().MatchString(line) {
			blockIndent = indent
		}
	}
	return false
}
