package parse

import (
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// plainScalar reads an unquoted scalar by the rules of YAML 1.1, as kubectl does.
func plainScalar(text string, at source.Span) value.Node {
	if kind := PlainKind(text); kind != value.String {
		return value.NewScalar(kind, text, at)
	}
	return value.NewString(text, at)
}

// PlainKind is the type that kubectl gives to text that stands without quotes.
func PlainKind(text string) value.Kind {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return value.Null
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON",
		"n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return value.Bool
	}
	if first := text[0]; (first < '0' || first > '9') && first != '-' && first != '+' && first != '.' {
		return value.String
	}
	if strings.Trim(text, "0123456789abcdefABCDEFxXoO_+-.") != "" {
		return value.String
	}
	digits := strings.ReplaceAll(text, "_", "")
	if _, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return value.Int
	}
	if _, err := strconv.ParseFloat(digits, 64); err == nil && strings.Trim(digits, "0123456789eE+-.") == "" {
		return value.Float
	}
	return value.String
}

// isNotFinite reports whether the text is one of YAML's numbers that JSON cannot carry.
func isNotFinite(text string) bool {
	switch strings.TrimLeft(text, "+-") {
	case ".inf", ".Inf", ".INF":
		return true
	}
	return text == ".nan" || text == ".NaN" || text == ".NAN"
}
