// Package kubeconfigs holds the rules for kubeconfigs.
package kubeconfigs

import "github.com/klint-dev/klint/analyzer/internal/rule"

// Rules lists the package's rules.
func Rules() []*rule.Rule { return nil }
