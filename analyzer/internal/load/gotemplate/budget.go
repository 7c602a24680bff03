package gotemplate

import (
	"errors"
	"reflect"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
)

// The limits that docs/input.md states. A unit of work is about one byte that is read or written.
const (
	maxWork  = 256 << 20
	maxText  = 8 << 20
	maxDepth = 100

	// stepCost is for a value, a call or a round of a loop.
	stepCost = 64
	// templateCost is for a template that is parsed or called. It also bounds the depth of a recursion.
	templateCost = 4096
)

var errLimit = errors.New("a limit is passed")

// Budget bounds the work of all the templates of one deployer, since Go cannot stop a goroutine.
// The zero value is a full one.
type Budget struct{ spent int }

// IsSpent reports whether a limit has been passed. Every later template then fails at once.
func (b *Budget) IsSpent() bool { return b.spent > maxWork }

// Spend accounts for so many bytes of work, and reports whether the budget allows them.
func (b *Budget) Spend(work int) bool { return b.spend(work) == nil }

func (b *Budget) spend(work int) error {
	b.spent += max(0, min(work, maxWork+1))
	if b.IsSpent() {
		return errLimit
	}
	return nil
}

func (b *Budget) exhaust() error { return b.spend(maxWork + 1) }

// weigh spends what it costs to write a value out. That also ends a value that holds itself.
func (b *Budget) weigh(data reflect.Value, depth int) error {
	if depth > maxDepth || data.Kind() == reflect.String && data.Len() > maxText {
		return b.exhaust()
	}
	switch data.Kind() {
	case reflect.Interface:
		return b.weigh(data.Elem(), depth)
	case reflect.String:
		return b.spend(stepCost + data.Len())
	case reflect.Slice, reflect.Map:
		for key, item := range data.Seq2() {
			if err := errors.Join(b.weigh(key, depth), b.weigh(item, depth+1)); err != nil {
				return errLimit
			}
		}
	}
	return b.spend(stepCost)
}

// largestResult bounds the bytes that a function makes, for those whose result can be far larger than their arguments.
func largestResult(name string, arguments []reflect.Value) float64 {
	size := func(i int) float64 {
		if i >= len(arguments) {
			return 0
		}
		argument := arguments[i]
		if argument.Kind() == reflect.Interface {
			argument = argument.Elem()
		}
		switch {
		case argument.CanInt():
			return max(float64(argument.Int()), -float64(argument.Int()))
		case argument.Kind() == reflect.String, argument.Kind() == reflect.Slice:
			return float64(argument.Len())
		}
		return 0
	}
	switch name {
	case "until", "untilStep", "seq":
		return (size(0) + size(1) + size(2)) * stepCost
	case "repeat", "join":
		return size(0) * size(1)
	case "indent", "nindent":
		return size(0) * float64(1+strings.Count(arguments[1].String(), "\n"))
	case "replace":
		return size(1) * float64(strings.Count(arguments[2].String(), arguments[0].String()))
	case "wrapWith", "regexReplaceAll", "regexReplaceAllLiteral", "mustRegexReplaceAll", "mustRegexReplaceAllLiteral":
		return size(1) * size(2)
	case "uniq", "mustUniq":
		return size(0) * size(0)
	case "printf":
		return widths(arguments[0].String())
	}
	return 0
}

var formatWidth = lazy.Regexp(`%[-+# .\[\]\d]*(\d{4}|\*)`)

// widths bounds the padding that a format asks for. Package fmt allows each verb a million characters.
func widths(format string) float64 {
	return float64(len(formatWidth().FindAllStringIndex(format, -1))) * 1e6
}
