// Package policy evaluates Rego: the built-in rules, and the user's. Go prepares a subject, Rego decides.
package policy

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

// input is one thing for policies to judge.
type input interface {
	// kind is what a policy's custom.kinds selects by.
	kind() string
	// origin tells the file for data.klint.source, and the object, if any, for data.klint.references.
	origin() (file string, owner *object.Object)
	term() *ast.Term
	// locate makes a finding of a result, unless that is to be dropped.
	locate(result) (finding.Finding, bool)
}

// subject is a sort of input, by the name that custom.subject gives.
type subject struct {
	name   string
	inputs func(rule.Pass) []input
	// public subjects are open to users' policies, and so a promise.
	public bool
}

var subjects = []subject{
	{objectSubject, objectInputs, true},
	{"workload", workloadInputs, true},
	{"container", containerInputs, true},
	{"budget", budgetInputs, true},
	{"binding", bindingInputs, true},
	{"backend", backendInputs, true},
	{"kubeconfig", kubeconfigInputs, true},
	{"resource", resourceInputs, true},
	{"unrouted-service", unroutedInputs, false},
	{"custom-resource", customInputs, false},
	{"load-balancer-member", balancerInputs, false},
}

// Engine holds the policies of a run.
type Engine struct {
	policies []*policy
	// Idle lists the user's files whose package was not asked for. Their paths are those on the disk.
	Idle []finding.Skip
	// sources holds the text of the user's policies, by file.
	sources  map[string]string
	data     ast.Object
	settings *config.Settings
	// failure ends all evaluation, or a policy that never ends would be waited for once for each input.
	failure atomic.Pointer[error]
}

// Load reads the built-in policies and those that the settings name.
func Load(ctx context.Context, settings *config.Settings) (*Engine, error) {
	return Reload(ctx, settings, nil)
}

// Reload is Load that takes over the compiled policies of another engine, if there is one and they are the same.
func Reload(_ context.Context, settings *config.Settings, other *Engine) (*Engine, error) {
	data, err := readData(settings.Files, settings.Data)
	if err != nil {
		return nil, err
	}
	sources, err := readSources(settings.Files, settings.Policies)
	if err != nil {
		return nil, err
	}
	e := &Engine{settings: settings, data: data, sources: sources}
	if other != nil && maps.Equal(sources, other.sources) &&
		slices.Equal(settings.PolicyNamespaces, other.settings.PolicyNamespaces) {
		e.policies, e.Idle = other.policies, other.Idle
		return e, nil
	}
	policies, err := builtIn()
	if err != nil {
		return nil, err
	}
	own, idle, err := users(settings, sources)
	e.Idle = idle
	for _, p := range policies {
		// A policy of the user's that has the id of a pack's rule takes its place.
		if p.Pack == "" || !slices.ContainsFunc(own, func(other *policy) bool { return other.ID == p.ID }) {
			e.policies = append(e.policies, p)
		}
	}
	e.policies = append(e.policies, own...)
	return e, err
}

// IsRepeatable reports whether the policies give the same result for the same input, which those that read the clock do not.
func (e *Engine) IsRepeatable() bool {
	for _, text := range e.sources {
		if slices.ContainsFunc(ast.Builtins, func(b *ast.Builtin) bool { return b.Nondeterministic && strings.Contains(text, b.Name) }) {
			return false
		}
	}
	return true
}

// Rules lists the policies as rules.
func (e *Engine) Rules() []*rule.Rule {
	rules := make([]*rule.Rule, len(e.policies))
	for i, p := range e.policies {
		rules[i] = &p.Rule
	}
	return rules
}

// Check evaluates the enabled policies on one unit.
func (e *Engine) Check(ctx context.Context, pass rule.Pass, enabled func(id string) bool) ([]finding.Finding, error) {
	found, err := parallel.Map(ctx, subjects, func(s subject) []finding.Finding {
		policies := slices.DeleteFunc(
			slices.Clone(e.policies),
			func(p *policy) bool { return p.subject != s.name || e.combines(p) || !enabled(p.ID) },
		)
		if len(policies) == 0 {
			return nil
		}
		return e.judge(ctx, pass, policies, slices.DeleteFunc(s.inputs(pass), func(in input) bool {
			return !slices.ContainsFunc(policies, func(p *policy) bool { return p.concerns(in) })
		}))
	})
	return slices.Concat(found...), cmp.Or(e.err(), err)
}

func (e *Engine) err() error {
	if failure := e.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// judge leaves its error in the engine, or in the context.
func (e *Engine) judge(ctx context.Context, pass rule.Pass, policies []*policy, inputs []input) []finding.Finding {
	found, _ := parallel.Map(ctx, inputs, func(in input) (findings []finding.Finding) {
		if e.err() != nil {
			return nil
		}
		term, data := in.term(), &store{engine: e, pass: &pass, input: in}
		for _, p := range policies {
			if !p.concerns(in) {
				continue
			}
			results, err := p.evaluate(ctx, term, data)
			if err != nil {
				e.failure.CompareAndSwap(nil, &err)
				return nil
			}
			for _, r := range results {
				if located, keep := in.locate(r); keep {
					findings = append(findings, located)
				}
			}
		}
		return findings
	})
	return slices.Concat(found...)
}
