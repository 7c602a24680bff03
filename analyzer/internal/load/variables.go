package load

import (
	"errors"
	"fmt"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/terraform/language"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

func isTerraformFile(name string) bool {
	return language.IsSource(name) || language.IsVariableFile(name)
}

// namedVariableFiles reads the files of --var-file.
func (c *catalog) namedVariableFiles() (files []*language.VariableFile, err error) {
	for _, given := range c.Settings.VarFiles {
		text, err := c.Settings.Files.Read(given, source.MaxDocumentBytes)
		if err != nil {
			return nil, fmt.Errorf("cannot read the variable file %q: %w", given, errors.Unwrap(err))
		}
		file := language.ParseVariableFile(c.Settings.Files.Name(given), text)
		switch {
		case file.Fault != nil && c.Settings.Files.Escapes(given):
			return nil, fmt.Errorf("%s:%d: %s", given, file.Fault.At.Line, file.Fault.Message)
		case file.Unreadable && file.Fault == nil:
			return nil, fmt.Errorf("cannot read the variable file %q: it is encrypted or a template, so pass a copy in clear", given)
		}
		files = append(files, file)
	}
	return files, nil
}

// unloadedVariableFiles lists the variable files whose values no unit has. names are all opened files.
func unloadedVariableFiles(names []string, units []*object.Unit) (skipped []finding.Skip) {
	loaded := map[string]bool{}
	for _, unit := range units {
		for _, name := range unit.Files {
			loaded[name] = true
		}
	}
	for _, name := range names {
		switch {
		case !language.IsVariableFile(name) || loaded[name]:
		case language.LoadOrder(name) > 0:
			skipped = append(skipped, finding.Skip{File: name, Reason: "a variable file that is encrypted, a template, or in no root's folder"})
		default:
			skipped = append(skipped, finding.Skip{File: name, Reason: "a variable file that no plan loads by itself; pass it with --var-file"})
		}
	}
	return skipped
}
