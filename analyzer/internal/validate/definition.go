package validate

import (
	"errors"
	"iter"
	"maps"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/crdserverscheme"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// definition is a CRD, whose versions are compiled when an object first needs them.
type definition struct {
	crd *object.Object
	// units are those that have this very CRD.
	units    []*object.Unit
	compiled sync.Map
	// size counts its values.
	size func() int
}

func newDefinition(crd *object.Object) *definition {
	return &definition{crd: crd, units: []*object.Unit{crd.Unit}, size: sync.OnceValue(func() (values int) {
		crd.Get("spec").Walk(func(*value.Node) bool { values++; return true })
		return values
	})}
}

// compiled is one version of a custom kind, as the server would serve it.
type compiled struct {
	schema   *structural.Structural
	strategy rest.RESTCreateStrategy
}

var (
	errOpenSchema   = errors.New("has values that are filled in later")
	errBrokenSchema = errors.New("is not valid")
)

// served lists the versions that the CRD serves or may serve, and tells whether their names are all known.
func (d *definition) served() (names []string, known bool) {
	versions := d.crd.Get("spec", "versions")
	known = versions.Kind() == value.List
	for version := range versions.Items() {
		name := version.Get("name")
		known = known && name.Kind() == value.String && !isOpen(name)
		if served := version.Get("served"); served.IsSet() && !served.IsFalse() {
			names = append(names, name.Str())
		}
	}
	return names, known
}

func (d *definition) compile(kind schema.GroupVersionKind, target kinds.Version) (*compiled, error) {
	key := kind.Version + " on " + target.String()
	once, ok := d.compiled.Load(key)
	if !ok {
		once, _ = d.compiled.LoadOrStore(key, sync.OnceValues(func() (*compiled, error) { return d.build(kind, target) }))
	}
	return once.(func() (*compiled, error))()
}

func (d *definition) build(kind schema.GroupVersionKind, target kinds.Version) (*compiled, error) {
	var written *value.Node
	for version := range d.crd.Get("spec", "versions").Items() {
		if version.Get("name").Str() == kind.Version {
			written = version
		}
	}
	if written == nil || hasOpenParts(written) || isOpen(d.crd.Get("spec", "scope")) {
		return nil, errOpenSchema
	}
	var version apiextensionsv1.CustomResourceDefinitionVersion
	reading := objectValidator{object: d.crd, version: kinds.Newest, literal: true}
	reading.decode(written, &version)
	if len(reading.findings)+len(reading.unknownFields) > 0 && d.crd.Role == object.Whole || version.Schema == nil ||
		version.Schema.OpenAPIV3Schema == nil {
		return nil, errBrokenSchema
	}
	namespaced := d.crd.Get("spec", "scope").Str() != string(apiextensionsv1.ClusterScoped)
	return compileVersion(&version, kind, target, namespaced)
}

func compileVersion(
	version *apiextensionsv1.CustomResourceDefinitionVersion, kind schema.GroupVersionKind, target kinds.Version, namespaced bool,
) (*compiled, error) {
	var internal apiextensions.CustomResourceDefinitionVersion
	if apiextensionsv1.Convert_v1_CustomResourceDefinitionVersion_To_apiextensions_CustomResourceDefinitionVersion(
		version,
		&internal,
		nil,
	) != nil {
		return nil, errBrokenSchema
	}
	root, err := structural.NewStructural(internal.Schema.OpenAPIV3Schema)
	if err != nil || len(structural.ValidateStructural(nil, root)) > 0 {
		return nil, errBrokenSchema
	}
	root = root.DeepCopy() // Pruning changes the defaults, which the validator shares.
	validator, _, err := validation.NewSchemaValidatorForVersion(internal.Schema.OpenAPIV3Schema, release(target-1))
	if err != nil || defaulting.PruneDefaults(root) != nil {
		return nil, errBrokenSchema
	}
	subresources := internal.Subresources
	if subresources == nil {
		subresources = &apiextensions.CustomResourceSubresources{}
	}
	return &compiled{root, customresource.NewStrategy(
		crdserverscheme.NewUnstructuredObjectTyper(), namespaced, kind, validator, nil, root, subresources.Status, subresources.Scale, nil,
	)}, nil
}

// hasOpenParts passes over the fields of a schema where text like a placeholder is just text.
func hasOpenParts(version *value.Node) (open bool) {
	prose := []string{
		"description",
		"title",
		"example",
		"default",
		"pattern",
		"rule",
		"message",
		"messageExpression",
		"deprecationWarning",
		"jsonPath",
	}
	version.Walk(func(node *value.Node) bool {
		isProse := slices.Contains(prose, node.Key()) && node.Text() != ""
		open = open || node.IsUnknown() && !isProse
		return !open && (node.Key() != "default" && node.Key() != "example" || node.Get("type") != nil)
	})
	return open
}

// schemaShape is the shape of a custom kind.
type schemaShape struct {
	*structural.Structural
	// resource marks the root, whose metadata the schema does not describe.
	resource bool
}

func (s schemaShape) isList() bool { return s.Type == "array" }

func (s schemaShape) names() iter.Seq[string] { return maps.Keys(s.Properties) }

func (s schemaShape) below(next step) shape {
	if (s.resource || s.XEmbeddedResource) && next.key == "metadata" {
		return metadataPlan()
	}
	if child := schemaBelow(s.Structural, next); child != nil {
		return schemaShape{Structural: child}
	}
	return nil
}

func schemaBelow(s *structural.Structural, next step) *structural.Structural {
	if s == nil {
		return nil
	}
	if next.item {
		return s.Items
	}
	if property, ok := s.Properties[next.key]; ok {
		return &property
	}
	if s.AdditionalProperties != nil {
		return s.AdditionalProperties.Structural
	}
	return nil
}
