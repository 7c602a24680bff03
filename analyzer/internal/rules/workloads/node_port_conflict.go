package workloads

import (
	"fmt"
	"iter"
	"path"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var nodePortConflict = rule.Rule{
	ID: "node-port-conflict", Severity: finding.Error, Missing: true,
	Summary: "Two Services of one cluster with one node port.",
	Check: func(pass *rule.Pass) {
		own := slices.DeleteFunc(slices.Clone(pass.Graph.OfKind(kinds.Service)), func(o *object.Object) bool { return !hasNodePorts(o) })
		if len(own) == 0 {
			return
		}
		// The later of two has the finding. Units go by their names.
		taken := map[int64][]claim{}
		for other := range pass.Graph.VisibleWhere(kinds.Service, hasNodePorts) {
			if other.Unit != pass.Unit && other.Unit.Name < pass.Unit.Name && !other.Unit.IsParked() {
				take(taken, other)
			}
		}
		for _, service := range own {
			for number, port := range nodePorts(service) {
				i := slices.IndexFunc(taken[number], func(earlier claim) bool { return earlier.clashesWith(service) })
				if i >= 0 {
					pass.Report(portTaken(service, port, taken[number][i]))
				}
			}
			take(taken, service)
		}
	},
}

// claim is a Service's wish for a node port.
type claim struct {
	service *object.Object
	port    *value.Node
}

// clashesWith is false for two copies of one Service, which are another rule's business.
func (c claim) clashesWith(service *object.Object) bool {
	mayBeCopy := c.service.Name == service.Name &&
		(c.service.Namespace == service.Namespace || c.service.NamespaceGuessed || service.NamespaceGuessed)
	return !mayBeCopy && graph.ShareCluster(c.service, service)
}

func take(taken map[int64][]claim, service *object.Object) {
	for number, port := range nodePorts(service) {
		taken[number] = append(taken[number], claim{service, port})
	}
}

// nodePorts yields each number that a Service asks for once. It may use one for both TCP and UDP.
func nodePorts(service *object.Object) iter.Seq2[int64, *value.Node] {
	return func(yield func(int64, *value.Node) bool) {
		spec := service.Get("spec")
		if serviceType := spec.Get("type").Str(); serviceType != "NodePort" && serviceType != "LoadBalancer" {
			return
		}
		ports := []*value.Node{spec.Get("healthCheckNodePort")}
		for port := range spec.Get("ports").Items() {
			ports = append(ports, port.Get("nodePort"))
		}
		seen := map[int64]bool{0: true}
		for _, port := range ports {
			number, _ := port.Int()
			if !seen[number] && !yield(number, port) {
				return
			}
			seen[number] = true
		}
	}
}

func hasNodePorts(service *object.Object) bool {
	for range nodePorts(service) {
		return service.Role == object.Whole
	}
	return false
}

func portTaken(service *object.Object, port *value.Node, earlier claim) rule.Fault {
	fault := rule.Fault{
		Object:  service,
		At:      port,
		Message: fmt.Sprintf("%s asks for node port %s, as %s does, so the API server refuses one of them", service, port, earlier.service),
		Help:    "Choose another port, or leave it out to get a free one.",
		Related: []source.Related{{Message: earlier.service.String(), At: earlier.port.Span()}},
	}
	unit := service.Unit
	inOtherFolder := path.Dir(port.Span().File()) != path.Dir(earlier.port.Span().File())
	if inOtherFolder && unit.Format == object.Manifest && !unit.Built && unit.Standing.Level != object.Deployed {
		fault.Severity = finding.Note
		fault.Help += " This is only a note, as nothing says that both folders are applied to one cluster."
	}
	return fault
}
