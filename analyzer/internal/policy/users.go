package policy

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/finding"
)

// defaultNamespace is the package that conftest runs unless it is told otherwise.
const defaultNamespace = "main"

// namespace is one of the user's packages that has decisions.
type namespace struct {
	name     string
	policies []*policy
	file     string
	// forKlint is true if its METADATA names an id, a subject or kinds.
	forKlint bool
}

// users compiles the user's policies at once, so that a broken one is told whatever the input holds.
func users(settings *config.Settings, sources map[string]string) (policies []*policy, idle []finding.Skip, err error) {
	if len(settings.Policies) == 0 {
		return nil, nil, nil
	}
	modules, err := parseModules(sources)
	if err != nil {
		return nil, nil, err
	}
	maps.DeleteFunc(modules, func(name string, _ *ast.Module) bool { return isTest(name) })
	compiler, err := compile(modules)
	if err != nil {
		return nil, nil, err
	}
	namespaces, err := namespacesOf(compiler, modules)
	if err != nil {
		return nil, nil, err
	}
	if len(namespaces) == 0 {
		return nil, nil, fmt.Errorf("no policy in %s has a deny, violation or warn rule", strings.Join(settings.Policies, ", "))
	}
	chosen, err := choose(namespaces, settings.PolicyNamespaces)
	for _, n := range namespaces {
		if chosen[n.name] {
			policies = append(policies, n.policies...)
		} else {
			idle = append(idle, finding.Skip{File: n.file, Reason: "package " + n.name + " runs only with --policy-namespace"})
		}
	}
	return policies, idle, err
}

// choose picks the packages to run. Where there is a main, conftest's users expect the others to rest.
func choose(namespaces []namespace, globs []string) (map[string]bool, error) {
	var names []string
	for _, n := range namespaces {
		names = append(names, n.name)
	}
	chosen := map[string]bool{}
	for _, n := range namespaces {
		chosen[n.name] = len(globs) == 0 && (n.name == defaultNamespace || n.forKlint || !slices.Contains(names, defaultNamespace))
	}
	for _, glob := range globs {
		found := false
		for _, name := range names {
			if matches, _ := path.Match(glob, name); matches || glob == name {
				chosen[name], found = true, true
			}
		}
		if !found {
			return nil, fmt.Errorf("no package %q has a deny, violation or warn rule; these do: %s", glob, strings.Join(names, ", "))
		}
	}
	return chosen, nil
}

func namespacesOf(compiler *ast.Compiler, modules map[string]*ast.Module) ([]namespace, error) {
	byPackage := map[string][]*ast.Module{}
	for _, file := range slices.Sorted(maps.Keys(modules)) {
		name := strings.TrimPrefix(modules[file].Package.Path.String(), "data.")
		byPackage[name] = append(byPackage[name], modules[file])
	}
	var namespaces []namespace
	for _, name := range slices.Sorted(maps.Keys(byPackage)) {
		n := namespace{name: name}
		if err := n.read(compiler, byPackage[name]); err != nil {
			return nil, err
		}
		if len(n.policies) > 0 {
			namespaces = append(namespaces, n)
		}
	}
	return namespaces, nil
}

// read makes one policy of each decision that has an id of its own, and one of the rest.
func (n *namespace) read(compiler *ast.Compiler, modules []*ast.Module) error {
	pkg := modules[0].Package
	var definitions []*ast.Rule
	for _, module := range modules {
		definitions = append(definitions, module.Rules...)
	}
	decisions := decisionsIn(definitions)
	if len(decisions) == 0 {
		return nil
	}
	n.file = decisions[0].at.File
	shared, err := metadata{}.overlaid(compiler.GetAnnotationSet().GetPackageScope(pkg))
	if err != nil {
		return err
	}
	add := func(described metadata, decisions []decision) error {
		n.forKlint = n.forKlint || described.isKlints()
		p := described.policy()
		p.ID, p.Summary = cmp.Or(p.ID, "policy/"+n.name), cmp.Or(p.Summary, "The rules of Rego package "+n.name)
		for _, d := range decisions {
			p.Severity = max(p.Severity, d.severity)
		}
		p.seesRemoved = readsAction(compiler, pkg.Path, decisions)
		compiled, err := newProgram(compiler, pkg.Path, decisions)
		p.program = func() (*program, error) { return compiled, nil }
		n.policies = append(n.policies, p)
		return err
	}
	var rest []decision
	for _, d := range decisions {
		block := blockOf(d, definitions)
		own, err := shared.overlaid(block)
		switch {
		case err != nil:
		case block != nil && (len(decisions) == 1 || own.Custom.ID != shared.Custom.ID ||
			own.Custom.Subject != shared.Custom.Subject || !slices.Equal(own.Custom.Kinds, shared.Custom.Kinds)):
			err = add(own, []decision{d})
		default:
			rest = append(rest, d)
		}
		if err != nil {
			return err
		}
	}
	if len(rest) == 0 {
		return nil
	}
	return add(shared, rest)
}

// blockOf returns the METADATA that holds for a whole decision. Rego merges the results of several
// definitions, so the block of one among them cannot be told from the others'.
func blockOf(d decision, definitions []*ast.Rule) *ast.Annotations {
	own := slices.DeleteFunc(slices.Clone(definitions), func(definition *ast.Rule) bool { return nameOf(definition) != d.name })
	for _, definition := range own {
		for _, block := range definition.Annotations {
			if len(own) == 1 || block.Scope == "document" {
				return block
			}
		}
	}
	return nil
}
