package build

import (
	"path"
	"slices"
)

// Edits are the paths at which two trees differ.
type Edits struct{ paths, above map[string]bool }

// NewEdits takes files, or folders that differ as a whole.
func NewEdits(paths []string) Edits {
	e := Edits{map[string]bool{}, map[string]bool{}}
	for _, name := range paths {
		for e.paths[name] = true; name != path.Dir(name); {
			name = path.Dir(name)
			e.above[name] = true
		}
	}
	return e
}

// Cover reports whether a name is an edited path, or lies below one.
func (e Edits) Cover(name string) bool {
	for end := len(name); end > 0; end-- {
		if (end == len(name) || name[end] == '/') && e.paths[name[:end]] {
			return true
		}
	}
	return false
}

// Touch reports whether a file, or anything in a folder, may differ.
func (e Edits) Touch(name string) bool { return e.above[name] || e.Cover(name) }

// TouchAny is Touch for several names.
func (e Edits) TouchAny(names []string) bool { return slices.ContainsFunc(names, e.Touch) }

// Untouched returns the test, for Memo.Inherit, of a value that depends only on the path that is its key.
func Untouched[Value any](e Edits) func(string, Value) bool {
	return func(name string, _ Value) bool { return !e.Touch(name) }
}
