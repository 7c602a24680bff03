package validate

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// A placeholder excuses only the faults that some substitution could mend.

// templateLogic can drop the text around it, so that nothing is sure of the result.
var templateLogic = lazy.Regexp(`\{\{-?\s*(if|range|with|end|else)\b|\{%`)

// ownText returns what an open value holds beside its placeholders. It stays whatever they become.
func ownText(node *value.Node) string {
	text := node.Text()
	if templateLogic().MatchString(text) {
		return ""
	}
	// What a nested placeholder leaves, as in ${A:-${B}}, is not the author's text.
	own := strings.TrimSpace(value.Fill(text, ""))
	if strings.Count(own, "}") > strings.Count(own, "{") || strings.Contains(own, "$") && !strings.Contains(own, " ") {
		return ""
	}
	return own
}

// mayBecome reports whether filling an open value in could give what a field takes.
func mayBecome(node *value.Node, wanted want) bool {
	if _, isBlock := node.LiteralIndent(); isBlock && !slices.Contains([]want{"", wantString, wantBase64}, wanted) {
		return false
	}
	own := ownText(node)
	switch wanted {
	case wantMap, wantList, wantBool:
		return own == ""
	case wantInteger, wantSmaller, wantNumber:
		return strings.Trim(own, "0123456789.+-") == ""
	case wantQuantity:
		_, err := resource.ParseQuantity(value.Fill(node.Text(), "1"))
		_, withoutUnit := resource.ParseQuantity(value.Fill(node.Text(), ""))
		return own == "" || err == nil || withoutUnit == nil
	case wantBase64:
		return !strings.ContainsFunc(own, func(r rune) bool { return !strings.ContainsRune(base64Letters, r) })
	}
	return true
}

const base64Letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=\r\n"

var validatingPattern = lazy.Regexp(`regex used for validation is '(.*)'\)`)

// isBeyondMending reports whether the server would refuse an open value, or the map that holds it, whatever fills it in.
func (r *refusal) isBeyondMending() bool {
	if r.Type == field.ErrorTypeTooLong && !r.absent && !r.isOnScalar() && !r.onKey {
		// A dummy value is no longer than what will replace it, but for a few bytes.
		return true
	}
	pattern := validatingPattern().FindStringSubmatch(r.Detail)
	if pattern == nil || !r.isOnScalar() || r.onKey || !isOpen(r.node) || ownText(r.node) == "" {
		return false
	}
	valid, err := regexp.Compile("^(?:" + pattern[1] + ")$")
	return err == nil && !slices.ContainsFunc([]string{"a", "1", "A", ""}, func(filler string) bool {
		return valid.MatchString(value.Fill(r.node.Text(), filler))
	})
}
