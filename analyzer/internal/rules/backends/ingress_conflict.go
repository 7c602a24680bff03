package backends

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/traffic"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var ingressConflict = rule.Rule{
	ID: "ingress-conflict", Severity: finding.Error, Missing: true,
	Summary: "Two Ingresses of one class that claim one host and path.",
	Check: func(pass *rule.Pass) {
		ingresses := pass.Graph.OfKind(kinds.Ingress)
		claims := make(map[route][]claim, len(ingresses))
		for _, ingress := range ingresses {
			if class := traffic.ClassOf(pass.Graph, ingress); sharesListener(ingress, class) {
				claimRoutes(pass, ingress, class, claims)
			}
		}
	},
}

type route struct {
	class, conditions, host, path string
	exact                         bool
}

type claim struct {
	ingress *object.Object
	at      *value.Node
}

// repeats reports whether both claims come from copies of one Ingress, of which only the first need be kept.
func (c claim) repeats(other claim) bool {
	return c.ingress.Key() == other.ingress.Key() && c.ingress.Cluster == other.ingress.Cluster
}

// sharesListener is false where each Ingress gets a load balancer of its own, or is meant to overlap.
func sharesListener(ingress *object.Object, class traffic.Class) bool {
	isKnown := ingress.Role == object.Whole && !class.Unknown && !ingress.NameUnknown
	return isKnown && !class.HasOwnAddress() && !traffic.IsMeantToOverlap(ingress)
}

func claimRoutes(pass *rule.Pass, ingress *object.Object, class traffic.Class, claims map[route][]claim) {
	conditions, isKnown := traffic.Conditions(ingress, class)
	if !isKnown {
		return
	}
	for hostRule := range ingress.Get("spec", "rules").Items() {
		host := hostRule.Get("host")
		for entry := range hostRule.Get("http", "paths").Items() {
			urlPath := entry.Get("path")
			if entry.Kind() != value.Map || !isPlainText(host) || !isPlainText(urlPath) {
				continue
			}
			// An exact path wins over a prefix, so both get traffic. Only ingress-nginx refuses that too.
			exact := entry.Get("pathType").Str() == "Exact" && class.Controller != traffic.IngressNginx
			key := route{class.Name, conditions, host.Str(), cmp.Or(urlPath.Str(), "/"), exact}
			mine := claim{ingress, cmp.Or(urlPath, host, entry)}
			if first := rivalOf(ingress, claims[key]); first != nil {
				pass.Report(conflict(key, class, *first, mine))
			} else if !slices.ContainsFunc(claims[key], mine.repeats) {
				claims[key] = append(claims[key], mine)
			}
		}
	}
}

func isPlainText(node *value.Node) bool {
	return !node.IsSet() || node.Kind() == value.String && !node.IsSecret() && !value.HasFillInMarker(node.Str())
}

func rivalOf(ingress *object.Object, claims []claim) *claim {
	for i, earlier := range claims {
		if earlier.ingress.Key() != ingress.Key() && earlier.ingress.Cluster.Relate(ingress.Cluster) == object.SameCluster {
			return &claims[i]
		}
	}
	return nil
}

func conflict(claimed route, class traffic.Class, first, second claim) rule.Fault {
	fault := rule.Fault{
		Severity: finding.Warning, Object: second.ingress, At: second.at, Target: first.ingress.Key().String(),
		Help:    "Give one of them another host, path or class, or merge the two.",
		Related: []source.Related{{Message: "the claim of " + first.ingress.String(), At: first.at.Span()}},
	}
	outcome := "only one of them gets the traffic"
	// Its webhook lets an overlap through if either Ingress has the canary annotation, whatever that says.
	if class.Controller == traffic.IngressNginx && !traffic.StatesCanary(first.ingress) && !traffic.StatesCanary(second.ingress) {
		fault.Severity = finding.Error
		outcome = "ingress-nginx refuses the second"
	}
	// Examples in separate folders all take "/" of any host, and are not meant to run together.
	if claimed.host == "" && second.ingress.Unit.Format == object.Manifest && !second.ingress.Unit.Built &&
		path.Dir(first.at.Span().File()) != path.Dir(second.at.Span().File()) {
		fault.Severity = finding.Note
	}
	fault.Message = fmt.Sprintf(
		"%s claims %s%s, as %s does, so %s",
		second.ingress, cmp.Or(claimed.host, "*"), claimed.path, first.ingress, outcome,
	)
	return fault
}
