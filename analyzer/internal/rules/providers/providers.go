// Package providers holds the rules for providers and state.
package providers

import "github.com/klint-dev/klint/analyzer/internal/rule"

// Rules lists the package's rules.
func Rules() []*rule.Rule { return nil }
