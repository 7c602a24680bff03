package language

import (
	"encoding/base64"
	"maps"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// makeFunctions lists the pure functions that names, labels and manifests are commonly made with. Any other gives an unknown value.
func (e *evaluation) makeFunctions() map[string]function.Function {
	functions := map[string]function.Function{
		"chomp": stdlib.ChompFunc, "compact": stdlib.CompactFunc, "concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc,
		"distinct": stdlib.DistinctFunc, "element": stdlib.ElementFunc, "flatten": stdlib.FlattenFunc, "format": stdlib.FormatFunc,
		"indent": stdlib.IndentFunc, "join": stdlib.JoinFunc, "jsondecode": stdlib.JSONDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc,
		"keys": stdlib.KeysFunc, "lookup": stdlib.LookupFunc, "lower": stdlib.LowerFunc, "max": stdlib.MaxFunc, "merge": stdlib.MergeFunc,
		"min": stdlib.MinFunc, "split": stdlib.SplitFunc, "substr": stdlib.SubstrFunc, "trim": stdlib.TrimFunc,
		"trimprefix": stdlib.TrimPrefixFunc, "trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc,
		"upper": stdlib.UpperFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc, "length": stdlib.LengthFunc,
		"tostring": stdlib.MakeToFunc(cty.String), "tonumber": stdlib.MakeToFunc(cty.Number), "tobool": stdlib.MakeToFunc(cty.Bool),
		"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)), "toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
		"tomap": stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),

		// An error may be klint's own, for a computed attribute, so try never goes on to its next argument.
		"try":     lenient(func(arguments []cty.Value) cty.Value { return arguments[0] }),
		"replace": lenient(replace),
		// JSON is YAML, and the text is only ever parsed again.
		"yamlencode":   lenient(encodeYAML),
		"yamldecode":   ofText(decodeYAML),
		"pathexpand":   ofText(cty.StringVal),
		"base64encode": ofText(func(text string) cty.Value { return cty.StringVal(base64.StdEncoding.EncodeToString([]byte(text))) }),
		"base64decode": ofText(decodeBase64),
		"file":         ofText(e.readFile),
		meterName:      e.meter(),
		concreteName:   concreteFunction(),
	}
	functions["provider::kubernetes::manifest_decode"] = functions["yamldecode"]
	inTemplates := maps.Clone(functions)
	functions["templatefile"] = lenient(func(arguments []cty.Value) cty.Value { return e.renderFile(arguments, inTemplates) })
	return functions
}

// lenient makes a function of one or more values of any kind. Should it panic, cty reports an error, so the result is unknown.
func lenient(apply func([]cty.Value) cty.Value) function.Function {
	parameter := function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true}
	return function.New(&function.Spec{
		Params: []function.Parameter{parameter}, VarParam: &parameter, Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(arguments []cty.Value, _ cty.Type) (cty.Value, error) { return apply(arguments), nil },
	})
}

func ofText(apply func(string) cty.Value) function.Function {
	return lenient(func(arguments []cty.Value) cty.Value {
		if text := textOf(arguments[0]); text != "" {
			return apply(text)
		}
		return cty.DynamicVal
	})
}

// replace leaves the form with a /regular expression/ unknown.
func replace(arguments []cty.Value) cty.Value {
	if len(arguments) != 3 || len(textOf(arguments[1])) > 1 && strings.HasPrefix(textOf(arguments[1]), "/") ||
		len(textOf(arguments[0]))*len(textOf(arguments[2])) > largestValue*bytesPerUnit {
		return cty.DynamicVal
	}
	if result, err := stdlib.ReplaceFunc.Call(arguments); err == nil {
		return result
	}
	return cty.DynamicVal
}

func encodeYAML(arguments []cty.Value) cty.Value {
	if text, err := stdlib.JSONEncode(arguments[0]); err == nil && text.IsKnown() {
		return cty.StringVal(text.AsString() + "\n")
	}
	return cty.DynamicVal
}

func decodeYAML(text string) cty.Value {
	documents := parse.Documents("", text)
	if len(documents) != 1 || documents[0].Root == nil {
		return cty.DynamicVal
	}
	return toValue(documents[0].Root)
}

func decodeBase64(text string) cty.Value {
	decoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil || !utf8.Valid(decoded) {
		return cty.DynamicVal
	}
	return cty.StringVal(string(decoded))
}

// resolve keeps to the input, although a configuration may name any path.
func (e *evaluation) resolve(name string) (string, error) {
	return e.files.Resolve(path.Join(e.rootDir, name))
}

func (e *evaluation) readFile(name string) cty.Value {
	if path.IsAbs(name) || strings.HasPrefix(name, "~") || e.budget < 0 {
		return cty.DynamicVal
	}
	resolved, err := e.resolve(name)
	if err != nil {
		return cty.DynamicVal
	}
	text, err := readText(e.files, resolved)
	if err != nil || !utf8.ValidString(text) || tree.IsLFSPointer(text) {
		return cty.DynamicVal
	}
	if content := cty.StringVal(text); e.afford(content) {
		return content
	}
	return cty.DynamicVal
}

func (e *evaluation) renderFile(arguments []cty.Value, functions map[string]function.Function) cty.Value {
	if len(arguments) != 2 || !arguments[1].IsKnown() {
		return cty.DynamicVal
	}
	text := textOf(e.readFile(textOf(arguments[0])))
	template := parseTemplate(text, hcl.Range{Start: hcl.InitialPos})
	if text == "" || template == nil {
		return cty.DynamicVal
	}
	instrument(template)
	result, _ := template.Value(&hcl.EvalContext{Functions: functions, Variables: arguments[1].AsValueMap()})
	return result
}
