// Package pulumi reads what Pulumi writes: stack exports, checkpoints, previews and saved plans.
package pulumi

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// newestVersion is that of the last export format whose meaning is known.
const newestVersion = 4

// Recognises reports whether a document is one that Read takes.
func Recognises(root *value.Node) bool { return formatOf(root) != "" }

func formatOf(root *value.Node) object.Format {
	_, versioned := root.Get("version").Int()
	switch {
	case versioned && isDeployment(root.Get("deployment")),
		versioned && isCheckpoint(root.Get("checkpoint")),
		(root.Get("target") != nil || root.Get("stack") != nil) && hasURN(root.Get("latest", "resources").Index(0)):
		return object.PulumiState
	case root.Get("resourcePlans").Kind() == value.Map && root.Get("manifest") != nil:
		return object.PulumiPlan
	case isPreview(root):
		return object.PulumiPreview
	}
	return ""
}

// isDeployment must tell Pulumi's from the many settings files that have a "version" and a "deployment".
func isDeployment(deployment *value.Node) bool {
	if deployment.Kind() != value.Map {
		return false
	}
	if resources := deployment.Get("resources"); deployment.Get("manifest", "magic") == nil && resources.Len() > 0 {
		return slices.ContainsFunc(slices.Collect(resources.Items()), hasURN)
	}
	return deployment.Len() == 0 || deployment.Get("manifest").Kind() == value.Map || deployment.Get("secrets_providers") != nil ||
		deployment.Get("resources").Kind() == value.List
}

func hasURN(record *value.Node) bool { return strings.HasPrefix(record.Get("urn").Text(), urnPrefix) }

func isCheckpoint(checkpoint *value.Node) bool {
	return checkpoint.Kind() == value.Map &&
		(checkpoint.Len() == 0 || checkpoint.Get("stack") != nil || isDeployment(checkpoint.Get("latest")))
}

func isPreview(root *value.Node) bool {
	if first := root.Get("steps").Index(0); first != nil {
		return first.Get("op").Kind() == value.String && hasURN(first)
	}
	// A program that fails at once gives no steps.
	return root.Get("changeSummary").Kind() == value.Map && (root.Get("steps") != nil || root.Get("duration") != nil) ||
		root.Get("diagnostics").Index(0).Get("severity") != nil && root.Get("duration") != nil
}

// Read makes the unit of a document that Recognises takes, and changes the document as it goes.
// An error says why the file cannot be checked, and what to do instead.
func Read(file string, root *value.Node) (*object.Unit, error) {
	if version, _ := root.Get("version").Int(); version > newestVersion {
		return nil, fmt.Errorf(
			"this Pulumi state has format version %d, and klint reads up to %d: "+
				"upgrade klint, or run `pulumi preview --json --show-sames | klint check -`",
			version, newestVersion,
		)
	}
	s := &stack{
		unit:       &object.Unit{Name: file, Dir: path.Dir(file), Format: formatOf(root), Files: []string{file}},
		providers:  map[string]*object.Provider{},
		byURN:      map[string]*object.Resource{},
		namespaces: map[*object.Provider]string{},
	}
	switch s.unit.Format {
	case object.PulumiPreview:
		s.readPreview(root)
	case object.PulumiPlan:
		s.readPlan(root)
	default:
		if err := s.readState(root); err != nil {
			return nil, err
		}
	}
	s.build()
	return s.unit, nil
}
