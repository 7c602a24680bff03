// Package language reads Terraform's configuration language. It evaluates what can be known without
// running anything, and leaves the rest unknown.
package language

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// Block is a block as it was written, with any overrides merged in.
type Block = hclsyntax.Block

// Module is the configuration of one folder.
type Module struct {
	Dir    string
	Files  []string
	Faults []finding.Finding
	Unread []object.Unread
	// Templates are the Files that another tool must fill in first.
	Templates []string
	// Incomplete means that blocks may be missing: a file is broken, or another tool generates some.
	Incomplete bool
	// IsRoot is true for a module that is applied by itself, as far as its blocks tell.
	IsRoot bool

	// Resources holds the data sources too.
	Resources, Calls, Providers []*Block
	// Requirements are by the provider's local name.
	Requirements map[string]Requirement
	// Locked holds the versions of the lock file, by package.
	Locked map[string]object.Versions
	// Moved lists the addresses that moved blocks leave.
	Moved []string

	// blocks are by their address: "kubernetes_pod.a", "data.x.y", "module.m", "variable.v", "output.o".
	blocks map[string]*Block
	locals map[string]hclsyntax.Expression
	// clashes counts the blocks that another file has defined before.
	clashes int
}

// IsSamples reports whether the files are alternatives, never applied together. One clash is a slip, but several are by design.
func (m *Module) IsSamples() bool { return m.clashes > 1 }

var extensions = []string{".tf", ".tofu", ".tf.json", ".tofu.json"}

// IsSource reports whether Terraform or OpenTofu would read the file as configuration.
func IsSource(name string) bool {
	base := path.Base(name)
	return !strings.HasPrefix(base, ".") && !strings.HasPrefix(base, "#") &&
		slices.ContainsFunc(extensions, func(extension string) bool { return strings.HasSuffix(base, extension) })
}

func isOverride(name string) bool {
	stem := strings.TrimSuffix(name, ".json")
	stem = strings.TrimSuffix(stem, path.Ext(stem))
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// ReadModule returns nil for a folder without configuration.
func ReadModule(files tree.Tree, dir string) *Module {
	entries, _ := files.ReadDir(dir)
	present, lacksSource := map[string]bool{}, false
	for _, entry := range entries {
		present[entry.Name()] = !entry.IsDir()
		// The walk tells the user of a link out of the repository.
		if entry.Type()&fs.ModeSymlink != 0 && files.Escapes(path.Join(dir, entry.Name())) {
			present[entry.Name()] = false
			lacksSource = lacksSource || IsSource(entry.Name())
		}
	}
	m := &Module{
		Dir: dir, Incomplete: lacksSource || present["terragrunt.hcl"],
		Requirements: map[string]Requirement{}, blocks: map[string]*Block{}, locals: map[string]hclsyntax.Expression{},
	}
	for _, overriding := range []bool{false, true} {
		for _, entry := range entries {
			if name := entry.Name(); present[name] && IsSource(name) && isOverride(name) == overriding && !present[hiddenBy(name)] {
				for _, block := range m.parseFile(files, path.Join(dir, name)) {
					m.add(block, overriding)
				}
			}
		}
	}
	if len(m.Files) == 0 {
		return nil
	}
	if present[lockFile] {
		m.Locked = readLock(files, path.Join(dir, lockFile))
	}
	return m
}

// hiddenBy names the file that OpenTofu reads in place of this one.
func hiddenBy(name string) string {
	for _, extension := range []string{".tf", ".tf.json"} {
		if stem, found := strings.CutSuffix(name, extension); found {
			return stem + strings.Replace(extension, ".tf", ".tofu", 1)
		}
	}
	return ""
}

func (m *Module) add(block *Block, overriding bool) {
	if labels, known := labelCounts[block.Type]; !known || labels != len(block.Labels) {
		return
	}
	switch block.Type {
	case "terraform":
		m.readSettings(block)
	case "locals":
		for name, attribute := range block.Body.Attributes {
			m.locals[name] = attribute.Expr
		}
	case "moved":
		m.Moved = append(m.Moved, ReferenceText(Argument(block, "from")))
	case "provider":
		m.IsRoot = true
		earlier := slices.IndexFunc(m.Providers, func(other *Block) bool { return ProviderName(other) == ProviderName(block) })
		if earlier >= 0 {
			m.addAgain(m.Providers[earlier], block, overriding)
		}
		if earlier < 0 || !overriding {
			m.Providers = append(m.Providers, block)
		}
	default:
		m.addNamed(block, overriding)
	}
}

func (m *Module) addNamed(block *Block, overriding bool) {
	if earlier := m.blocks[Address(block)]; earlier != nil {
		m.addAgain(earlier, block, overriding)
		return
	}
	m.blocks[Address(block)] = block
	switch block.Type {
	case "resource", "data":
		m.Resources = append(m.Resources, block)
	case "module":
		m.Calls = append(m.Calls, block)
	}
}

func (m *Module) addAgain(earlier, block *Block, overriding bool) {
	if overriding {
		merge(earlier, block)
	} else if earlier.TypeRange.Filename != block.TypeRange.Filename {
		m.clashes++
	}
}

// merge applies an override: its arguments replace those of the same name, and its blocks all of the same type.
func merge(base, override *Block) {
	maps.Copy(base.Body.Attributes, override.Body.Attributes)
	base.Body.Blocks = append(slices.DeleteFunc(base.Body.Blocks, func(nested *Block) bool {
		return slices.ContainsFunc(override.Body.Blocks, func(other *Block) bool { return nestedType(other) == nestedType(nested) })
	}), override.Body.Blocks...)
}

func nestedType(block *Block) string {
	if block.Type == "dynamic" && len(block.Labels) == 1 {
		return block.Labels[0]
	}
	return block.Type
}

// Address is how the module's own expressions name a block.
func Address(block *Block) string {
	if block.Type == "resource" {
		return strings.Join(block.Labels, ".")
	}
	return block.Type + "." + strings.Join(block.Labels, ".")
}

// Block finds a block by its address.
func (m *Module) Block(address string) *Block { return m.blocks[address] }

// ProviderName is "kubernetes" or "kubernetes.east".
func ProviderName(block *Block) string {
	if alias := constant(Argument(block, "alias")); alias != "" {
		return block.Labels[0] + "." + alias
	}
	return block.Labels[0]
}

// Argument returns nil for one that the block lacks.
func Argument(block *Block, name string) hclsyntax.Expression {
	if block == nil || block.Body.Attributes[name] == nil {
		return nil
	}
	return block.Body.Attributes[name].Expr
}

// Nested returns the first block of a type within another, or nil.
func Nested(block *Block, blockType string) *Block {
	for _, nested := range block.Body.Blocks {
		if nested.Type == blockType {
			return nested
		}
	}
	return nil
}

// SourceDir is the folder of a called module, or empty if that is not local.
func (m *Module) SourceDir(call *Block) string {
	if from := constant(Argument(call, "source")); strings.HasPrefix(from, "./") || strings.HasPrefix(from, "../") {
		return path.Join(m.Dir, from)
	}
	return ""
}

// constant is the text of an expression that needs no context, and otherwise empty.
func constant(expression hclsyntax.Expression) string {
	switch expression := expression.(type) {
	case *hclsyntax.FunctionCallExpr:
		if expression.Name == concreteName {
			return constant(expression.Args[0])
		}
	case *hclsyntax.TemplateExpr, *hclsyntax.LiteralValueExpr, *hclsyntax.ObjectConsKeyExpr:
		if result, _ := expression.Value(nil); result.IsKnown() && !result.IsNull() && result.Type() == cty.String {
			return result.AsString()
		}
	}
	return ""
}

// inOrder lists a body's arguments as they were written.
func inOrder(body *hclsyntax.Body) []*hclsyntax.Attribute {
	return slices.SortedFunc(
		maps.Values(body.Attributes),
		func(a, b *hclsyntax.Attribute) int { return compareRanges(a.NameRange, b.NameRange) },
	)
}

func compareRanges(a, b hcl.Range) int {
	return cmp.Or(cmp.Compare(a.Filename, b.Filename), cmp.Compare(a.Start.Line, b.Start.Line), cmp.Compare(a.Start.Column, b.Start.Column))
}
