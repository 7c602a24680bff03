package object

import (
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Resource is one entry of a stack, state or plan, or one block of a Terraform file, of any provider.
type Resource struct {
	// Address is the URN, or the Terraform address.
	Address    string
	Type, Name string
	// Provider is the URN or address of the provider configuration.
	Provider string
	// Entry is the whole record in the file, and Inputs what the author gave it.
	Entry, Inputs *value.Node
	// Outputs is what the tool recorded of the real thing, if the input tells. For a Kubernetes object it
	// has the API's own form in both tools, but may have little more than metadata and status.
	Outputs *value.Node
	// Values are the entries of a helm_release's values, where a Terraform file writes the list out.
	// Unlike those in Inputs, each is a tree or a text that stands at its own lines, and may be known in part.
	Values []*value.Node
	// At is where a finding on the resource as a whole points.
	At *value.Node
	// Program is where the author's code declares the resource, if the input tells.
	Program *source.Related
	// Data marks what is only read: a Terraform data source, or Pulumi's get().
	Data bool
	// Conditional marks a Terraform block whose count or for_each is not known. Its object is External, as it
	// may not exist. The API server still judges it, since a wrong value is wrong whenever it does.
	Conditional bool
	// Guessed marks an object or a release of a Terraform file into which the default of a root's variable went.
	Guessed bool
	// Shadowed marks a block of a Terraform file whose resource a state or plan beside it also lists.
	Shadowed bool

	Action Action
	// Before holds the inputs that a plan or a preview starts from, and Earlier the object that they made.
	// Earlier is set only for what is updated, replaced, deleted or forgotten, and is in no list of the unit's objects.
	Before  *value.Node
	Earlier *Object

	// Object is the Kubernetes object that the resource makes or patches, if it is exactly one.
	Object *Object
	// Through is the resolved Provider, and nil where the input does not show it.
	Through *Provider
	Step    *Step
	// Wait is nil unless the tool is about to wait for the resource, or has waited in vain.
	Wait *Wait

	// MetadataFrom lists the resources whose outputs went into the metadata, as Pulumi records them.
	MetadataFrom []*Resource
	// AnnotationRefused means that Pulumi itself complained of a reserved annotation.
	AnnotationRefused bool
}

// Step is a node of the order in which a tool makes things. The instances of a Terraform block
// share one, and variables, locals and outputs have their own.
type Step struct {
	After []*Step
}

// Wait is a tool's wait for a resource to become ready.
type Wait struct {
	// At is the argument that turns the wait on, or else the resource. It is nil in Pulumi, which has none.
	At *value.Node
	// Off says how the author turns the wait off.
	Off string
	// Failed means that the wait has already run out once.
	Failed bool
}

// NewOpaque makes an object of which only the identity is known. An empty name is an unknown one.
func NewOpaque(apiVersion, kind, namespace, name string, at source.Span) *Object {
	text := func(key, content string) value.Node {
		if content == "" {
			return value.Field(key, at, value.NewUnknown(at))
		}
		return value.Field(key, at, value.NewString(content, at))
	}
	metadata := value.NewMap([]value.Node{text("name", name), text("namespace", namespace)}, at)
	root := value.NewMap([]value.Node{text("apiVersion", apiVersion), text("kind", kind), value.Field("metadata", at, metadata)}, at)
	o := New(&root)
	o.Role = Opaque
	return o
}
