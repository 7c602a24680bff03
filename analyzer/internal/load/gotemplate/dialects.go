package gotemplate

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"text/template"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
)

// ForApplicationSet has the functions of applicationset/utils/utils.go in argoproj/argo-cd.
func ForApplicationSet(budget *Budget, strict bool) *Engine {
	return &Engine{Budget: budget, Strict: strict, functions: func(r *run) template.FuncMap {
		functions := r.sprigLookUps()
		maps.Copy(functions, template.FuncMap{
			"env": nil, "expandenv": nil, "getHostByName": nil,
			"normalize": Normalize, "slugify": slugify, "fromYamlArray": fromYAML, "tpl": r.tpl,
			"toYaml": func(data any) (string, error) {
				text, err := toYAML(data)
				return strings.TrimSuffix(text, "\n"), err
			},
		})
		return functions
	}}
}

var (
	notInName = lazy.Regexp(`[^-a-z0-9.]`)
	notInSlug = lazy.Regexp(`[^_a-z0-9]+`)
	ordinary  = lazy.Regexp(`^\w+$`)
)

// Normalize makes a DNS name of a text, as Argo CD does.
func Normalize(text string) string {
	const longest = 253
	name := notInName().ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), longest)], "-.")
}

// slugify leaves the result unknown where Argo CD would cut the text short, or spell a character out.
func slugify(arguments ...any) string {
	longest, text := 50, ""
	for _, argument := range arguments {
		switch argument := argument.(type) {
		case int:
			longest = argument
		case string:
			text = Normalize(argument)
		}
	}
	if len(text) > longest {
		return Unknown
	}
	return strings.Trim(notInSlug().ReplaceAllString(text, "-"), "-_")
}

// Files is the folder from which a helmfile's templates read. An error may wrap ErrMissing or ErrUndecided.
type Files interface {
	ReadFile(name string) (string, error)
	// ReadDir lists the files of a folder, each with the folder's path before it.
	ReadDir(name string) ([]string, error)
	// Is reports whether a path is a folder, or else whether it is a file.
	Is(name string, folder bool) (bool, error)
}

// ForHelmfile has the functions of pkg/tmpl in helmfile/helmfile. Helpers are the texts of the files _*.tpl.
func ForHelmfile(budget *Budget, files Files, helpers []string) *Engine {
	return &Engine{Budget: budget, Strict: true, helpers: helpers, functions: func(r *run) template.FuncMap {
		functions := r.sprigLookUps()
		functions["sprigGet"] = functions["get"]
		for _, name := range []string{"exec", "envExec", "fetchSecretValue", "expandSecretRefs", "readDirEntries"} {
			functions[name] = unknownResult
		}
		maps.Copy(functions, template.FuncMap{
			"env": variable, "requiredEnv": variable,
			"readFile": func(name string) (any, error) { return orUnknown(files.ReadFile(name)) },
			"readDir":  func(name string) (any, error) { return orUnknown(files.ReadDir(name)) },
			"isFile":   func(name string) (any, error) { return orUnknown(files.Is(name, false)) },
			"isDir":    func(name string) (any, error) { return orUnknown(files.Is(name, true)) },
			"toYaml":   toYAML, "required": required, "setValueAtPath": setValueAtPath, "tpl": r.tpl, "include": r.include,
			"get": lookUpFunction(r.getPath),
			"getOrNil": lookUpFunction(func(arguments ...any) (any, error) {
				if len(arguments) != 2 {
					return nil, errors.New("getOrNil takes a path and a map")
				}
				return r.getPath(arguments[0], nil, arguments[1])
			}),
		})
		return functions
	}}
}

// variable stands for an environment variable. It keeps the name, so that two variables do not look equal.
func variable(name string) string {
	if !ordinary().MatchString(name) {
		return Unknown
	}
	return unknownMark + "." + name + "}"
}

func orUnknown[Result any](result Result, err error) (any, error) {
	if errors.Is(err, ErrUndecided) {
		return Unknown, nil
	}
	return result, err
}

func required(message string, data any) (any, error) {
	if data == nil || data == "" {
		return nil, fmt.Errorf("a required value %w: %s", ErrMissing, message)
	}
	return data, nil
}

func setValueAtPath(path string, data any, table map[string]any) (map[string]any, error) {
	keys := strings.Split(path, ".")
	holder := table
	for _, key := range keys[:len(keys)-1] {
		holder, _ = holder[key].(map[string]any)
	}
	if holder == nil {
		return nil, fmt.Errorf("the map for %q %w", path, ErrMissing)
	}
	holder[keys[len(keys)-1]] = data
	return table, nil
}

// getPath is Helmfile's `get PATH [DEFAULT] MAP`.
func (r *run) getPath(arguments ...any) (any, error) {
	if len(arguments) < 2 || len(arguments) > 3 {
		return nil, errors.New("get takes a path, a default and a map")
	}
	path, isText := arguments[0].(string)
	if !isText {
		return nil, errors.New("the first argument of get must be a path, unlike that of Sprig's get")
	}
	var keys []any
	for key := range strings.FieldsFuncSeq(path, func(c rune) bool { return c == '.' }) {
		keys = append(keys, key)
	}
	found, has := r.follow(arguments[len(arguments)-1], keys)
	switch {
	case isUnknown(path):
		return Unknown, nil
	case has:
		return found, nil
	case len(arguments) == 3:
		return arguments[1], nil
	}
	return r.standIn(Unset{Key: path, At: r.source.lineSpan(r.lines, r.line)}), nil
}

func (r *run) include(name string, data any) (string, error) {
	return r.nested(func() (*template.Template, error) {
		if named := r.named.Lookup(name); named != nil {
			return named, r.Budget.spend(templateCost)
		}
		return nil, fmt.Errorf("no template is called %q", name)
	}, data)
}
