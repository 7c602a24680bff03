package value

import (
	"slices"
	"strings"
)

// A symbol is the placeholder for a Terraform variable that has no known value. Unlike any other unknown
// value it equals itself, so that a name or a label which is made of symbols can still be compared.
const symbolStart = "${var."

// Symbol returns the placeholder for a variable, or for an attribute of one such as app.name.
func Symbol(variable string) string { return symbolStart + variable + "}" }

// HasSymbol reports whether a symbol is a part of the text.
func HasSymbol(text string) bool { return strings.Contains(text, symbolStart) }

// IsSymbolic reports whether the text holds symbols, and nothing else that is filled in later.
func IsSymbolic(text string) bool {
	if !HasSymbol(text) {
		return false
	}
	literal := strings.Join(slices.DeleteFunc(splitSymbols(text), HasSymbol), "")
	return !HasPlaceholder(literal) && !HasFillInMarker(literal)
}

// MayEqual reports whether some values of their symbols could make two texts equal.
func MayEqual(a, b string) bool {
	left, right := splitSymbols(a), splitSymbols(b)
	for len(left) > 0 && len(right) > 0 && left[0] == right[0] {
		left, right = left[1:], right[1:]
	}
	for len(left) > 0 && len(right) > 0 && left[len(left)-1] == right[len(right)-1] {
		left, right = left[:len(left)-1], right[:len(right)-1]
	}
	if len(left) == 0 || len(right) == 0 {
		isLiteral := func(part string) bool { return !HasSymbol(part) }
		return !slices.ContainsFunc(slices.Concat(left, right), isLiteral)
	}
	startsMayAgree := HasSymbol(left[0]) || HasSymbol(right[0])
	endsMayAgree := HasSymbol(left[len(left)-1]) || HasSymbol(right[len(right)-1])
	return startsMayAgree && endsMayAgree
}

// splitSymbols cuts a text into its symbols and its other bytes.
func splitSymbols(text string) (parts []string) {
	for text != "" {
		length := 1
		if strings.HasPrefix(text, symbolStart) {
			length = max(1, strings.IndexByte(text, '}')+1)
		}
		parts = append(parts, text[:length])
		text = text[length:]
	}
	return parts
}
