package filter

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/packs"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// distance is how near a cause must be for a finding to give way to it.
type distance uint8

const (
	sameField distance = iota
	// sameBranch also covers a cause below the field, or in the selector or port that holds it.
	sameBranch
	sameObject
)

// supersededBy says which findings merely follow from another. An empty list of causes means any other rule.
var supersededBy = []struct {
	rule, target string
	causes       []string
	distance     distance
}{
	{rule: "invalid-field", causes: []string{"kubeconfig-shape", "copied-metadata"}, distance: sameField},
	{rule: "orphaned-backend", causes: []string{"invalid-field"}, distance: sameField},
	{rule: "missing-reference", causes: []string{"invalid-field"}, distance: sameField},
	{rule: "missing-key", causes: []string{"invalid-field"}, distance: sameField},
	{rule: "backend-port", causes: []string{"invalid-field"}, distance: sameBranch},
	{rule: "target-port", causes: []string{"invalid-field"}, distance: sameField},
	{rule: "named-port", causes: []string{"invalid-field"}, distance: sameField},
	{rule: "monitor-port", causes: []string{"invalid-field"}, distance: sameField},
	{rule: "orphaned-service", causes: []string{"invalid-field", "unknown-field"}, distance: sameBranch},
	{rule: "orphaned-selector", causes: []string{"invalid-field", "unknown-field"}, distance: sameBranch},
	{rule: "orphaned-monitor", causes: []string{"invalid-field", "unknown-field"}, distance: sameBranch},
	{rule: "cannot-start", causes: []string{"invalid-field", "pod-security"}, distance: sameField},
	{rule: "duplicate-env", causes: []string{"invalid-field"}, distance: sameField},
	{rule: "node-port-conflict", causes: []string{"invalid-field"}, distance: sameField},
	{rule: "embedded-syntax", causes: []string{"invalid-field", "syntax-error", "kubeconfig-shape"}, distance: sameObject},
	{rule: "floating-tag", causes: []string{"cannot-start"}, distance: sameField},
	{rule: "alb-annotation", causes: []string{"invalid-field"}, distance: sameField},
	{rule: "duplicate-object", causes: []string{"state-integrity"}, distance: sameObject},
	{
		rule:     "await-blocked",
		causes:   []string{"orphaned-backend", "orphaned-service", "target-port", "missing-reference", "missing-key", "cross-cluster-reference"},
		distance: sameObject,
	},
	{rule: finding.RenderFailed, target: finding.MalformedDeployer, causes: []string{"invalid-field", "unknown-field"}, distance: sameObject},
	{rule: "pending-operation", target: "initErrors", distance: sameObject},
}

// DropConsequences leaves out the findings of one unit that merely follow from another. isReported
// reports whether the user will be told of a cause: one that is silenced explains nothing.
func DropConsequences(findings []finding.Finding, isReported func(cause finding.Finding) bool) []finding.Finding {
	causes := map[string]map[string][]finding.Finding{}
	for _, found := range findings {
		if found.Object != "" && found.Severity > finding.Note && isReported(found) {
			if causes[found.Object] == nil {
				causes[found.Object] = map[string][]finding.Finding{}
			}
			causes[found.Object][found.Rule] = append(causes[found.Object][found.Rule], found)
		}
	}
	return slices.DeleteFunc(findings, func(found finding.Finding) bool { return follows(found, causes[found.Object]) })
}

// DropLostNamespaces leaves out the references to a deleted Namespace whose loss is reported, in whichever unit.
func DropLostNamespaces(findings []finding.Finding, isReported func(cause finding.Finding) bool) []finding.Finding {
	var losses []finding.Finding
	for _, found := range findings {
		if found.Rule == "destructive-change" && isReported(found) {
			losses = append(losses, found)
		}
	}
	return slices.DeleteFunc(findings, func(found finding.Finding) bool {
		if found.Rule != "missing-reference" || !strings.HasPrefix(found.Target, "Namespace/") || len(found.Related) == 0 {
			return false
		}
		isDefinition := func(place source.Related) bool { return place.At.Compare(found.Related[0].At) == 0 }
		return slices.ContainsFunc(losses, func(loss finding.Finding) bool {
			return loss.Object == found.Target || isDefinition(source.Related{At: loss.At}) || slices.ContainsFunc(loss.Related, isDefinition)
		})
	})
}

// follows takes the causes on the finding's object, by rule.
func follows(found finding.Finding, causes map[string][]finding.Finding) bool {
	if len(causes["pod-security"]) > 0 && slices.Contains(packs.PodSecurityRules, found.Rule) {
		return true
	}
	for _, row := range supersededBy {
		if row.rule != found.Rule || row.target != "" && row.target != found.Target {
			continue
		}
		for id, ofRule := range causes {
			if id != found.Rule && (row.causes == nil || slices.Contains(row.causes, id)) &&
				slices.ContainsFunc(ofRule, func(cause finding.Finding) bool { return row.distance.joins(found, cause) }) {
				return true
			}
		}
	}
	return false
}

func (r distance) joins(found, cause finding.Finding) bool {
	at, causeAt := found.Path.Exact, cause.Path.Exact
	switch r {
	case sameField:
		return at == causeAt && found.At.File() == cause.At.File() && found.At.Line == cause.At.Line
	case sameBranch:
		return found.Root == cause.Root && (isWithin(causeAt, at) || isWithin(at, causeAt) && holdsOneReference(causeAt))
	default:
		return true
	}
}

// holdsOneReference tells a selector or a port from a parent such as spec, whose faults may be of any other field.
func holdsOneReference(path string) bool {
	return slices.ContainsFunc(
		[]string{".selector", "Selector", ".matchLabels", ".port"},
		func(key string) bool { return strings.HasSuffix(path, key) },
	)
}

func isWithin(path, parent string) bool {
	rest, found := strings.CutPrefix(path, parent)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
