package language

import (
	"cmp"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

const lockFile = ".terraform.lock.hcl"

// Requirement is an entry of required_providers.
type Requirement struct {
	Package  string
	Versions object.Versions
	// Aliases are those that a caller must pass: "kubernetes.replica".
	Aliases []string
}

// PackageOf is the provider behind a local name, which may have an alias.
func (m *Module) PackageOf(name string) string {
	local, _, _ := strings.Cut(name, ".")
	return cmp.Or(m.Requirements[local].Package, local)
}

func (m *Module) readSettings(settings *Block) {
	m.IsRoot = m.IsRoot || Nested(settings, "backend") != nil || Nested(settings, "cloud") != nil
	required := Nested(settings, "required_providers")
	if required == nil {
		return
	}
	for name, attribute := range required.Body.Attributes {
		requirement := Requirement{Package: name, Versions: ParseConstraint(constant(attribute.Expr))}
		for _, item := range Items(attribute.Expr) {
			switch constant(item.KeyExpr) {
			case "source":
				requirement.Package = strings.ToLower(path.Base(constant(item.ValueExpr)))
			case "version":
				requirement.Versions = ParseConstraint(constant(item.ValueExpr))
			case "configuration_aliases":
				if list, isList := item.ValueExpr.(*hclsyntax.TupleConsExpr); isList {
					for _, alias := range list.Exprs {
						requirement.Aliases = append(requirement.Aliases, ReferenceText(alias))
					}
				}
			}
		}
		m.Requirements[name] = requirement
	}
}

// Items lists the entries of an object that is written out.
func Items(expression hclsyntax.Expression) []hclsyntax.ObjectConsItem {
	if mapping, isMapping := expression.(*hclsyntax.ObjectConsExpr); isMapping {
		return mapping.Items
	}
	return nil
}

func readLock(files tree.Tree, name string) map[string]object.Versions {
	text, _ := readText(files, name)
	body, _ := parseNative(name, text)
	locked := map[string]object.Versions{}
	for _, block := range body.Blocks {
		if block.Type == "provider" && len(block.Labels) == 1 {
			locked[path.Base(block.Labels[0])] = object.Exactly(constant(Argument(block, "version")))
		}
	}
	return locked
}

// ParseConstraint reads a version constraint such as ">= 2.0, < 2.17" or "~> 3.0". What it cannot read allows all.
func ParseConstraint(constraint string) object.Versions {
	var allowed object.Versions
	for term := range strings.SplitSeq(constraint, ",") {
		term = strings.TrimSpace(term)
		number := strings.TrimLeft(term, "<>=!~ ")
		release, parts := object.ParseRelease(number)
		if parts == 0 {
			continue
		}
		var own object.Versions
		switch strings.TrimSpace(strings.TrimSuffix(term, number)) {
		case "", "=":
			own = object.Exactly(number)
		case ">=":
			own.From = release
		case ">":
			own.From = release + 1
		case "<":
			own.Below = release
		case "<=":
			own.Below = release + 1
		case "~>":
			step := object.MajorStep
			if parts == 3 {
				step = object.MinorStep
			}
			own = object.Versions{From: release, Below: (release/step + 1) * step}
		}
		allowed = allowed.And(own)
	}
	return allowed
}
