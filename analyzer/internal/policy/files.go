package policy

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

const regoExtension = ".rego"

func isTest(name string) bool { return strings.HasSuffix(name, "_test"+regoExtension) }

// filesIn lists the files with the extensions at or below a path.
func filesIn(files tree.Overlay, root string, extensions ...string) ([]string, error) {
	wanted := func(file string) bool { return slices.Contains(extensions, filepath.Ext(file)) }
	found, err := files.Files(root, wanted)
	return slices.DeleteFunc(found, func(file string) bool { return !wanted(file) }), err
}

// shownPath is a file's path as messages give it.
func shownPath(file string) string { return filepath.ToSlash(filepath.Clean(file)) }

// readSources returns the text of the Rego files at or below the paths, each once.
func readSources(files tree.Overlay, paths []string) (map[string]string, error) {
	sources, seen := map[string]string{}, map[string]bool{}
	for _, root := range paths {
		found, err := filesIn(files, root, regoExtension)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("found no %s file in %q", regoExtension, root)
		}
		for _, file := range found {
			name := files.Name(file)
			if seen[name] {
				continue
			}
			seen[name] = true
			if sources[shownPath(file)], err = files.Text(file); err != nil {
				return nil, err
			}
		}
	}
	return sources, nil
}

func parseModules(sources map[string]string) (map[string]*ast.Module, error) {
	modules := map[string]*ast.Module{}
	for _, file := range slices.Sorted(maps.Keys(sources)) {
		module, err := parseModule(file, sources[file])
		if err != nil {
			return nil, err
		}
		modules[file] = module
	}
	return modules, nil
}

// parseModule tries Rego v1 and then v0. Of two refusals, the one that read further is of the file's own version.
func parseModule(file, text string) (*ast.Module, error) {
	var furthest error
	reached := -1
	for _, version := range []ast.RegoVersion{ast.RegoV1, ast.RegoV0} {
		module, err := ast.ParseModuleWithOpts(
			file,
			strings.ReplaceAll(text, "\r\n", "\n"),
			ast.ParserOptions{RegoVersion: version, ProcessAnnotation: true},
		)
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
func readData(files tree.Overlay, paths []string) (ast.Object, error) {
	data := ast.NewObject()
	for _, root := range paths {
		found, err := filesIn(files, root, ".yaml", ".yml", ".json")
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			fields, err := readDataFile(files, root, file)
			if err != nil {
				return nil, err
			}
			merged, ok := data.Merge(fields)
			if !ok {
				return nil, fmt.Errorf("%s:1: another data file sets one of its keys already", shownPath(file))
			}
			data = merged
		}
	}
	return data, nil
}

func readDataFile(files tree.Overlay, root, file string) (ast.Object, error) {
	text, err := files.Text(file)
	if err != nil {
		return nil, err
	}
	documents, err := parseDocuments(shownPath(file), text)
	if err != nil || len(documents) == 0 {
		return ast.NewObject(), err
	}
	content := literalTerm(documents[0])
	if inside, err := filepath.Rel(root, file); err == nil {
		for folder := filepath.Dir(inside); folder != "."; folder = filepath.Dir(folder) {
			content = ast.ObjectTerm(item(filepath.Base(folder), content))
		}
	}
	fields, ok := content.Value.(ast.Object)
	if !ok {
		return nil, fmt.Errorf("%s:1: a data file at the top must hold a map, whose keys land under `data`",
			shownPath(file))
	}
	return fields, nil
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
