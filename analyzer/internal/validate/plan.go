package validate

import (
	"encoding/json"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
)

// form is how a Go type is written in JSON.
type form uint8

const (
	asStruct form = iota
	asMap
	asList
	asPointer
	asString
	asBool
	asInteger
	asNumber
	asBytes
	asQuantity
	asIntOrString
	// asSchemas is a CRD's "items" or "additionalProperties", where a schema is one choice of two.
	asSchemas
	// asCustom types read their JSON themselves.
	asCustom
)

// plan is what reflection has to say of one type, worked out once.
type plan struct {
	form   form
	goType reflect.Type
	// element is for a map, a list or a pointer.
	element *plan
	fields  map[string]*fieldPlan
	// changed holds the fields that only some versions have, those that the Go type has lost included.
	changed []kinds.Field
}

type fieldPlan struct {
	index []int
	plan  func() *plan
}

var plans sync.Map

// planFor leaves the plans of a struct's fields until they are needed: most of a pod's never are.
func planFor(goType reflect.Type) *plan {
	if known, ok := plans.Load(goType); ok {
		return known.(*plan)
	}
	p := &plan{goType: goType, form: formOf(goType)}
	switch p.form {
	case asMap, asList, asPointer:
		p.element = planFor(goType.Elem())
	case asStruct:
		p.fields = map[string]*fieldPlan{}
		p.addFields(goType, nil)
		if model, ok := reflect.Zero(goType).Interface().(interface{ OpenAPIModelName() string }); ok {
			p.changed = kinds.ChangedFields(model.OpenAPIModelName())
		}
	default:
	}
	known, _ := plans.LoadOrStore(goType, p)
	return known.(*plan)
}

func (p *plan) addFields(goType reflect.Type, outer []int) {
	for field := range goType.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		index := slices.Concat(outer, field.Index)
		switch {
		case name == "" && field.Anonymous:
			p.addFields(field.Type, index)
		case name != "-" && field.IsExported():
			if name == "" {
				name = field.Name
			}
			p.fields[name] = &fieldPlan{index, sync.OnceValue(func() *plan { return planFor(field.Type) })}
		}
	}
}

func formOf(goType reflect.Type) form {
	switch goType {
	case reflect.TypeFor[resource.Quantity]():
		return asQuantity
	case reflect.TypeFor[intstr.IntOrString]():
		return asIntOrString
	case reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrArray](), reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrBool]():
		return asSchemas
	}
	if reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return asCustom
	}
	switch goType.Kind() {
	case reflect.Struct:
		return asStruct
	case reflect.Map:
		return asMap
	case reflect.Pointer:
		return asPointer
	case reflect.Slice:
		if goType.Elem().Kind() == reflect.Uint8 {
			return asBytes
		}
		return asList
	case reflect.String:
		return asString
	case reflect.Bool:
		return asBool
	case reflect.Int, reflect.Int32, reflect.Int64:
		return asInteger
	case reflect.Float32, reflect.Float64:
		return asNumber
	default:
		return asCustom
	}
}

func (p *plan) direct() *plan {
	for p.form == asPointer {
		p = p.element
	}
	return p
}

func (p *plan) isList() bool { return p.direct().form == asList }

func (p *plan) below(s step) shape {
	switch p = p.direct(); {
	case p.form == asList && s.item, p.form == asMap && !s.item:
		return p.element
	case p.fields[s.key] != nil:
		return p.fields[s.key].plan()
	}
	return nil
}

func (p *plan) names() iter.Seq[string] { return maps.Keys(p.direct().fields) }
