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

// reportUnknownFields reports the unknown fields. The field that each was meant to be becomes uncertain, so
// that it is not also reported as missing.
func (ov *objectValidator) reportUnknownFields() {
	if len(ov.unknownFields) > 2*maxFaults {
		// Finding each takes a search of its map, and the rest could cause any error.
		ov.unknownFields = ov.unknownFields[:2*maxFaults]
		ov.markUncertain(nil)
	}
	for _, at := range ov.unknownFields {
		node, _ := at.follow(ov.object.Root)
		key, patch := at.name(), ov.object.Role == object.Fragment
		if isOpenKey(key) || ov.cut || patch && (strings.HasPrefix(key, "$") || !node.IsSet()) {
			ov.markUncertain(at.parent())
			continue
		}
		fault := rule.Fault{At: node, OnKey: true, Message: ov.noField(at, node), Fix: ov.keyFix(at, node)}
		meant, help := ov.meantBy(at, node)
		if fault.Help = help; meant != nil {
			ov.markUncertain(meant)
		}
		if !node.IsSet() {
			fault.Severity = finding.Warning
			fault.Help += " As it has no value, only client-side `kubectl apply` lets it pass."
		}
		switch {
		case !ov.mayBeOutdated(at):
			ov.report(UnknownField, fault)
		case ov.isSlip(at):
			ov.reportUnproven(UnknownField, fault, finding.Warning)
		default:
			ov.reportUnproven(UnknownField, fault, finding.Note)
		}
	}
	ov.unknownFields = nil
}

func (ov *objectValidator) noField(at path, node *value.Node) string {
	if len(at) == 1 {
		return fmt.Sprintf("%s has no top-level field %s", ov.object, quote(node.ShownKey()))
	}
	return fmt.Sprintf("%s has no field %s in %s", ov.object, quote(node.ShownKey()), at.parent().short())
}

func (ov *objectValidator) otherVersionField(at path, node *value.Node, field kinds.Field) {
	fault := rule.Fault{At: node, OnKey: true, Message: fmt.Sprintf("%s in Kubernetes %s", ov.noField(at, node), ov.version)}
	if ov.version < field.First {
		fault.Help = fmt.Sprintf("It came in %s. Remove it, or set --kubernetes-version to the cluster's version.", field.First)
		ov.markUncertain(at)
	} else {
		fault.Help = fmt.Sprintf("It was removed in %s: see that release's notes for what replaces it.", field.Last+1)
		ov.markUncertain(at.parent())
	}
	if !node.IsSet() {
		fault.Severity = finding.Warning
	}
	ov.report(UnknownField, fault)
}
