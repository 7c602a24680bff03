package catalogue

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// A catalogue's generator turns a CRD's schema into plain JSON Schema. This file turns it back.

// jsonSchema is one level of a schema as it was parsed.
type jsonSchema = map[string]any

const (
	preserveUnknown = "x-kubernetes-preserve-unknown-fields"
	intOrString     = "x-kubernetes-int-or-string"
)

// valueKeywords restrict a value without shaping it, so a CRD may also use them under allOf, anyOf, oneOf and not.
var valueKeywords = []string{
	"format", "enum", "pattern", "required", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
	"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties",
}

var shapeKeywords = []string{
	"default", "nullable", "x-kubernetes-validations", "x-kubernetes-embedded-resource", "x-kubernetes-list-type",
	"x-kubernetes-list-map-keys", "x-kubernetes-map-type",
}

// Structural returns the schema in the form that a CRD has. Whatever a CRD could not say is left unchecked.
func (s *Schema) Structural() (*apiextensionsv1.JSONSchemaProps, error) {
	if s.Err != nil {
		return nil, s.Err
	}
	var written jsonSchema
	if json.Unmarshal([]byte(s.Text), &written) != nil || written == nil {
		return nil, errors.New("it is no JSON object")
	}
	written["type"] = "object"
	root := structural(written)
	delete(root, "additionalProperties")
	if fields, _ := root["properties"].(jsonSchema); len(fields) > 0 {
		// The server has its own rules for these, and many schemas leave them out.
		fields["apiVersion"] = jsonSchema{"type": "string"}
		fields["kind"] = jsonSchema{"type": "string"}
		fields["metadata"] = jsonSchema{"type": "object"}
	} else {
		root[preserveUnknown] = true
	}
	text, err := json.Marshal(root)
	if err != nil {
		return nil, err
	}
	var result apiextensionsv1.JSONSchemaProps
	if json.Unmarshal(text, &result) != nil {
		return nil, errors.New("it is no JSON schema")
	}
	return &result, nil
}

func structural(written jsonSchema) jsonSchema {
	result := restrictions(written)
	copyKeywords(result, written, shapeKeywords)
	types := typesOf(written)
	if at := slices.Index(types, "null"); at >= 0 {
		types = slices.Delete(types, at, at+1)
		// No enum matches null for the server, which drops the field unless it is nullable.
		result["nullable"] = written["enum"] == nil
	}
	switch {
	case written[intOrString] == true, slices.Equal(types, []string{"integer", "string"}):
		result[intOrString] = true
		return result
	case len(types) != 1:
		result[preserveUnknown] = true
		return result
	}
	result["type"] = types[0]
	switch types[0] {
	case "array":
		items, _ := written["items"].(jsonSchema)
		result["items"] = structural(items)
	case "object":
		addFields(result, written)
	}
	return result
}

// addFields drops `additionalProperties: false`, which generators add even where a CRD preserves unknown fields.
func addFields(result, written jsonSchema) {
	listed, _ := written["properties"].(jsonSchema)
	fields := jsonSchema{}
	for name, field := range listed {
		if field, isSchema := field.(jsonSchema); isSchema {
			fields[name] = structural(field)
		}
	}
	result["properties"] = fields
	others, isMap := written["additionalProperties"].(jsonSchema)
	isOpen := written[preserveUnknown] == true || written["additionalProperties"] == true || written["patternProperties"] != nil
	switch {
	case isMap:
		result["additionalProperties"] = structural(others)
	case isOpen, len(fields) == 0:
		result[preserveUnknown] = true
	}
}

// typesOf lists the types that a schema allows, in order. It is empty for any.
func typesOf(written jsonSchema) (types []string) {
	switch stated := written["type"].(type) {
	case string:
		return []string{stated}
	case []any:
		for _, name := range stated {
			if name, isText := name.(string); isText {
				types = append(types, name)
			}
		}
	default:
		if written["properties"] != nil && written[preserveUnknown] != true {
			return []string{"object"}
		}
		for _, choice := range slices.Concat(schemasIn(written["oneOf"]), schemasIn(written["anyOf"])) {
			if len(choice) != 1 || choice["type"] == nil {
				return nil
			}
			types = append(types, typesOf(choice)...)
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}

// restrictions copies what a schema demands of a value.
func restrictions(written jsonSchema) jsonSchema {
	result := jsonSchema{}
	copyKeywords(result, written, valueKeywords)
	// Since draft 6 an exclusive bound is a number, and no longer a mark on the bound.
	for exclusive, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		if number, isNumber := written[exclusive].(float64); isNumber {
			result[bound] = number
			result[exclusive] = true
		}
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		if choices := schemasIn(written[keyword]); len(choices) > 0 && allOnlyRestrict(choices) {
			result[keyword] = choices
		}
	}
	if refused, isSchema := written["not"].(jsonSchema); isSchema && onlyRestricts(refused) {
		result["not"] = refused
	}
	return result
}

// onlyRestricts reports whether a CRD could have the schema as one of several choices.
func onlyRestricts(choice jsonSchema) bool {
	for keyword, content := range choice {
		var below []jsonSchema
		switch keyword {
		case "allOf", "anyOf", "oneOf":
			below = schemasIn(content)
		case "not", "items":
			below = schemasIn([]any{content})
		case "properties":
			fields, _ := content.(jsonSchema)
			below = schemasIn(slices.Collect(maps.Values(fields)))
		default:
			if !slices.Contains(valueKeywords, keyword) {
				return false
			}
		}
		if !allOnlyRestrict(below) {
			return false
		}
	}
	return true
}

func allOnlyRestrict(choices []jsonSchema) bool {
	return !slices.ContainsFunc(choices, func(choice jsonSchema) bool { return !onlyRestricts(choice) })
}

func schemasIn(list any) (schemas []jsonSchema) {
	items, _ := list.([]any)
	for _, item := range items {
		if item, isSchema := item.(jsonSchema); isSchema {
			schemas = append(schemas, item)
		}
	}
	return schemas
}

func copyKeywords(to, from jsonSchema, keywords []string) {
	for _, keyword := range keywords {
		if content, isSet := from[keyword]; isSet {
			to[keyword] = content
		}
	}
}
