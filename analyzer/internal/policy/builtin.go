package policy

import (
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/packs"
	"github.com/klint-dev/klint/policies"
)

// embedded is a file of policies/.
type embedded struct {
	name, text string
	// pkg is how other files refer to it: data.rules.name.
	pkg string
}

// builtIn lists the files of policies/ whose METADATA has an id; the others are libraries. It reads
// only their heads, since parsing and compiling all would cost every run as much as its start-up.
var builtIn = sync.OnceValues(func() ([]*policy, error) {
	files, err := readEmbedded()
	if err != nil {
		return nil, err
	}
	var all []*policy
	for _, file := range files {
		described, err := file.metadata()
		if err != nil {
			return nil, fmt.Errorf("policies/%s: %w", file.name, err)
		}
		if described.Custom.ID == "" {
			continue
		}
		p := described.policy()
		p.builtIn, p.Summary, p.Description, p.Severity = true, p.Summary+".", "", finding.Warning
		p.Pack = packs.Of(p.ID)
		if strings.Contains(file.text, "\ndeny") || strings.Contains(file.text, "\nviolation") {
			p.Severity = finding.Error
		}
		p.program = sync.OnceValues(func() (*program, error) { return file.compile(files, p.Pack != "") })
		all = append(all, p)
	}
	return all, nil
})

func readEmbedded() (files []embedded, err error) {
	err = fs.WalkDir(policies.Files, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, regoExtension) || isTest(name) {
			return err
		}
		content, err := fs.ReadFile(policies.Files, name)
		_, declaration, _ := strings.Cut("\n"+string(content), "\npackage ")
		pkg, _, _ := strings.Cut(declaration, "\n")
		files = append(files, embedded{name, string(content), "data." + strings.TrimSpace(pkg)})
		return err
	})
	return files, err
}

func (f embedded) metadata() (described metadata, err error) {
	head, _, _ := strings.Cut(f.text, "\npackage ")
	if _, block, found := strings.Cut(head, "# METADATA"); found {
		err = yaml.Unmarshal([]byte(strings.ReplaceAll(block, "\n#", "\n")), &described)
	}
	return described, err
}

// checkingStages of the compiler only look for mistakes, which the Rego tests have done already.
var checkingStages = []ast.StageID{
	ast.StageCheckUnusedImports, ast.StageCheckKeywordOverrides, ast.StageCheckDuplicateImports, ast.StageCheckVoidCalls, ast.StageSetGraph,
	ast.StageCheckRuleConflicts, ast.StageCheckUndefinedFuncs, ast.StageCheckSafetyRuleHeads, ast.StageCheckRecursion, ast.StageCheckTypes,
	ast.StageCheckUnsafeBuiltins, ast.StageCheckDeprecatedBuiltins, ast.StageBuildRequiredCapabilities,
}

// compile takes the file and the libraries that it names. A memo pays for a policy that runs on every workload.
func (f embedded) compile(all []embedded, withMemo bool) (*program, error) {
	modules := map[string]*ast.Module{}
	for needed := []embedded{f}; len(needed) > 0; needed = needed[1:] {
		file := needed[0]
		if modules[file.name] != nil {
			continue
		}
		options := ast.ParserOptions{RegoVersion: ast.RegoV1, ProcessAnnotation: strings.Contains(file.text, "rego.metadata.")}
		module, err := ast.ParseModuleWithOpts(file.name, file.text, options)
		if err != nil {
			return nil, describe(err)
		}
		modules[file.name] = module
		for _, other := range all {
			if other.pkg == file.pkg || strings.Contains(file.text, other.pkg) {
				needed = append(needed, other)
			}
		}
	}
	compiler, err := compile(modules, checkingStages...)
	if err != nil {
		return nil, err
	}
	compiled, err := newProgram(compiler, modules[f.name].Package.Path, decisionsIn(modules[f.name].Rules))
	if err == nil && withMemo {
		compiled.memo = newMemo(compiler, modules[f.name].Package.Path)
	}
	return compiled, err
}
