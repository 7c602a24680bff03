package terraform

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/terraform/language"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// Folders is what Combine works on.
type Folders struct {
	Tree tree.Tree
	// Module reads a folder. It returns nil for one without configuration, or outside the repository.
	Module func(dir string) *language.Module
	// Dirs hold configuration, and Views are the states and plans that were read from files.
	Dirs  []string
	Views []*object.Unit
	// Files are all that the walk found, and Named the variable files that the user gave, in order.
	Files []string
	Named []*language.VariableFile
	// Wanted reports whether the user asked for a file. A view that was not asked for never hides one that was.
	Wanted func(file string) bool
}

// Combine reads the configuration, and returns its units. It changes the views, so that a plan takes the
// place of the state beside it. The configuration keeps its objects, since it may be newer than either.
func Combine(ctx context.Context, folders Folders) ([]*object.Unit, error) {
	views := map[string][]*object.Unit{}
	for _, view := range folders.Views {
		dir, _, _ := strings.Cut("/"+view.Dir+"/", "/terraform.tfstate.d/")
		dir = path.Clean(strings.Trim(dir, "/"))
		views[dir] = append(views[dir], view)
	}
	for _, beside := range views {
		folders.preferPlans(beside)
	}
	modules, err := readModules(ctx, folders.Module, folders.Dirs)
	if err != nil {
		return nil, err
	}
	variableFiles := newVariableFiles(folders)
	return parallel.Map(ctx, rootsOf(modules, folders.Dirs, views), func(root *language.Module) *object.Unit {
		hasState := len(views[root.Dir]) > 0
		variables, unloaded := variableFiles.of(root, hasState)
		read := func(variables language.Variables) *configuration {
			scope := language.NewRoot(folders.Tree, root, func(dir string) *language.Module { return modules[dir] }, variables)
			c := readConfiguration(scope, hasState)
			addVariableFiles(c.unit, variables.Loaded, unloaded)
			return c
		}
		c := read(variables)
		if c.root.HasGuessed() {
			variables.GuessDefaults = false
			c.unit.Guesses = object.Guesses{
				Used: object.GuessedVariables, Faults: len(c.unit.Faults),
				Rebuild: func(context.Context, object.Guess) *object.Unit { return read(variables).unit },
			}
		}
		for _, view := range views[root.Dir] {
			c.join(view, folders.hides(view, c.unit), folders.hides(c.unit, view))
		}
		return c.unit
	})
}

// readModules reads the folders, and all that they call.
func readModules(ctx context.Context, module func(dir string) *language.Module, dirs []string) (map[string]*language.Module, error) {
	modules := map[string]*language.Module{}
	for len(dirs) > 0 {
		read, err := parallel.Map(ctx, dirs, module)
		if err != nil {
			return nil, err
		}
		for i, dir := range dirs {
			modules[dir] = read[i]
		}
		dirs = nil
		for _, module := range read {
			for _, dir := range calledBy(module) {
				if _, seen := modules[dir]; !seen {
					modules[dir], dirs = nil, append(dirs, dir)
				}
			}
		}
	}
	return modules, nil
}

func calledBy(module *language.Module) []string {
	var dirs []string
	if module != nil {
		for _, call := range module.Calls {
			if dir := module.SourceDir(call); dir != "" {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// rootsOf lists the modules that no other calls or that have a state, and one of each cycle of calls.
func rootsOf(modules map[string]*language.Module, dirs []string, views map[string][]*object.Unit) []*language.Module {
	called, reached := map[string]bool{}, map[string]bool{}
	for _, module := range modules {
		for _, dir := range calledBy(module) {
			called[dir] = true
		}
	}
	var reach func(dir string)
	reach = func(dir string) {
		if !reached[dir] {
			reached[dir] = true
			for _, inner := range calledBy(modules[dir]) {
				reach(inner)
			}
		}
	}
	var roots []*language.Module
	for _, leftovers := range []bool{false, true} {
		for _, dir := range dirs {
			if modules[dir] != nil && (leftovers && !reached[dir] || !leftovers && (!called[dir] || len(views[dir]) > 0)) {
				roots = append(roots, modules[dir])
				reach(dir)
			}
		}
	}
	return roots
}

func (f Folders) hides(better, worse *object.Unit) bool {
	return slices.ContainsFunc(better.Files, f.Wanted) || !slices.ContainsFunc(worse.Files, f.Wanted)
}

// preferPlans leaves a state that a plan beside it covers with only the faults of the file itself. So too for a state that is there in both
// its forms.
func (f Folders) preferPlans(views []*object.Unit) {
	rank := func(view *object.Unit) int {
		switch {
		case view.Format == object.TerraformPlan:
			return 2
		case len(view.Stack.Uses) > 0:
			return 1
		}
		return 0
	}
	for _, worse := range views {
		for _, better := range views {
			if rank(better) > rank(worse) && better.Dir == worse.Dir && f.hides(better, worse) && overlap(better, worse) {
				dropObjects(worse, blocksOf(better))
				worse.Stack.Leftovers = nil
			}
		}
	}
}

func blocksOf(unit *object.Unit) map[string]bool {
	blocks := map[string]bool{}
	for _, resource := range unit.Resources {
		blocks[language.WithoutKeys(resource.Address)] = true
	}
	for _, o := range unit.Deleted {
		blocks[language.WithoutKeys(o.Resource.Address)] = true
	}
	return blocks
}

func overlap(a, b *object.Unit) bool {
	blocks := blocksOf(a)
	return slices.ContainsFunc(b.Resources, func(resource *object.Resource) bool { return blocks[language.WithoutKeys(resource.Address)] })
}

// dropObjects is for a unit that another view replaces, which has these blocks.
func dropObjects(unit *object.Unit, blocks map[string]bool) {
	unit.Objects, unit.PossibleCreators = nil, nil
	for _, resource := range unit.Resources {
		resource.Object, resource.Wait = nil, nil
	}
	shadow(unit, blocks)
	unit.Faults = slices.DeleteFunc(unit.Faults, func(fault finding.Finding) bool { return fault.Object != "" })
}

// shadow marks the resources that another view lists too.
func shadow(unit *object.Unit, blocks map[string]bool) {
	for _, resource := range unit.Resources {
		resource.Shadowed = resource.Shadowed || blocks[language.WithoutKeys(resource.Address)]
	}
}

// join lets a state or plan and the configuration beside it tell each other what only one of them knows.
func (c *configuration) join(view *object.Unit, hidesConfiguration, judgesProviders bool) {
	shared := overlap(view, c.unit)
	if !shared && path.Base(view.Name) != "terraform.tfstate" {
		return
	}
	blocks := blocksOf(view)
	if shared {
		c.unit.Stack.Views = append(c.unit.Stack.Views, view)
		// The configuration has the line to edit.
		view.Faults = slices.DeleteFunc(view.Faults, func(fault finding.Finding) bool {
			return fault.Rule == finding.IgnoredDocument && slices.ContainsFunc(c.unit.Faults, func(own finding.Finding) bool {
				return own.Rule == fault.Rule && own.Object == fault.Object
			})
		})
	}
	if shared && hidesConfiguration {
		c.unit.Stack.Shadowed = true
		shadow(c.unit, blocks)
	}
	for _, provider := range c.unit.Stack.Providers {
		for key, from := range provider.Sources {
			from.Exists = from.Exists || blocks[language.WithoutKeys(from.Address)]
			provider.Sources[key] = from
		}
	}
	for _, resource := range view.Resources {
		if block, _ := c.find(language.WithoutKeys(resource.Address)); block != nil {
			resource.Program = &source.Related{Message: "the resource", At: language.Header(block).Span()}
		}
		// A state holds no settings, and a plan hides the functions in them.
		if stored := resource.Through; stored != nil && stored.Cluster != nil && c.providers[stored.Name] != nil &&
			c.providers[stored.Name].Cluster != nil {
			*stored.Cluster = *c.providers[stored.Name].Cluster
		}
	}
	if view.Format == object.TerraformState {
		c.findOrphans(view)
	} else if judgesProviders {
		view.Stack.Providers, view.Stack.Uses = nil, nil
	}
}

// find follows an address without keys through the local modules. It is undecided for one within a module that cannot be read whole.
func (c *configuration) find(address string) (block *language.Block, undecided bool) {
	scope := c.root
	for {
		if scope.Incomplete ||
			slices.ContainsFunc(scope.Moved, func(from string) bool { return strings.HasPrefix(address+".", language.WithoutKeys(from)+".") }) {
			undecided = true
		}
		parts := strings.SplitN(address, ".", 3)
		if len(parts) < 3 || parts[0] != "module" {
			return scope.Block(address), undecided
		}
		call := scope.Block("module." + parts[1])
		if call == nil {
			return nil, undecided
		}
		if len(scope.Children(call)) == 0 {
			return nil, true
		}
		scope, address = scope.Children(call)[0], parts[2]
	}
}

// findOrphans finds the resources that left the configuration together with the provider that must destroy them.
func (c *configuration) findOrphans(state *object.Unit) {
	for i := range state.Stack.Uses {
		use := &state.Stack.Uses[i]
		if use.Provider == nil || use.User.Data {
			continue
		}
		if block, undecided := c.find(language.WithoutKeys(use.User.Address)); block != nil || undecided {
			continue
		}
		address := parseProviderAddress(use.Provider.Resource.Address)
		address.key = ""
		gone := address.alias != "" && c.providers[address.String()] == nil
		if address.module != "" {
			call, undecided := c.find(strings.TrimSuffix(address.module, "."))
			gone = call == nil && !undecided
		}
		if gone {
			use.Name, use.Provider, use.Lack = address.String(), nil, object.Removed
		}
	}
}
