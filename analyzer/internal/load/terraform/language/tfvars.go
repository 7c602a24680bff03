package language

import (
	"errors"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// VariableFile is a file of values for a root's variables, such as terraform.tfvars.
type VariableFile struct {
	Name string
	// Unreadable means that it may set any variable. Fault says why, unless the file is encrypted or a template.
	Unreadable bool
	Fault      *finding.Finding

	values map[string]hclsyntax.Expression
}

// IsVariableFile goes by the name.
func IsVariableFile(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tfvars")
}

// LoadOrder tells when each plan loads a file of its root's folder: 1 for terraform.tfvars, 2 for one that ends in
// .auto.tfvars, and 0 for any other.
func LoadOrder(name string) int {
	switch base := strings.TrimSuffix(path.Base(name), ".json"); {
	case base == "terraform.tfvars":
		return 1
	case strings.HasSuffix(base, ".auto.tfvars"):
		return 2
	}
	return 0
}

// ReadVariableFile reads a file of the tree.
func ReadVariableFile(files tree.Tree, name string) *VariableFile {
	text, err := readText(files, name)
	if err != nil && !errors.Is(err, tree.ErrTooLarge) {
		// The walk has told the user.
		return &VariableFile{Name: name, Unreadable: true}
	}
	if fault := refusal(name, text, err); err != nil {
		return &VariableFile{Name: name, Unreadable: true, Fault: fault}
	}
	return ParseVariableFile(name, text)
}

// ParseVariableFile takes the file's bytes.
func ParseVariableFile(name, text string) *VariableFile {
	file := &VariableFile{Name: name, Fault: refusal(name, text, nil), values: map[string]hclsyntax.Expression{}}
	switch {
	case file.Fault != nil:
	case strings.HasSuffix(name, ".json"):
		file.readJSON(source.Decode(text))
	default:
		file.readNative(text)
	}
	file.Unreadable = file.Fault != nil
	if file.Unreadable && (isEncrypted(text) || isTemplateAt(text, file.Fault.At)) {
		file.Fault = nil
	}
	return file
}

// isEncrypted knows the marks of SOPS, git-crypt and Ansible Vault.
func isEncrypted(text string) bool {
	return strings.Contains(text, "ENC[AES256_GCM") || strings.HasPrefix(text, "\x00GITCRYPT") || strings.HasPrefix(text, "$ANSIBLE_VAULT")
}

func (f *VariableFile) readNative(text string) {
	var body *hclsyntax.Body
	body, f.Fault = parseNative(f.Name, text)
	for name, attribute := range body.Attributes {
		instrument(attribute.Expr)
		f.values[name] = attribute.Expr
	}
	if len(body.Blocks) > 0 {
		f.Fault = &finding.Finding{
			Rule: finding.SyntaxError, Severity: finding.Error, At: hiddenSpan(body.Blocks[0].TypeRange),
			Message: "a variable file holds only assignments, and this is a block",
			Help:    "Write NAME = VALUE, such as tags = { team = \"shop\" }. Declare variables in a .tf file.",
		}
	}
}

func (f *VariableFile) readJSON(text string) {
	for _, document := range parse.JSON(f.Name, text) {
		// Any value may be a password.
		document.Origin.Privacy = source.Hidden
		if document.Root == nil {
			f.Fault = &document.Faults[len(document.Faults)-1]
			return
		}
		if document.Root.Kind() != value.Map {
			f.Fault = &finding.Finding{
				Rule: finding.SyntaxError, Severity: finding.Error, At: document.Root.Span(),
				Message: "a variable file in JSON holds one object, and this is none",
				Help:    `Write {"NAME": VALUE}, such as {"namespace": "shop"}.`,
			}
			return
		}
		for name, field := range document.Root.Fields() {
			at := hcl.Pos{Line: field.KeySpan().Line, Column: field.KeySpan().Column}
			place := hcl.Range{Filename: f.Name, Start: at, End: at}
			f.values[name] = &hclsyntax.LiteralValueExpr{Val: toValue(field), SrcRange: place}
		}
	}
}

// Concerns reports whether the file may set a variable of the module.
func (f *VariableFile) Concerns(module *Module) bool {
	for name := range f.values {
		if module.blocks["variable."+name] != nil {
			return true
		}
	}
	return f.Unreadable
}
