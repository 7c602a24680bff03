package render

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"k8s.io/utils/lru"

	"github.com/klint-dev/klint/analyzer/internal/digest"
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
		failure := &Failure{
			Cause: Schema, Message: describeMisfit(misfit.ErrorKind), Required: required,
			ValuesPath: slices.Concat(subchart, misfit.InstanceLocation),
		}
		if extra, isExtra := misfit.ErrorKind.(*kind.AdditionalProperties); isExtra {
			failure.RefusedKey = slices.Min(extra.Properties)
		}
		return failure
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

// compiledSchemas keeps the latest ones, since a repository may install one chart dozens of times, and to compile
// its schema can cost more than to render it.
var compiledSchemas = sync.OnceValue(func() *lru.Cache { return lru.New(8) })

// compileSchema returns nil for a schema that it cannot compile, as one that refers to a document which is not at hand.
func compileSchema(text []byte, others documents) *jsonschema.Schema {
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
	return schema
}

// firstMisfit passes a schema that does not compile.
func firstMisfit(text []byte, others documents, values map[string]any) *jsonschema.ValidationError {
	if len(text) == 0 {
		return nil
	}
	key := digest.Join(digest.Of(string(text)), digest.Of(others))
	kept, isKept := compiledSchemas().Get(key)
	if !isKept {
		kept = compileSchema(text, others)
		compiledSchemas().Add(key, kept)
	}
	schema := kept.(*jsonschema.Schema)
	if schema == nil {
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
	for _, cause := range meantCauses(misfit) {
		if leaf := firstLeaf(cause); first == nil || slices.Compare(leaf.InstanceLocation, first.InstanceLocation) < 0 {
			first = leaf
		}
	}
	if first == nil {
		return misfit
	}
	return first
}

// meantCauses keeps, of several alternatives, those with the fewest faults: the user hardly meant another.
func meantCauses(misfit *jsonschema.ValidationError) []*jsonschema.ValidationError {
	switch misfit.ErrorKind.(type) {
	case *kind.OneOf, *kind.AnyOf:
	default:
		return misfit.Causes
	}
	var meant []*jsonschema.ValidationError
	fewest := math.MaxInt
	for _, cause := range misfit.Causes {
		switch faults := countFaults(cause, len(misfit.InstanceLocation)); {
		case faults < fewest:
			fewest = faults
			meant = []*jsonschema.ValidationError{cause}
		case faults == fewest:
			meant = append(meant, cause)
		}
	}
	return meant
}

// countFaults weighs what tells alternatives apart above any slip: the type of the value at this depth, or a constant.
func countFaults(misfit *jsonschema.ValidationError, depth int) (faults int) {
	const otherAlternative = 100
	switch misfit.ErrorKind.(type) {
	case *kind.Const:
		return otherAlternative
	case *kind.Type:
		if len(misfit.InstanceLocation) == depth {
			return otherAlternative
		}
	}
	for _, cause := range misfit.Causes {
		faults += countFaults(cause, depth)
	}
	return max(faults, 1)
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
