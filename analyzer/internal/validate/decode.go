package validate

import (
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// decoder fills a Go struct from a tree as the server's strict JSON decoder would, but goes on
// after a fault. Where a value is wrong or unknown it leaves a dummy value, so that the rest can be validated.
type decoder struct {
	*objectValidator
	at path
	// lax is set where the server does not look for unknown fields.
	lax bool
}

// decode reads the node, which lies at the keys, into what the pointer points at.
func (ov *objectValidator) decode(node *value.Node, pointer any, at ...string) {
	const usualDepth = 12
	target := reflect.ValueOf(pointer).Elem()
	d := decoder{objectValidator: ov, at: append(make(path, 0, usualDepth), keys(at...)...)}
	d.value(node, planFor(target.Type()), target)
}

func (d *decoder) value(node *value.Node, p *plan, target reflect.Value) {
	if !node.IsSet() {
		return
	}
	if p.form == asPointer {
		target.Set(reflect.New(p.element.goType))
		p, target = p.element, target.Elem()
	}
	switch kind := node.Kind(); {
	case p.form == asStruct && kind == value.Map:
		d.structure(node, p, target)
	case p.form == asMap && kind == value.Map:
		d.mapping(node, p, target)
	case p.form == asList && kind == value.List:
		d.list(node, p, target)
	case p.form == asSchemas && kind != value.Unknown:
		d.schemas(node, p, target)
	default:
		d.leaf(node, p, target)
	}
}

func (d *decoder) descend(s step, node *value.Node, p *plan, target reflect.Value) {
	d.at = append(d.at, s)
	d.value(node, p, target)
	d.at = d.at.parent()
}

func (d *decoder) structure(node *value.Node, p *plan, target reflect.Value) {
	for key, child := range node.Fields() {
		field := p.fields[key]
		if field == nil && d.fromPulumi() && strings.HasPrefix(key, "x_kubernetes_") {
			field = p.fields[strings.ReplaceAll(key, "_", "-")]
		}
		changed := slices.IndexFunc(p.changed, func(f kinds.Field) bool { return f.Name == key })
		switch {
		case changed >= 0 && !p.changed[changed].In(d.version):
			d.otherVersionField(d.at.child(key), child, p.changed[changed])
		case field != nil:
			d.descend(step{key: key}, child, field.plan(), target.FieldByIndex(field.index))
		case changed >= 0:
			// The target has the field, but the libraries have lost it and will miss what replaced it.
			d.markUncertain(d.at)
		case !d.lax:
			d.unknownFields = append(d.unknownFields, d.at.child(key))
		}
	}
}

func (d *decoder) mapping(node *value.Node, p *plan, target reflect.Value) {
	target.Set(reflect.MakeMapWithSize(p.goType, node.Len()))
	key, content := reflect.New(p.goType.Key()).Elem(), reflect.New(p.element.goType).Elem()
	for name, child := range node.Fields() {
		key.SetString(name)
		content.SetZero()
		d.descend(step{key: name}, child, p.element, content)
		target.SetMapIndex(key, content)
	}
}

func (d *decoder) list(node *value.Node, p *plan, target reflect.Value) {
	target.Set(reflect.MakeSlice(p.goType, node.Len(), node.Len()))
	for i := range node.Len() {
		d.descend(step{index: i, item: true}, node.Index(i), p.element, target.Index(i))
	}
}

// schemas follows the types' own UnmarshalJSON, which is not strict.
func (d *decoder) schemas(node *value.Node, p *plan, target reflect.Value) {
	defer func(was bool) { d.lax = was }(d.lax)
	d.lax = true
	var choice any
	switch schemas := target.Addr().Interface().(type) {
	case *apiextensionsv1.JSONSchemaPropsOrBool:
		schemas.Allows = !node.IsFalse()
		if node.Kind() == value.Map {
			choice = &schemas.Schema
		} else if node.Kind() != value.Bool {
			d.leaf(node, p, target)
		}
	case *apiextensionsv1.JSONSchemaPropsOrArray:
		if node.Kind() == value.Map {
			choice = &schemas.Schema
		} else if node.Kind() == value.List {
			choice = &schemas.JSONSchemas
		}
	}
	if choice != nil {
		chosen := reflect.ValueOf(choice).Elem()
		d.value(node, planFor(chosen.Type()), chosen)
	}
}
