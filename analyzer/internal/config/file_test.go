package config

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

const schemaFile = "../../../docs/klint.schema.json"

func TestSchemaHasTheKeysThatAreRead(t *testing.T) {
	text, err := os.ReadFile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	var schema struct{ Properties map[string]json.RawMessage }
	if err := json.Unmarshal(text, &schema); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(slices.Sorted(maps.Keys(new(decoder).keys())), slices.Sorted(maps.Keys(schema.Properties))); diff != "" {
		t.Error(diff)
	}
}

func TestSchemaHasTheKeysOfTheRegistrysRows(t *testing.T) {
	text, err := os.ReadFile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	var schema struct {
		Definitions map[string]struct{ Properties map[string]json.RawMessage } `json:"definitions"`
	}
	if err := json.Unmarshal(text, &schema); err != nil {
		t.Fatal(err)
	}
	for name, row := range map[string]reflect.Type{
		"reference": reflect.TypeFor[registry.Edge](), "producer": reflect.TypeFor[registry.Producer](),
	} {
		described := slices.Sorted(maps.Keys(schema.Definitions[name].Properties))
		if diff := cmp.Diff(slices.Sorted(slices.Values(registry.KeysOf(row))), described); diff != "" {
			t.Error(name, diff)
		}
	}
}

func TestSchemaAndReaderAgree(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	valid := map[string]bool{
		"namespace: shop": false, "version: 1\nchart: []": false, "version: 1\ncharts: [{release-name: a}]": false,
		"version: 1\noverrides: [{paths: [a], rules: {all: loud}}]": false, "version: 1\nexternal: [{kind: Secret, name: a, group: b}]": false,
		"version: 1\nreferences: [{from: [A.b], to: Secret}]": false, "version: 1\nproducers: [{from: A.b, makes: secrets}]": false,
	}
	examples := regexp.MustCompile("(?s)```yaml\n(version: 1\n.*?)```").FindAllStringSubmatch(string(manual), -1)
	if len(examples) == 0 {
		t.Fatal("the manual has no example")
	}
	for _, example := range examples {
		valid[example[1]] = true
	}
	for text, want := range valid {
		var parsed any
		if err := yaml.Unmarshal([]byte(text), &parsed); err != nil {
			t.Fatal(err)
		}
		_, readError := decode(tree.Overlay{}, ".klint.yaml", ".", text)
		if schemaError := schema.Validate(parsed); (schemaError == nil) != want || (readError == nil) != want {
			t.Errorf("want valid = %t for:\n%s\nthe schema says: %v\nthe reader says: %v", want, text, schemaError, readError)
		}
	}
}

func TestChartsAreRelativeToTheRoot(t *testing.T) {
	settings, err := decode(tree.Overlay{}, "team/.klint.yaml", "team", `
version: 1
kubernetes-version: 1.30
charts:
- {path: ./charts/web/, release-name: shop, namespace: front, values: [a.yaml, b.yaml]}
- {path: ., values: [[dev.yaml], []]}
`)
	if err != nil {
		t.Fatal(err)
	}
	want := []Chart{
		{Path: "team/charts/web", ReleaseName: "shop", Namespace: "front", Values: [][]string{{"team/a.yaml", "team/b.yaml"}}},
		{Path: "team", Values: [][]string{{"team/dev.yaml"}, nil}},
	}
	diff := cmp.Diff(want, settings.Charts, cmpopts.IgnoreFields(Chart{}, "ValuesAt"))
	if diff != "" || settings.KubernetesVersion != "1.30" {
		t.Error(diff, settings.KubernetesVersion)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add("version: 1\nignore: [a/**]\noverrides: [{paths: ['*'], rules: {all: off}}]\ncharts: [{path: a, values: [[b]]}]\n")
	f.Add("- [\n---\n{}")
	f.Fuzz(func(t *testing.T, text string) {
		settings, err := decode(tree.Overlay{}, "c.yaml", ".", text)
		if err != nil && !strings.HasPrefix(err.Error(), "c.yaml:") {
			t.Errorf("the error has no place: %v", err)
		}
		if settings.Ignore.Holds(".") {
			t.Error("the root is ignored")
		}
	})
}
