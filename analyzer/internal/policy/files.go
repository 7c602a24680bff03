package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

const regoExtension = ".rego"

func isTest(name string) bool { return strings.HasSuffix(name, "_test"+regoExtension) }

// walk visits the files with the extensions at or below a path. folders leads from the path to the file.
func walk(root string, extensions []string, visit func(file string, folders []string, text string) error) error {
	info, err := os.Stat(root)
	if err != nil {
		return fmt.Errorf("cannot read %q: %w", root, discover.Cause(err))
	}
	start := root
	if info.IsDir() {
		// The separator makes the walk enter a root that is a link.
		start += string(filepath.Separator)
	}
	return filepath.WalkDir(start, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("cannot read %q: %w", file, discover.Cause(err))
		}
		if entry.IsDir() || !slices.Contains(extensions, filepath.Ext(file)) {
			return nil
		}
		text, err := tree.ReadSettingsFile(file)
		if err != nil {
			return err
		}
		var folders []string
		if relative, err := filepath.Rel(root, filepath.Dir(file)); err == nil && info.IsDir() && relative != "." {
			folders = strings.Split(filepath.ToSlash(relative), "/")
		}
		return visit(filepath.ToSlash(filepath.Clean(file)), folders, text)
	})
}

// readModules parses the Rego files at or below the paths, each once.
func readModules(paths []string) (map[string]*ast.Module, error) {
	modules, seen := map[string]*ast.Module{}, map[string]bool{}
	for _, root := range paths {
		found := false
		err := walk(root, []string{regoExtension}, func(file string, _ []string, text string) error {
			absolute, err := filepath.Abs(file)
			if found = true; err == nil && !seen[absolute] {
				seen[absolute] = true
				modules[file], err = parseModule(file, text)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		if !found {
			return nil, fmt.Errorf("found no %s file in %q", regoExtension, root)
		}
	}
	return modules, nil
}

// parseModule tries Rego v1 and then v0. Of two refusals, the one that read further is of the file's own version.
func parseModule(file, text string) (*ast.Module, error) {
	var furthest error
	reached := -1
	for _, version := range []ast.RegoVersion{ast.RegoV1, ast.RegoV0} {
		module, err := ast.ParseModuleWithOpts(file, strings.ReplaceAll(text, "\r\n", "\n"), ast.ParserOptions{RegoVersion: version, ProcessAnnotation: true})
		if err == nil {
			return module, nil
		}
		line := 0
		if all, ok := errors.AsType[ast.Errors](err); ok && len(all) > 0 && all[0].Location != nil {
			line = all[0].Location.Row
		}
		if line > reached {
			furthest, reached = err, line
		}
	}
	return nil, describe(furthest)
}

// readData builds `data` as conftest does: a file's keys land under its subfolder, and its name plays no part.
func readData(paths []string) (ast.Object, error) {
	data := ast.NewObject()
	for _, root := range paths {
		err := walk(root, []string{".yaml", ".yml", ".json"}, func(file string, folders []string, text string) error {
			documents, err := parseDocuments(file, text)
			if err != nil || len(documents) == 0 {
				return err
			}
			content := literalTerm(documents[0])
			for _, folder := range slices.Backward(folders) {
				content = ast.ObjectTerm(item(folder, content))
			}
			fields, ok := content.Value.(ast.Object)
			if !ok {
				return fmt.Errorf("%s:1: a data file at the top must hold a map, whose keys land under `data`", file)
			}
			if data, ok = data.Merge(fields); !ok {
				return fmt.Errorf("%s:1: another data file sets one of its keys already", file)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return data, nil
}

func parseDocuments(file, text string) ([]*value.Node, error) {
	var roots []*value.Node
	for _, document := range parse.Documents(file, text) {
		if document.Root == nil {
			fault := document.Faults[len(document.Faults)-1]
			return nil, fmt.Errorf("%s:%d: %s", file, fault.At.Line, fault.Message)
		}
		roots = append(roots, document.Root)
	}
	return roots, nil
}
