package gotemplate

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/klint-dev/klint/analyzer/internal/load/render"
)

// unknownFunctions are those of Sprig that read the machine, the clock or chance.
var unknownFunctions = strings.Fields(`env expandenv getHostByName now ago date dateInZone date_in_zone htmlDate htmlDateInZone
	toDate mustToDate durationRound randAlpha randAlphaNum randAscii randNumeric randBytes randInt shuffle uuidv4 bcrypt htpasswd
	derivePassword encryptAES genPrivateKey genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert
	genSignedCertWithKey call`)

// carriers hand an unknown argument on as it is. Any other function of an unknown value gives an unknown one.
var carriers = strings.Fields(`print printf println cat quote squote toString trim indent nindent default coalesce required
	list tuple dict set append prepend toYaml toJson toRawJson toPrettyJson fromYaml tpl include setValueAtPath`)

func unknownResult(...any) string { return Unknown }

// commonFunctions holds Sprig's functions, and those of text/template so that they too pass through guard.
var commonFunctions = sync.OnceValue(func() template.FuncMap {
	functions := sprig.TxtFuncMap()
	for _, name := range unknownFunctions {
		functions[name] = unknownResult
	}
	for _, name := range []string{"eq", "ne", "lt", "le", "gt", "ge", "not", "len"} {
		functions[name] = builtIn(name)
	}
	maps.Copy(functions, template.FuncMap{
		"print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
		"keys": render.SortedKeys, "values": render.SortedValues, "fromYaml": fromYAML,
	})
	return functions
})

// builtIn reaches a function that text/template does not export, through a template that calls it.
func builtIn(name string) func(...any) (any, error) {
	return func(arguments ...any) (result any, err error) {
		var text strings.Builder
		for i := range arguments {
			fmt.Fprintf(&text, " (index . %d)", i)
		}
		keep := template.FuncMap{"keep": func(given any) string { result = given; return "" }}
		caller, err := template.New(innerName).Funcs(keep).Parse("{{" + name + text.String() + " | keep}}")
		if err == nil {
			err = caller.Execute(&text, arguments)
		}
		return result, err
	}
}

func toYAML(data any) (string, error) {
	text, err := yaml.Marshal(data)
	return string(text), err
}

func fromYAML(text string) (any, error) {
	var data any
	if err := yaml.Unmarshal([]byte(text), &data); err != nil {
		// The parser's message may quote a secret.
		return nil, errors.New("the text is not YAML")
	}
	if data == nil {
		return map[string]any{}, nil
	}
	return data, nil
}

// lookUpFunction only follows keys. It deals with unknown values itself, and costs little however large the map is.
type lookUpFunction func(...any) (any, error)

// guard makes a function keep to the budget, and give an unknown value where it cannot know better.
func (r *run) guard(name string, function any) func(...any) (any, error) {
	return func(arguments ...any) (any, error) {
		if lookUp, isLookUp := function.(lookUpFunction); isLookUp {
			if err := r.Budget.spend(stepCost); err != nil {
				return nil, err
			}
			return lookUp(arguments...)
		}
		if err := errors.Join(r.Budget.spend(4*stepCost), r.Budget.weigh(reflect.ValueOf(arguments), 0)); err != nil {
			return nil, errLimit
		}
		hasUnknown := slices.ContainsFunc(arguments, isUnknown)
		if hasUnknown && !slices.Contains(carriers, name) {
			return Unknown, nil
		}
		result, err := r.call(name, reflect.ValueOf(function), arguments)
		switch {
		case r.Budget.IsSpent():
			return nil, errLimit
		case err != nil && hasUnknown:
			return Unknown, nil
		case err != nil && r.lacking != nil:
			return r.standIn(*r.lacking), nil
		case err != nil:
			return nil, err
		}
		return result, r.Budget.weigh(reflect.ValueOf(result), 0)
	}
}

func (r *run) call(name string, function reflect.Value, arguments []any) (any, error) {
	signature := function.Type()
	fixed := signature.NumIn()
	if signature.IsVariadic() {
		fixed--
	}
	if len(arguments) < fixed || len(arguments) > fixed && !signature.IsVariadic() {
		return nil, fmt.Errorf("%s takes %d arguments, and is given %d", name, fixed, len(arguments))
	}
	converted := make([]reflect.Value, len(arguments))
	for i, argument := range arguments {
		wanted := signature.In(min(i, signature.NumIn()-1))
		if i >= fixed {
			wanted = wanted.Elem()
		}
		converted[i] = convert(argument, wanted)
		if !converted[i].IsValid() {
			return nil, fmt.Errorf("argument %d of %s is not of the type %s", i+1, name, wanted)
		}
	}
	if largestResult(name, converted) > maxText {
		return nil, r.Budget.exhaust()
	}
	results := function.Call(converted)
	if len(results) == 2 && !results[1].IsNil() {
		return nil, results[1].Interface().(error)
	}
	return results[0].Interface(), nil
}

// convert returns the zero Value if the argument does not fit.
func convert(argument any, wanted reflect.Type) reflect.Value {
	given := reflect.ValueOf(argument)
	switch kind := wanted.Kind(); {
	case argument == nil && (kind == reflect.Interface || kind == reflect.Map || kind == reflect.Slice):
		return reflect.Zero(wanted)
	case argument == nil:
		return reflect.Value{}
	case given.Type().AssignableTo(wanted):
		return given
	case (given.CanInt() || given.CanFloat()) && kind != reflect.String && given.CanConvert(wanted):
		return given.Convert(wanted)
	}
	return reflect.Value{}
}

// follow reads a path of keys, and reports whether it leads anywhere.
func (r *run) follow(data any, keys []any) (found any, has bool) {
	for _, key := range keys {
		if data, has = r.lookUp(data, fmt.Sprint(key)); !has {
			return nil, false
		}
	}
	return data, true
}

func (r *run) index(arguments ...any) (any, error) {
	if len(arguments) == 0 {
		return nil, errors.New("index needs a map or a list")
	}
	data := arguments[0]
	for _, key := range arguments[1:] {
		list, position := reflect.ValueOf(data), reflect.ValueOf(key)
		if list.Kind() == reflect.Slice && position.CanInt() {
			if position.Int() < 0 || position.Int() >= int64(list.Len()) {
				return nil, errors.New("the index is out of range")
			}
			data = list.Index(int(position.Int())).Interface()
			continue
		}
		found, has := r.lookUp(data, fmt.Sprint(key))
		switch {
		case !has && r.lacking != nil:
			return r.standIn(*r.lacking), nil
		case !has && list.Kind() != reflect.Map:
			return nil, errors.New("index is given a value that is no map or list")
		case !has && holdsOnlyText(data):
			// Labels and annotations are maps of strings to the real tool.
			found = ""
		}
		data = found
	}
	return data, nil
}

func holdsOnlyText(data any) bool {
	table, _ := data.(map[string]any)
	for _, entry := range table {
		if _, isText := entry.(string); !isText {
			return false
		}
	}
	return true
}

// sprigLookUps are Sprig's functions that read a key, in a form that knows of maps with unknown keys.
func (r *run) sprigLookUps() template.FuncMap {
	errArguments := errors.New("the function is given too few or too many arguments")
	return template.FuncMap{
		"hasKey": lookUpFunction(func(arguments ...any) (any, error) {
			if len(arguments) != 2 {
				return nil, errArguments
			}
			found, has := r.follow(arguments[0], arguments[1:])
			if found == Unknown {
				return Unknown, nil
			}
			return has, nil
		}),
		"get": lookUpFunction(func(arguments ...any) (any, error) {
			if len(arguments) != 2 {
				return nil, errArguments
			}
			if found, has := r.follow(arguments[0], arguments[1:]); has {
				return found, nil
			}
			return "", nil
		}),
		"dig": lookUpFunction(func(arguments ...any) (any, error) {
			last := len(arguments) - 1
			if last < 2 {
				return nil, errArguments
			}
			if found, has := r.follow(arguments[last], arguments[:last-1]); has {
				return found, nil
			}
			return arguments[last-1], nil
		}),
	}
}

// nested runs a template for a function such as tpl, and returns its text.
func (r *run) nested(find func() (*template.Template, error), data any) (string, error) {
	r.depth++
	defer func() { r.depth-- }()
	if r.depth > maxDepth {
		return "", r.Budget.exhaust()
	}
	inner, err := find()
	if err != nil {
		return "", err
	}
	text := output{budget: r.Budget}
	err = inner.Execute(&text, data)
	return text.String(), err
}

func (r *run) tpl(text string, data any) (string, error) {
	return r.nested(func() (*template.Template, error) { return r.parse(text) }, data)
}
