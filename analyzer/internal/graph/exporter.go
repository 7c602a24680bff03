package graph

import (
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
)

// frontsAnExporter reports whether a Service is there only for scraping an exporter that is none of
// the unit's workloads. Such a Service is commonly written for pods that a chart or a cloud installs.
func (s *Scope) frontsAnExporter(ref *Reference) bool {
	service := ref.From
	if service.GroupKind != kinds.Service || !strings.Contains(service.Name, "exporter") {
		return false
	}
	for port := range service.Get("spec", "ports").Items() {
		if !strings.Contains(port.Get("name").Str(), "metrics") {
			return false
		}
	}
	workloads := s.own().pods().all
	for _, workload := range workloads {
		if strings.Contains(workload.Name, "exporter") || strings.Contains(service.Name, workload.Name) {
			return false
		}
	}
	return len(workloads) > 0
}
