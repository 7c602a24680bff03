package render

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// checkSchemas holds the values of a chart and of its subcharts to their values.schema.json.
func (in *installation) checkSchemas(current *chart.Chart, values any, subchart []string) *Failure {
	if wrapped, isWrapped := values.(common.Values); isWrapped {
		values = wrapped.AsMap()
	}
	table, isTable := values.(map[string]any)
	if !isTable {
		return nil
	}
	if misfit := firstMisfit(current.Schema, in.release.Schemas, table); misfit != nil {
		_, required := misfit.ErrorKind.(*kind.Required)
		return &Failure{
			Cause: Schema, Message: describeMisfit(misfit.ErrorKind), Required: required,
			ValuesPath: slices.Concat(subchart, misfit.InstanceLocation),
		}
	}
	byName := func(a, b *chart.Chart) int { return strings.Compare(a.Name(), b.Name()) }
	for _, dependency := range slices.SortedFunc(slices.Values(current.Dependencies()), byName) {
		below := append(slices.Clone(subchart), dependency.Name())
		if failure := in.checkSchemas(dependency, table[dependency.Name()], below); failure != nil {
			return failure
		}
	}
	return nil
}

// documents answers the validator from the job, and never from the disk or the network.
type documents map[string]string

func (d documents) Load(address string) (any, error) {
	return jsonschema.UnmarshalJSON(strings.NewReader(d[address]))
}

// firstMisfit passes a schema that it cannot compile, as one that refers to a document which is not at hand.
func firstMisfit(text []byte, others documents, values map[string]any) *jsonschema.ValidationError {
	const address = "file:///values.schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(others)
	if compiler.AddResource(address, document) != nil {
		return nil
	}
	schema, err := compiler.Compile(address)
	if err != nil {
		return nil
	}
	misfit, found := errors.AsType[*jsonschema.ValidationError](schema.Validate(values))
	if !found {
		return nil
	}
	return firstLeaf(misfit)
}

// firstLeaf is the same on every run, although the causes come in the order of a map.
func firstLeaf(misfit *jsonschema.ValidationError) *jsonschema.ValidationError {
	var first *jsonschema.ValidationError
	for _, cause := range misfit.Causes {
		if leaf := firstLeaf(cause); first == nil || slices.Compare(leaf.InstanceLocation, first.InstanceLocation) < 0 {
			first = leaf
		}
	}
	if first == nil {
		return misfit
	}
	return first
}

// describeMisfit leaves out the value, which may be a secret.
func describeMisfit(misfit jsonschema.ErrorKind) string {
	switch misfit := misfit.(type) {
	case *kind.Required:
		return "lacks " + strings.Join(misfit.Missing, ", ")
	case *kind.AdditionalProperties:
		return "may not have " + strings.Join(slices.Sorted(slices.Values(misfit.Properties)), ", ")
	case *kind.Type:
		return "must be of type " + strings.Join(misfit.Want, " or ") + ", not " + misfit.Got
	}
	return `does not meet the schema's "` + strings.Join(misfit.KeywordPath(), ".") + `"`
}
