package config

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// Paths is a set of files and folders, given by patterns that work as those of .gitignore do.
type Paths struct {
	root     string
	patterns []string
}

func newPaths(root string, written []string) Paths {
	patterns := make([]string, len(written))
	for i, pattern := range written {
		if pattern = strings.TrimSuffix(pattern, "/"); pattern == "." || pattern == "" {
			pattern = "**"
		} else if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		patterns[i] = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	}
	return Paths{root, patterns}
}

// IsPattern reports whether a path has the marks of a pattern, and is a valid one.
func IsPattern(name string) bool {
	return strings.ContainsAny(name, "*?[{") && doublestar.ValidatePattern(name)
}

// Holds reports whether a pattern matches a name of the tree, or a folder above it.
func (p Paths) Holds(name string) bool {
	if len(p.patterns) == 0 || name == p.root || !tree.Within(name, p.root) {
		return false
	}
	for name = strings.TrimPrefix(name, p.root+"/"); name != "." && name != "/"; name = path.Dir(name) {
		if slices.ContainsFunc(p.patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) }) {
			return true
		}
	}
	return false
}

// Except is Holds, but for what lies in a path that the user named although it is held.
func (p Paths) Except(named []string) func(name string) bool {
	asked := slices.DeleteFunc(slices.Clone(named), func(name string) bool { return !p.Holds(name) })
	return func(name string) bool {
		return p.Holds(name) && !slices.ContainsFunc(asked, func(folder string) bool { return tree.Within(name, folder) })
	}
}
