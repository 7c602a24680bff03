package validate

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"reflect"
	"strconv"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/klint-dev/klint/analyzer/internal/value"
)

// want is what a field takes, as a message says it.
type want string

const (
	wantMap         want = "a map"
	wantList        want = "a list"
	wantString      want = "a string"
	wantBool        want = "true or false"
	wantInteger     want = "a whole number"
	wantSmaller     want = "a whole number that fits in 32 bits"
	wantNumber      want = "a number"
	wantBase64      want = "base64 text"
	wantQuantity    want = "a quantity"
	wantIntOrString want = "a whole number or a string"
	wantTime        want = "a time such as 2025-01-31T12:00:00Z"
	wantMicroTime   want = "a time such as 2025-01-31T12:00:00.000000Z"
	wantOther       want = "another kind of value"
)

// leaf reads what is not a map or a list of the expected sort.
func (d *decoder) leaf(node *value.Node, p *plan, target reflect.Value) {
	if !node.IsUnknown() || d.literal || p.form != asString && p.form != asIntOrString {
		wanted := readLeaf(node, p, target)
		if wanted == "" && (!node.IsUnknown() || d.literal) {
			return
		}
		if wanted != "" && (!isOpen(node) || !mayBecome(node, wanted)) {
			d.wrongType(d.at, node, wanted)
		}
	}
	switch p.form {
	case asString:
		target.SetString(d.dummyValue(node))
	case asInteger:
		target.SetInt(1)
	case asIntOrString:
		target.Set(reflect.ValueOf(intstr.FromInt32(1)))
	case asQuantity:
		target.Set(reflect.ValueOf(*resource.NewQuantity(1, resource.DecimalSI)))
	default:
	}
}

// readLeaf returns what the field takes if the value is not that.
func readLeaf(node *value.Node, p *plan, target reflect.Value) want {
	switch p.form {
	case asString:
		if node.Kind() != value.String && !node.IsUnknown() {
			return wantString
		}
		target.SetString(node.Text())
	case asBool:
		if node.Kind() != value.Bool {
			return wantBool
		}
		target.SetBool(node.IsTrue())
	case asInteger:
		number, ok := node.Int()
		if !ok {
			return wantInteger
		} else if target.OverflowInt(number) {
			return wantSmaller
		}
		target.SetInt(number)
	case asNumber:
		number, ok := node.Float()
		if !ok {
			return wantNumber
		}
		target.SetFloat(number)
	case asBytes:
		decoded, err := base64.StdEncoding.DecodeString(node.Text())
		if node.Kind() != value.String && !node.IsUnknown() {
			err = json.Unmarshal(toJSON(node), &decoded) // JSON also takes bytes as a list of numbers.
		}
		if err != nil {
			return wantBase64
		}
		target.SetBytes(decoded)
	case asQuantity:
		return readQuantity(node, target.Addr().Interface().(*resource.Quantity))
	case asIntOrString:
		return readIntOrString(node, target.Addr().Interface().(*intstr.IntOrString))
	case asCustom:
		return readCustom(node, target.Addr().Interface())
	case asList:
		return wantList
	default:
		return wantMap
	}
	return ""
}

func readQuantity(node *value.Node, target *resource.Quantity) want {
	// The parser would work out every digit of 1e-999999999.
	const longest, largestExponent = 1000, 1000
	// The server trims the JSON text, in which a line break or a tab is an escape and so stays.
	text := strings.TrimFunc(node.Canonical(), func(r rune) bool { return r >= ' ' && unicode.IsSpace(r) })
	if at := strings.LastIndexAny(text, "eE"); at >= 0 {
		if exponent, _ := strconv.Atoi(text[at+1:]); exponent > largestExponent || exponent < -largestExponent {
			return wantQuantity
		}
	}
	if len(text) > longest {
		return wantQuantity
	}
	quantity, err := resource.ParseQuantity(text)
	if err != nil {
		return wantQuantity
	}
	*target = quantity
	return ""
}

func readIntOrString(node *value.Node, target *intstr.IntOrString) want {
	switch number, isInt := node.Int(); {
	case node.Kind() == value.String:
		*target = intstr.FromString(node.Str())
	case !isInt:
		return wantIntOrString
	case number < math.MinInt32 || number > math.MaxInt32:
		return wantSmaller
	default:
		*target = intstr.FromInt32(int32(number))
	}
	return ""
}

func readCustom(node *value.Node, target any) want {
	if json.Unmarshal(toJSON(node), target) == nil {
		return ""
	}
	switch target.(type) {
	case *metav1.Time:
		return wantTime
	case *metav1.MicroTime:
		return wantMicroTime
	}
	return wantOther
}

func toJSON(node *value.Node) []byte {
	text, _ := json.Marshal(plain(node)) // The parser lets no value through that JSON cannot hold.
	return text
}

// plain is a value as the server's JSON decoder gives it, with a placeholder as its text.
func plain(node *value.Node) any {
	switch node.Kind() {
	case value.Map:
		fields := make(map[string]any, node.Len())
		for key, child := range node.Fields() {
			fields[key] = plain(child)
		}
		return fields
	case value.List:
		items := make([]any, 0, node.Len())
		for item := range node.Items() {
			items = append(items, plain(item))
		}
		return items
	case value.Bool:
		return node.IsTrue()
	case value.Int, value.Float:
		if whole, ok := node.Int(); ok {
			return whole
		}
		number, _ := node.Float()
		return number
	case value.String, value.Unknown:
		return node.Text()
	default:
		return nil
	}
}
