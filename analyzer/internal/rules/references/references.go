// Package references holds the rules for references other than backends, and for objects that clash.
package references

import "github.com/klint-dev/klint/analyzer/internal/rule"

// Rules lists the package's rules.
func Rules() []*rule.Rule {
	return []*rule.Rule{
		&duplicateObject,
		&missingReference,
		&missingKey,
		&orphanedSelector,
		&namedPort,
		&conflictingAutoscaler,
		&crossClusterReference,
		&misplacedAnnotation,
	}
}
