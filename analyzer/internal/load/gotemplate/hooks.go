package gotemplate

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"text/template"

	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
)

// The functions that a rewritten template calls.
const (
	fieldHook  = "_field"
	methodHook = "_method"
	decideHook = "_decide"
	rangeHook  = "_range"
	enterHook  = "_enter"
	assignHook = "_assign"
	writeHook  = "_write"
)

func (r *run) hooks() template.FuncMap {
	return template.FuncMap{
		fieldHook:  r.field,
		methodHook: func(int, ...any) any { return Unknown },
		decideHook: r.decide,
		rangeHook:  r.rangeOver,
		enterHook:  func(_ int, data any) (any, error) { return data, r.Budget.spend(templateCost) },
		assignHook: func(_ int, data any) (any, error) { r.lacking = nil; return data, r.Budget.spend(stepCost) },
		writeHook:  r.write,
	}
}

// field reads a path such as .a.b.
func (r *run) field(line int, receiver any, path string) (any, error) {
	if line > 0 {
		r.line = line
	}
	keys := strings.Split(path, ".")
	for i, key := range keys {
		found, has := r.lookUp(receiver, key)
		if has {
			receiver = found
			continue
		}
		table, isMap := receiver.(map[string]any)
		if !isMap && (receiver != nil || r.Strict) {
			return nil, fmt.Errorf("the value before .%s is not a map", key)
		}
		unset := Unset{Key: "." + strings.Join(keys[:i+1], "."), At: r.source.lineSpan(r.lines, r.line)}
		unset.NearMiss, _ = nearmiss.Nearest(key, slices.Sorted(maps.Keys(table)))
		if r.Strict {
			return r.standIn(unset), r.Budget.spend(stepCost * (1 + len(table)))
		}
		r.lacking = &unset
		return nil, r.Budget.spend(stepCost * (1 + len(table)))
	}
	return receiver, r.Budget.spend(stepCost * len(keys))
}

// lookUp reads one key, and remembers which value of the data that was.
func (r *run) lookUp(receiver any, key string) (found any, has bool) {
	holder := reflect.ValueOf(receiver)
	switch {
	case isUnknown(receiver), isUnknown(key), holder.Kind() == reflect.Struct, holder.Kind() == reflect.Pointer:
		return Unknown, true
	case holder.Kind() != reflect.Map || holder.Type().Key().Kind() != reflect.String:
		return nil, false
	}
	entry := holder.MapIndex(reflect.ValueOf(key))
	if !entry.IsValid() {
		if holder.MapIndex(reflect.ValueOf(Unknown)).IsValid() {
			return Unknown, true
		}
		return nil, false
	}
	if setting := r.maps[holder.Pointer()].Get(key); setting != nil && r.depth == 0 {
		r.output.noteRead(setting)
	}
	return entry.Interface(), true
}

// standIn records a key that is not set, and gives the value with which the template goes on.
func (r *run) standIn(unset Unset) any {
	if !slices.Contains(r.Unset, unset) {
		r.Unset = append(r.Unset, unset)
	}
	r.lacking = nil
	return Unknown
}

func (r *run) decide(_ int, condition any) (any, error) {
	r.lacking = nil
	if isUnknown(condition) {
		r.Guessed = true
		if !r.holds {
			condition = false
		}
	}
	return condition, r.Budget.spend(stepCost)
}

func (r *run) rangeOver(_ int, items any) (any, error) {
	r.lacking = nil
	if isUnknown(items) {
		r.Guessed = true
		if !r.holds {
			return nil, nil
		}
		items = map[string]any{Unknown: Unknown}
	}
	rounds := 0
	switch list := reflect.ValueOf(items); {
	case list.CanInt():
		rounds = int(min(list.Int(), maxWork/stepCost+1))
	case list.Kind() == reflect.Slice, list.Kind() == reflect.Map:
		rounds = list.Len()
	}
	return items, r.Budget.spend(stepCost * (1 + rounds))
}

func (r *run) write(line int, printed any) (any, error) {
	if printed == nil && r.lacking != nil {
		printed = r.standIn(*r.lacking)
	}
	r.lacking = nil
	if line > 0 && r.depth == 0 {
		r.output.action = line
	}
	return printed, r.Budget.weigh(reflect.ValueOf(printed), 0)
}
