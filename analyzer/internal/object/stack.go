package object

import "github.com/klint-dev/klint/analyzer/internal/value"

// Stack is what a Pulumi or Terraform input tells of its own health, beyond its resources.
type Stack struct {
	Providers []*Provider
	// Uses are the places that choose a provider, in the order of the input.
	Uses []Use
	// Records are the entries of a stored state, in their order. Previews and plans have none.
	Records   []Record
	Leftovers []Leftover
	// Credentials are stored in clear although the tool could have encrypted them.
	Credentials []Credential

	// VariableFiles decide the variables of these Terraform files, be they loaded or not.
	VariableFiles []string
	// Removed are the resources that a plan or a preview deletes, or that Pulumi forgets. They are not among the unit's.
	Removed []*Resource
	// Failure is set for a plan or a preview that ended in an error.
	Failure *Failure
	// Stringified lists the inputs that hold a Pulumi SDK's complaint in place of an Output's value.
	Stringified []Input

	// Views are the states and plans that lie beside these Terraform files, and list some of the same resources.
	Views []*Unit
	// Shadowed means that one of the Views stands for these files wherever each object must appear once.
	Shadowed bool
}

// IsShadowed reports whether a list of the input's objects takes those of a state or plan in place of this unit's.
func (u *Unit) IsShadowed() bool { return u.Stack.Shadowed }

// IsPulumi reports whether the format is one of Pulumi's.
func (f Format) IsPulumi() bool { return f == PulumiState || f == PulumiPreview || f == PulumiPlan }

// IsTerraform reports whether the format is one of Terraform's or OpenTofu's.
func (f Format) IsTerraform() bool {
	return f == TerraformState || f == TerraformPlan || f == TerraformConfig
}

// Failure is the error that ended a plan or a preview. Its text is not kept, since that can hold secrets.
type Failure struct {
	At *value.Node
	// Resources are the names of those that failed, where the input tells.
	Resources []string
}

// Input is one value of a resource.
type Input struct {
	Resource *Resource
	At       *value.Node
}

// Use is one choice of a provider, by a resource or by a call of a module.
type Use struct {
	// User is the resource, or stands for the call.
	User *Resource
	At   *value.Node
	// Name is the provider as it was asked for.
	Name string
	// Provider is nil if it is missing, and Lack then says how.
	Provider *Provider
	Lack     Lack
}

// Lack is a way in which a provider can be missing.
type Lack uint8

// The ways.
const (
	NoLack Lack = iota
	// NotInStack is a reference that no provider resource answers.
	NotInStack
	// OtherID is a reference to a provider that has since been replaced.
	OtherID
	// Unreadable is a reference that does not parse.
	Unreadable
	// Undeclared is an alias that the module does not have.
	Undeclared
	// NotPassed is an alias that a module demands of its caller.
	NotPassed
	// Removed is a provider block that was deleted while the state still needs it.
	Removed
	// Unnamed is a state resource that names no provider.
	Unnamed
)

// Record is an entry of a stored state, as the tool checks it before it does anything.
type Record struct {
	Resource *Resource
	// Identity must be unique among the records that are not Retired.
	Identity string
	Retired  bool
	// Links must name earlier records.
	Links []Link
	// StrayID is an id on a record that cannot have one.
	StrayID *value.Node
}

// Link is a record's mention of another.
type Link struct {
	// Relation completes "the resource ... the other": "depends on".
	Relation string
	To       string
	At       *value.Node
}

// Leftover is a mark of an update that did not finish.
type Leftover struct {
	Kind     LeftoverKind
	Resource *Resource
	At       *value.Node
}

// LeftoverKind says what happened.
type LeftoverKind uint8

// The first four are Pulumi's, the others Terraform's.
const (
	Interrupted LeftoverKind = iota
	NeverReady
	AwaitingDeletion
	AwaitingReplacement
	Tainted
	Deposed
)

// Credential is one secret field of a kubeconfig.
type Credential struct {
	Resource *Resource
	// Carrier is the input or output that holds the kubeconfig, and Field the credential in it.
	Carrier, Field *value.Node
	IsOutput       bool
}
