// Package alb holds the rules for AWS load balancers that are written in Go.
package alb

import "github.com/klint-dev/klint/analyzer/internal/rule"

// Rules lists the package's rules.
func Rules() []*rule.Rule { return []*rule.Rule{&groupConflict, &staleLoadBalancer} }
