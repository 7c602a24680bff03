// Package analyzer runs klint from Go. It is the whole public API.
package analyzer

import (
	"context"
	"io"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/load"
	"github.com/klint-dev/klint/analyzer/internal/remote"
	"github.com/klint-dev/klint/analyzer/internal/report"
	"github.com/klint-dev/klint/analyzer/internal/run"
)

// ErrNothingToCheck is wrapped by Check's error when the paths hold nothing that klint reads.
var ErrNothingToCheck = run.ErrNothingToCheck

// Options are the flags of `klint check`. Name the fields, as more may be added.
type Options struct {
	// Dir is the folder to which Paths and the report's files are relative; the working folder if empty.
	Dir string
	// Paths are files, folders, or "-" for Stdin. None means Dir itself.
	Paths []string
	Stdin io.Reader

	// Namespace is for objects that name none.
	Namespace string
	// Complete says that nothing exists beyond the input.
	Complete bool
	// KubernetesVersion is "1.N"; the newest known if empty.
	KubernetesVersion string
	// Enable and Disable hold rule ids.
	Enable, Disable []string
	// Policies, Data, CRDs, Values and VarFiles are paths, relative to the working folder of the process.
	Policies, Data, CRDs, Values, VarFiles []string
	// Schemas are catalogues of custom resources' schemas, as --schema-location takes them.
	Schemas []string
	// Config is a path like those of Policies: a file to read in place of the root's .klint.yaml.
	Config string

	// Since is a git revision: only what has broken since the branch left it is reported.
	Since string
	// Staged reports only what the change in git's index breaks. It excludes Since.
	Staged bool

	// Cache is a folder in which to keep renders and findings for later calls. Without one, nothing is read or written.
	// The sources that `klint fetch` has put there are read too.
	Cache string
}

// Check reads the input and applies the rules. Faults of the input are findings; an error means
// that the job could not be done.
func Check(ctx context.Context, options Options) (*Report, error) {
	result, err := run.Check(ctx, run.Options{
		Dir: options.Dir, Paths: options.Paths, Stdin: options.Stdin, Config: options.Config, Cache: options.Cache,
		Host:   load.Host{Fetched: remote.Open(options.Cache)},
		Change: run.Change{Since: options.Since, Staged: options.Staged},
		Settings: config.Settings{
			Namespace: options.Namespace, Complete: options.Complete, KubernetesVersion: options.KubernetesVersion,
			Enable: options.Enable, Disable: options.Disable,
			Policies: options.Policies, Data: options.Data, CRDs: options.CRDs, Values: options.Values,
			VarFiles: options.VarFiles, Schemas: options.Schemas,
		},
	})
	if err != nil {
		return nil, err
	}
	return newReport(result), nil
}

// Rule describes one built-in rule.
type Rule struct {
	ID string `json:"id"`
	// Severity is the worst that the rule gives.
	Severity string `json:"severity"`
	// Engine is "Go" or "Rego".
	Engine  string `json:"engine"`
	Summary string `json:"summary"`
	// Pack is "security" or "resilience" for a rule that is off by default, and otherwise empty.
	Pack string `json:"pack,omitempty"`
}

// Rules lists the built-in rules, sorted by id.
func Rules() []Rule {
	rules, err := run.LoadRules(context.Background(), &config.Settings{})
	if err != nil {
		panic("klint's built-in policies do not load: " + err.Error())
	}
	var listed []Rule
	for _, described := range report.ListRules(rules.All) {
		listed = append(listed, Rule(described))
	}
	return listed
}
