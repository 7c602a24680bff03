package value

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// UnknownText is how an unknown value reads in a policy's input.
const UnknownText = "[unknown]"

// Str is the content of a known string, and empty for every other kind. It is for comparing:
// messages format the node itself, which hides a secret.
func (n *Node) Str() string {
	if n.Kind() != String {
		return ""
	}
	return n.text()
}

// InClear is Str for text that may be shown: it is empty for a secret too.
func (n *Node) InClear() string {
	if n.IsSecret() {
		return ""
	}
	return n.Str()
}

// Text is any scalar as it was written, placeholders included. It may be a secret.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.text()
}

// IsTrue reports whether the value is the boolean true, in any YAML 1.1 spelling.
func (n *Node) IsTrue() bool {
	if n.Kind() != Bool {
		return false
	}
	switch n.text()[0] {
	case 't', 'T', 'y', 'Y':
		return true
	}
	return strings.EqualFold(n.text(), "on")
}

// IsFalse reports whether the value is the boolean false, which an absent value is not.
func (n *Node) IsFalse() bool { return n.Kind() == Bool && !n.IsTrue() }

// Int returns a whole number. That includes 2.0 and 1e3, which kubectl sends as 2 and 1000.
func (n *Node) Int() (int64, bool) {
	if n.Kind() == Int {
		number, err := strconv.ParseInt(strings.ReplaceAll(n.text(), "_", ""), 0, 64)
		return number, err == nil
	}
	number, ok := n.Float()
	if !ok || number != math.Trunc(number) || math.Abs(number) >= math.MaxInt64 {
		return 0, false
	}
	return int64(number), true
}

// Float returns any number.
func (n *Node) Float() (float64, bool) {
	if n.Kind() == Int {
		number, ok := n.Int()
		return float64(number), ok
	}
	if n.Kind() != Float {
		return 0, false
	}
	number, err := strconv.ParseFloat(strings.ReplaceAll(n.text(), "_", ""), 64)
	return number, err == nil
}

// Canonical is a scalar as kubectl sends it: "true" for yes, "420" for 0644. It may be a secret.
func (n *Node) Canonical() string {
	if n.Kind() == Bool {
		return strconv.FormatBool(n.IsTrue())
	}
	if number, ok := n.Int(); ok {
		return strconv.FormatInt(number, 10)
	}
	if number, ok := n.Float(); ok {
		return strconv.FormatFloat(number, 'g', -1, 64)
	}
	return n.Text()
}

// Format prints a scalar as written, for %s and %q. A secret prints as a mask, so it cannot reach a message.
func (n *Node) Format(out fmt.State, verb rune) {
	const longest = 200
	text := n.Text()
	switch {
	case n.IsSecret():
		text, verb = source.Mask, 's'
	case n.Kind() == Map || n.Kind() == List:
		text, verb = "a "+n.kind.String(), 's'
	case n.IsUnknown() && text == "":
		text, verb = UnknownText, 's'
	case len(text) > longest:
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	if verb == 'q' {
		text = strconv.Quote(text)
	}
	_, _ = out.Write([]byte(text))
}
