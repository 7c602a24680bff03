// Package validity declares the rules for what the API server refuses.
package validity

import "github.com/klint-dev/klint/analyzer/internal/rule"

// Rules lists the package's rules.
func Rules() []*rule.Rule { return nil }
