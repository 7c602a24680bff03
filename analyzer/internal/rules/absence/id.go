package absence

import (
	"fmt"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// describeID is for a reference that holds a resource's id, which in Pulumi and Terraform is NAMESPACE/NAME. No object
// can have such a name, so it is wrong however little of the stack is shown.
func describeID(fault *rule.Fault, scope *graph.Scope, ref *graph.Reference) {
	namespace, name, isID := strings.Cut(ref.Key().Name, "/")
	if !isID || ref.From.Resource == nil {
		return
	}
	meant := scope.Copies(object.Key{GroupKind: ref.GroupKind, Namespace: namespace, Name: name})
	if len(meant) == 0 && namespace != ref.Namespace {
		return
	}
	fault.Severity = finding.Error
	fault.Missing = false
	fault.Message = fmt.Sprintf("%s %s %s, which does not exist", ref.From, ref.Verb(), ref.Sought())
	fault.Help = "That is the resource's id, which starts with its namespace: use its metadata.name."
	fault.Related = nil
	if len(meant) > 0 {
		fault.Related = []source.Related{meant[0].Related()}
	}
}
