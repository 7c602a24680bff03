// Package patchschema holds what Kustomize reads of its own OpenAPI schema when it applies a patch:
// which fields there are, and how their lists merge. Loading the whole takes ten times as long.
package patchschema

import (
	_ "embed"

	"github.com/go-json-experiment/json"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

//go:generate go test -run TestOutlinesAreKustomizesOwn -update

//go:embed outlines.json
var outlines []byte

const definitionsPath = "#/definitions/"

// outline is a schema without its prose and its constraints.
type outline struct {
	Type       string              `json:"type,omitempty"`
	Format     string              `json:"format,omitempty"`
	Definition string              `json:"is,omitempty"`
	Fields     map[string]*outline `json:"fields,omitempty"`
	Items      *outline            `json:"items,omitzero"`
	Values     *outline            `json:"values,omitzero"`
	Extensions spec.Extensions     `json:"extensions,omitempty"`
}

// Load puts the outlines in the place of Kustomize's schema, until that is reset.
func Load() error {
	var decoded map[string]*outline
	if err := json.Unmarshal(outlines, &decoded); err != nil {
		return err
	}
	openapi.SuppressBuiltInSchemaUse()
	openapi.AddDefinitions(schemas(decoded))
	return nil
}

func schemas(outlines map[string]*outline) map[string]spec.Schema {
	if len(outlines) == 0 {
		return nil
	}
	all := make(map[string]spec.Schema, len(outlines))
	for name, o := range outlines {
		all[name] = o.schema()
	}
	return all
}

func (o *outline) schema() (s spec.Schema) {
	s.Format, s.Properties, s.Extensions = o.Format, schemas(o.Fields), o.Extensions
	if o.Type != "" {
		s.Type = spec.StringOrArray{o.Type}
	}
	if o.Definition != "" {
		s.Ref = spec.MustCreateRef(definitionsPath + o.Definition)
	}
	if o.Items != nil {
		s.Items = &spec.SchemaOrArray{Schema: new(o.Items.schema())}
	}
	if o.Values != nil {
		s.AdditionalProperties = &spec.SchemaOrBool{Allows: true, Schema: new(o.Values.schema())}
	}
	return s
}
