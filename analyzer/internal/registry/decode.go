package registry

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Pair is an entry of a map whose written order is kept. A slice of pairs is written as a map.
type Pair[K, V any] struct {
	Key   K
	Value V
}

func (Pair[K, V]) isPair() {}

type pair interface{ isPair() }

// row is a type that checks its fields, and fills in their defaults, once they are read.
type row interface{ complete() error }

// Error is a mistake in the form of a row.
type Error struct {
	// At is the faulty value.
	At      *value.Node
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.At.Span().Line, e.Message) }

// Decode fills an Ecosystem, or any of its parts, from a parsed document. It returns an *Error for an unknown key,
// a value of the wrong type or an incomplete row.
func Decode[T any](node *value.Node, into *T) error {
	return decode(node, reflect.ValueOf(into).Elem())
}

func decode(node *value.Node, into reflect.Value) error {
	switch target := into.Addr().Interface().(type) {
	case **value.Node:
		*target = node
		return nil
	case *Path:
		*target = NewPath(node.Text())
		if problem := target.problem(); problem != "" {
			return &Error{node, fmt.Sprintf("%q is no path: %s", node, problem)}
		}
		return expectText(node)
	case *kinds.GroupKind:
		target.Kind, target.Group, _ = strings.Cut(node.Text(), ".")
		if node.Kind() == value.String && !isWrittenAsKind(node.Text()) {
			return &Error{node, fmt.Sprintf("%q is no kind: write KIND.GROUP, such as Secret or Deployment.apps", node)}
		}
		return expectText(node)
	}
	switch into.Kind() {
	case reflect.Pointer:
		// A null among a condition's choices stands for an absent value. A row cannot be null.
		if !node.IsSet() && into.Type() == reflect.TypeFor[*Pattern]() {
			return nil
		}
		into.Set(reflect.New(into.Type().Elem()))
		return decode(node, into.Elem())
	case reflect.Struct:
		return decodeStruct(node, into)
	case reflect.Slice:
		if into.Type().Elem().Implements(reflect.TypeFor[pair]()) {
			return decodePairs(node, into)
		}
		return decodeList(node, into)
	case reflect.Bool:
		into.SetBool(node.IsTrue())
		return expect(node, value.Bool)
	case reflect.Int64:
		number, _ := node.Int()
		into.SetInt(number)
		return expect(node, value.Int)
	default:
		into.SetString(node.Text())
		return expectText(node)
	}
}

// isWrittenAsKind refuses what else kubectl takes for a kind: secrets, apps/v1/Deployment.
func isWrittenAsKind(text string) bool {
	return text != "" && (text[0] == '*' || text[0] >= 'A' && text[0] <= 'Z') && !strings.ContainsAny(text, "/ ")
}

func expect(node *value.Node, kind value.Kind) error {
	if node.Kind() == kind {
		return nil
	}
	subject := "this"
	if node.Key() != "" {
		subject = strconv.Quote(node.Key())
	}
	message := fmt.Sprintf("%s must be of the type %s, not %s", subject, kind, node.Kind())
	if kind == value.List && node.Kind() == value.String {
		message += fmt.Sprintf(": write [%q]", node.Text())
	}
	return &Error{node, message}
}

// expectText also takes text with a placeholder, which the parser reads as an unknown value.
func expectText(node *value.Node) error {
	if node.IsUnknown() {
		return nil
	}
	return expect(node, value.String)
}

func decodeStruct(node *value.Node, into reflect.Value) error {
	if err := expect(node, value.Map); err != nil {
		return err
	}
	for key, content := range node.Fields() {
		field := into.FieldByName(fieldName(key))
		if !field.CanSet() {
			return &Error{content, unknownKey(key, into.Type())}
		}
		if err := decode(content, field); err != nil {
			return err
		}
	}
	if read, isRow := into.Addr().Interface().(row); isRow {
		if err := read.complete(); err != nil {
			return &Error{node, err.Error()}
		}
	}
	return nil
}

// KeysOf lists the keys that a type of row takes.
func KeysOf(row reflect.Type) []string {
	var keys []string
	for field := range row.Fields() {
		name := strings.Replace(field.Name, "API", "api", 1)
		keys = append(keys, strings.ToLower(name[:1])+name[1:])
	}
	return keys
}

func unknownKey(key string, row reflect.Type) string {
	if nearest, found := nearmiss.Nearest(key, KeysOf(row)); found {
		return fmt.Sprintf("there is no key %q here; did you mean %q?", key, nearest)
	}
	return fmt.Sprintf("there is no key %q here", key)
}

func fieldName(key string) string {
	switch {
	case key == "apiVersion":
		return "APIVersion"
	case key == "" || key[0] < 'a' || key[0] > 'z':
		return ""
	}
	return strings.ToUpper(key[:1]) + key[1:]
}

func decodeList(node *value.Node, into reflect.Value) error {
	if err := expect(node, value.List); err != nil {
		return err
	}
	into.Set(reflect.MakeSlice(into.Type(), node.Len(), node.Len()))
	for i := range node.Len() {
		if err := decode(node.Index(i), into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func decodePairs(node *value.Node, into reflect.Value) error {
	if err := expect(node, value.Map); err != nil {
		return err
	}
	for key, content := range node.Fields() {
		entry := reflect.New(into.Type().Elem()).Elem()
		if err := decode(new(value.NewString(key, content.KeySpan())), entry.Field(0)); err != nil {
			return err
		}
		if err := decode(content, entry.Field(1)); err != nil {
			return err
		}
		into.Set(reflect.Append(into, entry))
	}
	return nil
}
