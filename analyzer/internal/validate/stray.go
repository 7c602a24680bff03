package validate

import (
	"fmt"
	"iter"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// shape is what a Go type and a CRD's schema both tell: which fields there are.
type shape interface {
	// below is nil where the step leads nowhere.
	below(step) shape
	names() iter.Seq[string]
	isList() bool
}

func shapeAt(root shape, at path) shape {
	for _, s := range at {
		if root == nil {
			break
		}
		root = root.below(s)
	}
	return root
}

// reportStrays reports the unknown fields. The field that each was meant to be becomes a doubt, so
// that it is not also reported as missing.
func (e *exam) reportStrays() {
	if len(e.strays) > 2*maxFaults {
		// Finding each takes a search of its map, and the rest could cause any error.
		e.strays = e.strays[:2*maxFaults]
		e.doubt(nil)
	}
	for _, at := range e.strays {
		node, _ := at.follow(e.object.Root)
		key, patch := at.name(), e.object.Role == object.Fragment
		if isOpenKey(key) || e.cut || patch && (strings.HasPrefix(key, "$") || !node.IsSet()) {
			e.doubt(at.parent())
			continue
		}
		fault := rule.Fault{At: node, OnKey: true, Message: e.noField(at, node)}
		meant, help := e.meantBy(at, node)
		if fault.Help = help; meant != nil {
			e.doubt(meant)
		}
		if !node.IsSet() {
			fault.Severity = finding.Warning
			fault.Help += " As it has no value, only client-side `kubectl apply` lets it pass."
		}
		e.report(UnknownField, fault)
	}
	e.strays = nil
}

func (e *exam) noField(at path, node *value.Node) string {
	if len(at) == 1 {
		return fmt.Sprintf("%s has no top-level field %s", e.object, quote(node.ShownKey()))
	}
	return fmt.Sprintf("%s has no field %s in %s", e.object, quote(node.ShownKey()), at.parent().short())
}

func (e *exam) otherVersionField(at path, node *value.Node, field kinds.Field) {
	fault := rule.Fault{At: node, OnKey: true, Message: fmt.Sprintf("%s in Kubernetes %s", e.noField(at, node), e.version)}
	if e.version < field.First {
		fault.Help = fmt.Sprintf("It came in %s. Remove it, or set --kubernetes-version to the cluster's version.", field.First)
		e.doubt(at)
	} else {
		fault.Help = fmt.Sprintf("It was removed in %s: see that release's notes for what replaces it.", field.Last+1)
		e.doubt(at.parent())
	}
	if !node.IsSet() {
		fault.Severity = finding.Warning
	}
	e.report(UnknownField, fault)
}
