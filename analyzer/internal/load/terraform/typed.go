package terraform

import (
	"cmp"
	"encoding/base64"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// firstBlock unwraps a block that can be given once. Most are lists all the same.
func firstBlock(node *value.Node) *value.Node {
	if node.Kind() == value.List {
		return node.Index(0)
	}
	return node
}

// toManifest converts a typed resource's attributes to the object that the provider sends.
func toManifest(kind typedKind, attributes *value.Node) *value.Node {
	at := attributes.Span()
	fields := append([]value.Node{textField("apiVersion", kind.apiVersion, at), textField("kind", kind.shape.Name(), at)},
		convertFields(attributes.Without("status", "kind", "api_version"), kind.shape)...)
	return new(value.Field("", attributes.KeySpan(), value.NewMap(fields, attributes.ValueSpan())))
}

func textField(key, text string, at source.Span) value.Node {
	return value.Field(key, source.Span{}, value.NewString(text, at))
}

// convertFields drops the attributes that have no field, which are the provider's own.
func convertFields(attributes *value.Node, shape reflect.Type) []value.Node {
	var fields []value.Node
	for key, attribute := range attributes.Fields() {
		field, found := fieldFor(shape, key)
		if !found && slices.Contains(inlined, key) {
			fields = append(fields, convertFields(firstBlock(attribute), shape)...)
		}
		if !found || slices.Contains(serverSet[shape.Name()], field.name) {
			continue
		}
		if converted, isSet := convert(attribute, field); isSet && !isZero(&converted, field) {
			fields = append(fields, value.Field(field.name, attribute.KeySpan(), converted))
		}
	}
	for _, preset := range providerDefaults[shape.Name()] {
		if !slices.ContainsFunc(fields, func(field value.Node) bool { return field.Key() == preset.field }) {
			fields = append(
				fields,
				coerce(new(textField(preset.field, preset.text, attributes.Span())), fieldsOf(shape)[strings.ToLower(preset.field)].shape),
			)
		}
	}
	return fields
}

// isZero finds what stands for "unset". A block of such values is not one itself: empty_dir {} means something.
func isZero(node *value.Node, field apiField) bool {
	shape := withoutPointer(field.shape)
	switch node.Kind() {
	case value.String:
		return node.Str() == ""
	case value.Int, value.Bool:
		return (node.Canonical() == "0" || node.IsFalse()) && shape.Name() != "IntOrString" && !slices.Contains(zeroIsMeant, field.name)
	case value.List, value.Map:
		return node.Len() == 0 && shape.Kind() != reflect.Struct
	}
	return false
}

func convert(node *value.Node, field apiField) (converted value.Node, isSet bool) {
	shape := withoutPointer(field.shape)
	if shape.Kind() != reflect.Slice && !isScalar(shape) && node.Kind() == value.List {
		if node = node.Index(0); node.Kind() == value.Null {
			return value.NewMap(nil, node.Span()), true
		}
	}
	var children []value.Node
	switch {
	case !node.IsSet():
		return converted, false
	case node.IsUnknown():
		return *node, true
	case isScalar(shape):
		return convertScalar(node, field), true
	case shape.Kind() == reflect.Slice:
		return value.NewList(convertItems(node, apiField{field.name, shape.Elem()}), node.ValueSpan()), true
	case node.Kind() != value.Map:
		return *node, true
	case shape.Kind() == reflect.Struct:
		children = convertFields(node, shape)
	default:
		// The keys of a map are the author's, and its values are in the form that the API wants.
		for key, entry := range node.Fields() {
			if entry.IsSet() {
				children = append(children, value.Field(key, entry.KeySpan(), coerce(entry, shape.Elem())))
			}
		}
	}
	return value.NewMap(children, node.ValueSpan()), true
}

func convertItems(list *value.Node, element apiField) []value.Node {
	written := slices.Collect(list.Items())
	if list.Kind() != value.List {
		// JSON configuration may give one block without a list around it.
		written = []*value.Node{list}
	}
	var items []value.Node
	for _, item := range written {
		for _, part := range splitProjection(item, element.shape) {
			converted, isSet := convert(part, element)
			switch {
			case isSet:
			case element.shape.Kind() == reflect.String:
				// A state writes null for the "" of api_groups.
				converted = value.NewString("", item.Span())
			case isScalar(element.shape):
				continue
			default:
				converted = value.NewMap(nil, item.Span())
			}
			items = append(items, value.Item(converted))
		}
	}
	return items
}

// splitProjection makes one source of each block within a projected volume's "sources", as the provider does.
func splitProjection(item *value.Node, shape reflect.Type) []*value.Node {
	if shape.Name() != "VolumeProjection" || item.Kind() != value.Map {
		return []*value.Node{item}
	}
	var parts []*value.Node
	for key, blocks := range item.Fields() {
		each := slices.Collect(blocks.Items())
		if blocks.IsSet() && blocks.Kind() != value.List {
			each = []*value.Node{blocks}
		}
		for _, block := range each {
			parts = append(parts, new(value.NewMap([]value.Node{value.Field(key, blocks.KeySpan(), *block)}, block.Span())))
		}
	}
	return parts
}

func convertScalar(node *value.Node, field apiField) value.Node {
	shape := withoutPointer(field.shape)
	if shape.Kind() == reflect.Slice {
		return encoded(node)
	}
	mode, err := strconv.ParseInt(node.Text(), 8, 32)
	if err == nil && shape.Kind() == reflect.Int32 && (field.name == "mode" || field.name == "defaultMode") {
		return retyped(node, value.Int, strconv.FormatInt(mode, 10))
	}
	return coerce(node, shape)
}

func encoded(node *value.Node) value.Node {
	if node.IsUnknown() {
		// What is known of the clear text says nothing of its encoding.
		return retyped(node, value.Unknown, "")
	}
	return retyped(node, value.String, base64.StdEncoding.EncodeToString([]byte(node.Text())))
}

// coerce converts between strings, numbers and booleans, as Terraform does wherever a type is declared.
func coerce(node *value.Node, shape reflect.Type) value.Node {
	shape = withoutPointer(shape)
	kind, text := node.Kind(), node.Text()
	wantsNumber := shape.Kind() == reflect.Int32 || shape.Kind() == reflect.Int64 || shape.Name() == "IntOrString"
	if kind == value.String && wantsNumber {
		if number, err := strconv.ParseInt(text, 10, 64); err == nil {
			return retyped(node, value.Int, strconv.FormatInt(number, 10))
		}
	}
	switch {
	case kind == value.String && shape.Kind() == reflect.Bool && (text == "true" || text == "false"):
		return retyped(node, value.Bool, text)
	case (kind == value.Int || kind == value.Float || kind == value.Bool) && shape.Kind() == reflect.String:
		return retyped(node, value.String, node.Canonical())
	}
	return *node
}

func retyped(node *value.Node, kind value.Kind, text string) value.Node {
	changed := *node
	changed.Replace(value.NewScalar(kind, text, node.ValueSpan()))
	return changed
}

// coerceManifest gives a kubernetes_manifest's scalars the types of its kind, in place, as the provider does before it sends them.
func coerceManifest(node *value.Node, shape reflect.Type) {
	shape = withoutPointer(shape)
	if isScalar(shape) {
		if node.Len() == 0 {
			node.Replace(coerce(node, shape))
		}
		return
	}
	for item := range node.Items() {
		if shape.Kind() == reflect.Slice {
			coerceManifest(item, shape.Elem())
		}
	}
	for key, child := range node.Fields() {
		if shape.Kind() == reflect.Map {
			coerceManifest(child, shape.Elem())
		} else if shape.Kind() == reflect.Struct && fieldsOf(shape)[strings.ToLower(key)].name == key && key != "" {
			coerceManifest(child, fieldsOf(shape)[strings.ToLower(key)].shape)
		}
	}
}

// secretData is the union of a Secret's clear and binary values, in base64. Write-only values have unknown keys.
func secretData(attributes *value.Node) *value.Node {
	plain, binary := attributes.Get("data"), attributes.Get("binary_data")
	place := cmp.Or(plain, binary, attributes)
	data := value.NewUnknown(place.ValueSpan())
	if !plain.IsUnknown() && !binary.IsUnknown() && !isRevision(attributes.Get("data_wo_revision")) &&
		!isRevision(attributes.Get("binary_data_wo_revision")) {
		var fields []value.Node
		taken := map[string]bool{}
		for key, entry := range binary.Fields() {
			taken[key], fields = true, append(fields, *entry)
		}
		for key, entry := range plain.Fields() {
			if !taken[key] && entry.IsSet() {
				fields = append(fields, encoded(entry))
			}
		}
		if data = value.NewMap(fields, place.ValueSpan()); len(fields) == 0 {
			return nil
		}
	}
	return new(value.Field("data", place.KeySpan(), data))
}

func isRevision(revision *value.Node) bool { return revision.IsSet() && revision.Text() != "0" }
