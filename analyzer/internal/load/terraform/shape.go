package terraform

import (
	"maps"
	"reflect"
	"strings"
	"sync"
)

// apiField is a field of one of Kubernetes' Go types, under its name in JSON.
type apiField struct {
	name  string
	shape reflect.Type
}

var fieldTables sync.Map

// fieldsOf lists a struct's fields by their name in lower case, which takes care of acronyms: cluster_ip is clusterIP.
func fieldsOf(shape reflect.Type) map[string]apiField {
	if table, done := fieldTables.Load(shape); done {
		return table.(map[string]apiField)
	}
	table := map[string]apiField{}
	for field := range shape.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" {
			table[strings.ToLower(name)] = apiField{name, field.Type}
		} else if field.Anonymous && field.Type.Kind() == reflect.Struct {
			maps.Copy(table, fieldsOf(field.Type))
		}
	}
	fieldTables.Store(shape, table)
	return table
}

// fieldFor finds the field that an attribute fills: that of its name, its plural or its irregular name.
func fieldFor(shape reflect.Type, attribute string) (apiField, bool) {
	name, table := strings.ReplaceAll(attribute, "_", ""), fieldsOf(shape)
	if field, found := table[name]; found {
		return field, true
	}
	for _, other := range []string{name + "s", name + "es", strings.TrimSuffix(name, "y") + "ies", strings.ToLower(irregular[attribute])} {
		if field, found := table[other]; found {
			return field, true
		}
	}
	return apiField{}, false
}

func withoutPointer(shape reflect.Type) reflect.Type {
	if shape.Kind() == reflect.Pointer {
		return shape.Elem()
	}
	return shape
}

// isScalar is true also for the structs and slices that JSON writes as one value.
func isScalar(shape reflect.Type) bool {
	switch shape.Kind() {
	case reflect.Struct:
		return len(fieldsOf(shape)) == 0 || shape.Name() == "IntOrString"
	case reflect.Slice:
		return shape.Elem().Kind() == reflect.Uint8
	}
	return shape.Kind() != reflect.Map
}
