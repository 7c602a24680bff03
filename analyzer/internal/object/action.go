package object

// Action is what a plan or a preview does with a resource. It is empty in a state. Policies read it as input.action.
type Action string

// The actions.
const (
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
	// Forget takes the resource out of the state, and leaves the real thing alone.
	Forget Action = "forget"
	Read   Action = "read"
	Same   Action = "same"
)

// IsPlan reports whether the format tells what a tool is about to do: a plan or a preview.
func (f Format) IsPlan() bool { return f == PulumiPreview || f == PulumiPlan || f == TerraformPlan }
