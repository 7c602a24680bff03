package validate

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
)

// patternHelp gives an example for a refusal by a schema's pattern. It is empty for any other, and if it finds none.
func patternHelp(detail string) string {
	quoted, isPattern := strings.CutPrefix(detail, "must match '")
	pattern := strings.TrimSuffix(quoted, "'")
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if !isPattern || err != nil {
		return ""
	}
	example := exampleOf(parsed)
	if matches, _ := regexp.MatchString(pattern, example); !matches || example == "" || len(example) > longestQuote {
		return ""
	}
	return fmt.Sprintf("Write it in that form, such as %q.", example)
}

// exampleOf takes the first of all alternatives, and leaves out what is optional.
func exampleOf(pattern *syntax.Regexp) string {
	switch pattern.Op {
	case syntax.OpLiteral:
		return string(pattern.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCharClass:
		return memberOf(pattern.Rune)
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		return exampleOf(pattern.Sub[0])
	case syntax.OpRepeat:
		return strings.Repeat(exampleOf(pattern.Sub[0]), pattern.Min)
	case syntax.OpConcat:
		var example strings.Builder
		for _, part := range pattern.Sub {
			example.WriteString(exampleOf(part))
		}
		return example.String()
	default:
		return ""
	}
}

// memberOf prefers a letter or a digit. The class is a list of the first and last characters of its ranges.
func memberOf(class []rune) string {
	for _, preferred := range "a1A" {
		for i := 0; i < len(class); i += 2 {
			if class[i] <= preferred && preferred <= class[i+1] {
				return string(preferred)
			}
		}
	}
	return string(class[:min(1, len(class))])
}
