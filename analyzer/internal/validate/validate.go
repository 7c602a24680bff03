// Package validate gives the API server's verdict on an object. It is the only importer of k8s.io/kubernetes.
package validate

import (
	"context"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

// Validator judges objects for one Kubernetes version.
type Validator struct{}

// New takes CRDs from the settings and from the units.
func New(*config.Settings, []*object.Unit) (*Validator, error) { return &Validator{}, nil }

// Check judges the objects of one unit.
func (v *Validator) Check(context.Context, *object.Unit) []finding.Finding { return nil }
