package patchschema

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

var update = flag.Bool("update", false, "write outlines.json from Kustomize's schema")

func outlineOf(s *spec.Schema) *outline {
	o := &outline{
		Type: strings.Join(s.Type, ","), Format: s.Format, Definition: strings.TrimPrefix(s.Ref.String(), definitionsPath),
		Fields: map[string]*outline{}, Extensions: maps.Clone(s.Extensions),
	}
	maps.DeleteFunc(o.Extensions, func(key string, _ any) bool {
		return !slices.Contains(
			[]string{"group-version-kind", "patch-strategy", "patch-merge-key", "list-map-keys"},
			strings.TrimPrefix(key, "x-kubernetes-"),
		)
	})
	for name, field := range s.Properties {
		o.Fields[name] = outlineOf(&field)
	}
	if s.Items != nil {
		o.Items = outlineOf(s.Items.Schema)
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		o.Values = outlineOf(s.AdditionalProperties.Schema)
	}
	return o
}

func TestOutlinesAreKustomizesOwn(t *testing.T) {
	openapi.ResetOpenAPI()
	definitions := openapi.Schema().Definitions
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		text, err := json.Marshal(outlineOf(new(definitions[name])), json.Deterministic(true))
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, fmt.Sprintf("%q:%s", name, text))
	}
	want := []byte("{\n" + strings.Join(lines, ",\n") + "\n}\n")
	if *update {
		if err := os.WriteFile("outlines.json", want, 0o644); err != nil {
			t.Fatal(err)
		}
	} else if !bytes.Equal(bytes.ReplaceAll(outlines, []byte("\r"), nil), want) {
		t.Error("outlines.json is not that of this version of Kustomize: run `go generate` here")
	}
}

// answers asks the loaded schema all that a merge can ask about a kind and its fields.
func answers(kind yaml.TypeMeta) (all []string) {
	var ask func(path string, s *openapi.ResourceSchema)
	ask = func(path string, s *openapi.ResourceSchema) {
		// A CRD's schema nests without end.
		if _, inCRD, _ := strings.Cut(path, "openAPIV3Schema"); s == nil || strings.Count(inCRD, ".") > 2 {
			return
		}
		strategy, keys := s.PatchStrategyAndKeyList()
		all = append(all, fmt.Sprint(path, s.Schema.Type, s.Schema.Format, strategy, keys))
		ask(path+".[]", s.Elements())
		for _, field := range append(slices.Sorted(maps.Keys(s.Schema.Properties)), "*") {
			ask(path+"."+field, s.Field(field))
		}
	}
	ask(kind.Kind, openapi.SchemaForResourceType(kind))
	return append(all, fmt.Sprint("cluster-scoped: ", openapi.IsCertainlyClusterScoped(kind)))
}

func TestKustomizeGetsTheSameAnswersFromTheOutlines(t *testing.T) {
	openapi.ResetOpenAPI()
	want := map[yaml.TypeMeta][]string{}
	for _, definition := range openapi.Schema().Definitions {
		var kinds []struct{ Group, Version, Kind string }
		if err := definition.Extensions.GetObject("x-kubernetes-group-version-kind", &kinds); err != nil {
			t.Fatal(err)
		}
		for _, kind := range kinds {
			meta := yaml.TypeMeta{APIVersion: strings.TrimPrefix(kind.Group+"/"+kind.Version, "/"), Kind: kind.Kind}
			want[meta] = answers(meta)
		}
	}
	if !slices.Contains(want[yaml.TypeMeta{APIVersion: "v1", Kind: "Pod"}], "Pod.spec.containers[array]merge[name]") {
		t.Fatal("the questions do not reach a Pod's containers")
	}
	openapi.ResetOpenAPI()
	if err := Load(); err != nil {
		t.Fatal(err)
	}
	for kind := range want {
		if diff := cmp.Diff(want[kind], answers(kind)); diff != "" {
			t.Errorf("%v: %s", kind, diff)
		}
	}
}
