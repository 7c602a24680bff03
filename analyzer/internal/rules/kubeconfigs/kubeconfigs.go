// Package kubeconfigs holds the rules for kubeconfigs, wherever they stand.
package kubeconfigs

import (
	"fmt"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Rules lists the rules of this package. Two more are policies.
func Rules() []*rule.Rule { return []*rule.Rule{shape, reference, server, credentials} }

// subject is one kubeconfig under one rule.
type subject struct {
	*object.Kubeconfig
	pass    *rule.Pass
	entries object.KubeconfigEntries
	around  *surroundings
}

// each turns a check of a single kubeconfig into a rule's check of all those in a unit.
func each(check func(subject)) func(*rule.Pass) {
	return func(pass *rule.Pass) {
		around := &surroundings{world: pass.World}
		for _, config := range pass.Unit.Kubeconfigs {
			check(subject{config, pass, config.Entries(), around})
		}
	}
}

func (s subject) report(severity finding.Severity, at *value.Node, message, help string) {
	s.pass.ReportIn(s.Kubeconfig, rule.Fault{Severity: severity, At: at, Message: message, Help: help})
}

// known returns a setting that is given as a string, and nil if it is absent or unknown.
func known(entry object.KubeconfigEntry, key string) *value.Node {
	if setting := entry.Settings.Get(key); setting.Str() != "" {
		return setting
	}
	return nil
}

// absent reports whether a setting is surely not given. It is false for an unknown one.
func absent(entry object.KubeconfigEntry, keys ...string) bool {
	for _, key := range keys {
		if setting := object.Given(entry.Settings.Get(key)); setting != nil {
			return false
		}
	}
	return true
}

// describe names an entry for a message: cluster "prod".
func describe(entry object.KubeconfigEntry) string {
	if entry.Name.Text() == "" {
		return "the unnamed " + string(entry.Section)
	}
	return fmt.Sprintf("%s %q", entry.Section, entry.Name)
}
