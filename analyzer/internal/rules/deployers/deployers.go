// Package deployers holds the rules for what keeps Flux or Argo CD from applying anything.
package deployers

import "github.com/klint-dev/klint/analyzer/internal/rule"

// Rules lists the package's rules.
func Rules() []*rule.Rule { return []*rule.Rule{&dependencyCycle, &projectDenied} }
