package language

import (
	"fmt"
	"maps"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// Past these limits blocks and modules are unknown, as if they depended on a variable.
const (
	maxInstances = 1000
	maxScopes    = 2000
)

// evaluation is what the scopes of one root share.
type evaluation struct {
	files     tree.Tree
	rootDir   string
	modules   func(dir string) *Module
	functions map[string]function.Function
	variables Variables
	// guessed means that the default of a root's variable was used.
	guessed bool
	// budget is what is left to spend on values. See afford.
	budget int
	scopes int
	// depth counts the references that are being followed.
	depth int
}

// Scope is one instance of a module: the root, or one result of a call.
type Scope struct {
	*Module
	// Parent and Call are nil for the root.
	Parent *Scope
	Call   *Block
	// Path goes before an address: `module.web["eu"].`. BlockPath is the same without keys.
	Path, BlockPath string
	// Existence is the least certain of those of the calls that lead here.
	Existence Existence

	run      *evaluation
	instance Instance
	values   map[evaluated]cty.Value
	children map[*Block][]*Scope
}

// Existence says whether count or for_each makes an instance.
type Existence uint8

// A block that makes no instance is still read once, since Terraform checks its providers all the same.
const (
	Certain Existence = iota
	Possible
	None
)

// Instance is one repetition of a block.
type Instance struct {
	// Key follows the address: `[0]`, `["eu"]`.
	Key       string
	Existence Existence
	// names holds count, each and the iterators of dynamic blocks.
	names map[string]cty.Value
	key   string
}

// NewRoot starts an evaluation. modules returns nil for a folder that has none.
func NewRoot(files tree.Tree, root *Module, modules func(dir string) *Module, variables Variables) *Scope {
	run := &evaluation{files: files, rootDir: root.Dir, modules: modules, variables: variables, budget: totalBudget}
	run.functions = run.makeFunctions()
	return &Scope{Module: root, run: run, values: map[evaluated]cty.Value{}, children: map[*Block][]*Scope{}}
}

// Instances expands a block's count or for_each. It returns at least one.
func (s *Scope) Instances(block *Block) []Instance {
	instances := s.expand(block)
	if instances[0].Existence == None && s.HasGuessed() {
		// A block that a default turns off is there for those who turn it on.
		return WithoutGuesses(s, func() []Instance { return s.expand(block) })
	}
	return instances
}

func (s *Scope) expand(block *Block) []Instance {
	var instances []Instance
	var known bool
	if count := Argument(block, "count"); count != nil {
		instances, known = countInstances(s.evaluate(count, Instance{}))
	} else if each := Argument(block, "for_each"); each != nil {
		instances, known = eachInstances(s.evaluate(each, Instance{}), "each", Instance{})
	} else {
		return []Instance{{Existence: max(s.enabled(block), s.Existence)}}
	}
	switch {
	case !known || !s.run.spend(len(instances)*instanceCost):
		return []Instance{{Existence: max(Possible, s.Existence)}}
	case len(instances) == 0:
		return []Instance{{Existence: None}}
	}
	for i := range instances {
		instances[i].Existence = s.Existence
	}
	return instances
}

// enabled reads OpenTofu's lifecycle.enabled.
func (s *Scope) enabled(block *Block) Existence {
	argument := Argument(Nested(block, "lifecycle"), "enabled")
	if argument == nil {
		return Certain
	}
	switch textOf(s.evaluate(argument, Instance{})) {
	case "true":
		return Certain
	case "false":
		return None
	}
	return Possible
}

func countInstances(count cty.Value) (instances []Instance, known bool) {
	total, err := strconv.Atoi(textOf(count))
	if err != nil || total > maxInstances {
		return nil, false
	}
	for i := range total {
		index := cty.ObjectVal(map[string]cty.Value{"index": cty.NumberIntVal(int64(i))})
		instances = append(instances, Instance{Key: fmt.Sprintf("[%d]", i), names: map[string]cty.Value{"count": index}})
	}
	return instances, true
}

func eachInstances(collection cty.Value, iterator string, outer Instance) (instances []Instance, known bool) {
	if !collection.IsKnown() || collection.IsNull() || !collection.CanIterateElements() || collection.LengthInt() > maxInstances ||
		collection.Type().IsSetType() && !collection.IsWhollyKnown() {
		return nil, false
	}
	for key, element := range collection.Elements() {
		names := map[string]cty.Value{}
		maps.Copy(names, outer.names)
		names[iterator] = cty.ObjectVal(map[string]cty.Value{"key": key, "value": element})
		instances = append(instances, Instance{Key: fmt.Sprintf("[%q]", textOf(key)), key: textOf(key), names: names})
	}
	return instances, true
}

// Children returns the instances of a called module, and none if that cannot be read.
func (s *Scope) Children(call *Block) []*Scope {
	if children, done := s.children[call]; done {
		return children
	}
	s.children[call] = nil
	dir := s.SourceDir(call)
	for outer := s; outer != nil; outer = outer.Parent {
		if outer.Dir == dir {
			return nil
		}
	}
	if dir == "" || s.run.modules(dir) == nil {
		return nil
	}
	instances := s.Instances(call)
	if s.run.scopes += len(instances); s.run.scopes > maxScopes {
		return nil
	}
	var children []*Scope
	for _, instance := range instances {
		children = append(children, &Scope{
			Module: s.run.modules(dir), Parent: s, Call: call, Existence: instance.Existence,
			Path: s.Path + Address(call) + instance.Key + ".", BlockPath: s.BlockPath + Address(call) + ".",
			run: s.run, instance: instance, values: map[evaluated]cty.Value{}, children: map[*Block][]*Scope{},
		})
	}
	s.children[call] = children
	return children
}

// ProviderChoice reads kubernetes.east, or OpenTofu's kubernetes.by_region[each.key]. The key is "?" if it is unknown.
func (s *Scope) ProviderChoice(expression hclsyntax.Expression, instance Instance) (name, key string) {
	expression = unwrap(expression)
	if indexed, isIndexed := expression.(*hclsyntax.IndexExpr); isIndexed {
		if key = textOf(concrete(s.evaluate(indexed.Key, instance))); key == "" {
			key = "?"
		}
		return ReferenceText(indexed.Collection), key
	}
	if text := constant(expression); text != "" {
		return text, ""
	}
	text := ReferenceText(expression)
	name = WithoutKeys(text)
	if len(text) > len(name)+len(`[]`) {
		key = text[len(name)+1 : len(text)-1]
		if unquoted, err := strconv.Unquote(key); err == nil {
			key = unquoted
		}
	}
	return name, key
}

// CallInstance is the instance of its call that made the scope.
func (s *Scope) CallInstance() Instance { return s.instance }
