// Package backends holds the rules for Services and what routes to them.
package backends

import "github.com/klint-dev/klint/analyzer/internal/rule"

// Rules lists the package's rules.
func Rules() []*rule.Rule {
	return []*rule.Rule{
		&orphanedBackend, &backendPort, &orphanedService, &targetPort, &orphanedMonitor, &monitorPort,
		&monitorNotSelected, &ingressConflict, &routeNotAttached, &missingGrant,
	}
}
