// Package workloads holds the rules for pods and Services that the API server accepts one by one, and that cannot work.
package workloads

import "github.com/klint-dev/klint/analyzer/internal/rule"

// Rules lists the package's rules.
func Rules() []*rule.Rule {
	return []*rule.Rule{&duplicateEnv, &cannotStart, &autoscalerRequests, &nodePortConflict}
}
