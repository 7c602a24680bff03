package world

import (
	"github.com/cespare/xxhash/v2"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
)

// Topic is something that a unit can ask of the others, such as the objects of one kind and name. It is a
// short hash: two topics that share one only make a unit depend on more than it read.
type Topic uint64

func topic(words ...string) Topic {
	h := xxhash.New()
	for _, word := range words {
		_, _ = h.WriteString(word)
		_, _ = h.WriteString("\x00")
	}
	return Topic(h.Sum64())
}

var everything = topic("everything")

// Kind is the objects of a kind.
func Kind(kind kinds.GroupKind) Topic { return topic("kind", kind.Group, kind.Kind) }

// Name is the objects of a kind that have or had a name, in any namespace.
func Name(kind kinds.GroupKind, name string) Topic { return topic("name", kind.Group, kind.Kind, name) }

// UnknownNames is the objects of a kind whose name is not known.
func UnknownNames(kind kinds.GroupKind) Topic { return topic("unknown names", kind.Group, kind.Kind) }

// AppliedBy is the builds that the deployers of a kind and name apply.
func AppliedBy(kind kinds.GroupKind, name string) Topic {
	return topic("applied by", kind.Group, kind.Kind, name)
}

// Workloads is the objects that have pods.
func Workloads() Topic { return topic("workloads") }

// Contents is the workloads and Services of a namespace.
func Contents(namespace string) Topic { return topic("contents", namespace) }

// Namespaces is the namespaces that objects state.
func Namespaces() Topic { return topic("namespaces") }

// Creators is what may create objects in a namespace.
func Creators(namespace string) Topic { return topic("creators", namespace) }

// UnreadText is the text that could not be read as objects.
func UnreadText() Topic { return topic("unread text") }

// Resources is the Pulumi or Terraform resources of a type.
func Resources(resourceType string) Topic { return topic("resources", resourceType) }

// CRDs is the definitions of the kinds of an API group.
func CRDs(group string) Topic { return topic("CRDs", group) }
