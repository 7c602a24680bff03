package validate

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// shortestSecret is the length from which a secret is hidden even inside a longer word.
const shortestSecret = 6

// scrub hides the object's secrets in text from the server. A parser's message may quote only a
// piece of the faulty value, so if that is a secret, its words are hidden too.
func (e *exam) scrub(text string, faulty *value.Node) string {
	if e.secrets == nil {
		e.secrets = secretsIn(e.object.Root)
	}
	for _, secret := range e.secrets {
		text = hide(text, secret)
	}
	if faulty.IsSecret() {
		for word := range strings.FieldsFuncSeq(faulty.Text(), func(r rune) bool { return !isWordPart(r) }) {
			text = hide(text, word)
		}
	}
	return text
}

// isCredential is for a value outside any Secret that is plainly a password: that of a variable
// with such a name, or a URL that holds one.
func (e *exam) isCredential(at path, node *value.Node) bool {
	text := node.Text()
	if address, err := url.Parse(text); err == nil {
		if _, has := address.User.Password(); has {
			return true
		}
	}
	if holder, _ := at.parent().follow(e.object.Root); at.name() == "value" && text != "" {
		text = holder.Get("name").Str() + "=" + text
	}
	return at.passes("env") && source.SetsCredential(text)
}

// shown is a scalar as a message quotes it.
func (e *exam) shown(at path, node *value.Node) string {
	switch {
	case e.isCredential(at, node):
		return source.Mask
	case node.Kind() == value.String:
		return fmt.Sprintf("%q", node)
	}
	return fmt.Sprintf("%s", node)
}

// reportValue reports an invalid field, and keeps a credential out of its excerpt.
func (e *exam) reportValue(at path, fault rule.Fault) {
	next := len(e.findings)
	if e.report(InvalidField, fault); next < len(e.findings) && !fault.OnKey && e.isCredential(at, fault.At) {
		e.findings[next].At.Secret = true
	}
}

// secretsIn lists every form in which a message may hold a secret, longest first.
func secretsIn(root *value.Node) []string {
	secrets := []string{}
	root.Walk(func(node *value.Node) bool {
		if text := node.Text(); node.IsSecret() && text != "" {
			quoted := strconv.Quote(text)
			secrets = append(secrets, text, strings.TrimSpace(text), node.Canonical(), quoted[1:len(quoted)-1])
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
				secrets = append(secrets, string(decoded))
			}
		}
		return true
	})
	slices.SortStableFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return slices.Compact(secrets)
}

func hide(text, secret string) string {
	if secret == "" || !strings.Contains(text, secret) {
		return text
	}
	if len(secret) >= shortestSecret {
		return strings.ReplaceAll(text, secret, source.Mask)
	}
	var hidden strings.Builder
	pieces := strings.Split(text, secret)
	for i, piece := range pieces {
		if i > 0 {
			before := pieces[i-1]
			if before != "" && isWordPart(rune(before[len(before)-1])) || piece != "" && isWordPart(rune(piece[0])) {
				hidden.WriteString(secret)
			} else {
				hidden.WriteString(source.Mask)
			}
		}
		hidden.WriteString(piece)
	}
	return hidden.String()
}

func isWordPart(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
