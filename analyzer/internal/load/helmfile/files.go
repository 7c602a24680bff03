package helmfile

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/gotemplate"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// text returns a file of the tree. It fails for one that is encrypted as a whole, or that Git LFS has not fetched.
func (s *state) text(name string) (string, bool) {
	s.files[name] = true
	s.read = append(s.read, name)
	raw, err := s.Text(name)
	if err != nil || !build.IsText(raw) || s.IsLFSPointer(name) {
		return "", false
	}
	return source.Decode(raw), true
}

// locate follows a path from a folder. Its error wraps ErrMissing only if the path is surely absent.
func (s *state) locate(dir, written string) (string, fs.FileMode, error) {
	name, mode, err := s.Find(dir, written)
	if err == nil {
		return name, mode, nil
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return name, mode, gotemplate.ErrUndecided
	}
	s.miss(name)
	if s.LeftOut(name) {
		return name, mode, gotemplate.ErrUndecided
	}
	return name, mode, fmt.Errorf("the file %q %w", written, gotemplate.ErrMissing)
}

// miss records a path at or below which a new file would change the result.
func (s *state) miss(name string) {
	s.absent[name] = true
	s.missed = append(s.missed, name)
}

func isPattern(written string) bool { return strings.ContainsAny(written, "*?[") }

func isURL(written string) bool {
	return strings.Contains(written, "://") || strings.Contains(written, "::")
}

// glob lists the files that a pattern matches.
func (s *state) glob(dir, pattern string) (names []string) {
	whole := path.Join(dir, pattern)
	if !fs.ValidPath(whole) {
		return nil
	}
	matches, _ := fs.Glob(s.Tree, whole)
	for _, match := range matches {
		if name, mode, err := s.Find(".", match); err == nil && !mode.IsDir() {
			names = append(names, name)
		}
	}
	return names
}

// find lists the files that an entry names, and reports whether those are all. What completes "the ... does not exist".
func (s *state) find(entry *value.Node, what string, missingFileHandler *value.Node) (names []string, isKnown bool) {
	written := entry.Text()
	if !s.hasKind(entry, value.String, "the path of a "+what) || isURL(written) {
		return nil, false
	}
	if isPattern(written) {
		if names = s.glob(s.dir, written); len(names) > 0 {
			return names, true
		}
	}
	name, mode, err := s.locate(s.dir, written)
	switch {
	case err == nil && mode.IsDir() && what == "helmfile":
		return s.glob(s.dir, path.Join(written, "*.y*ml*")), true
	case err == nil && !mode.IsDir():
		return []string{name}, true
	case errors.Is(err, gotemplate.ErrUndecided), s.hookMayWrite(name):
		return nil, false
	case missingFileHandler.IsSet() && missingFileHandler.Str() != "Error":
		return nil, true
	}
	s.reportAbsent(entry, what)
	return nil, false
}

func (s *state) reportAbsent(entry *value.Node, what string) {
	fault := build.Failure(entry.Span(), fmt.Sprintf("the %s %q does not exist, so Helmfile stops", what, entry),
		"Correct the path, which starts at the helmfile's folder.")
	fault.Missing = true
	fault.Target = entry.InClear()
	s.report(fault)
}

// readValues reads a file of values. The result is an unknown value if nothing can be told of them.
func (s *state) readValues(name string, data *value.Node, isSecret bool) (root *value.Node, incomplete bool) {
	unknown := new(value.NewUnknown(source.Start(name)))
	text, isText := s.text(name)
	switch {
	case !isText:
		return unknown, false
	case isTemplateName(name) && !isSecret:
		document := s.engineIn(path.Dir(name)).Values(gotemplate.InFile(name, text, 1), data)
		s.take(document.Outcome)
		if document.Failure != nil {
			return unknown, false
		}
		root, incomplete = document.Root, document.Incomplete
	case manifest.HasDirectives(s.Documents(name)):
		return unknown, false
	default:
		for _, document := range s.Documents(name) {
			if document.Root == nil {
				fault := document.Faults[len(document.Faults)-1]
				fault.Rule = finding.RenderFailed
				fault.Message = "this values file is broken YAML: " + fault.Message
				s.report(fault)
				return unknown, false
			}
			if document.Root.IsSet() {
				root = gotemplate.Merge(root, document.Root)
			}
		}
	}
	if root.IsUnknown() || root == nil && incomplete || root.IsSet() && !s.hasKind(root, value.Map, "a file of values") {
		return unknown, false
	}
	if isSecret && root.Get("sops") != nil && root.Len() == 2 && root.Get("data").IsUnknown() {
		// SOPS has encrypted the file as one text, keys and all.
		return unknown, false
	}
	root = withoutReferences(root)
	if isSecret && root != nil {
		root = root.Without("sops")
		root.MarkSecret()
	}
	return root, incomplete
}

// reference is a value that Helmfile fetches from a secret store.
var reference = lazy.Regexp(`ref\+\w+://`)

// withoutReferences returns a copy in which each such value is unknown.
func withoutReferences(root *value.Node) *value.Node {
	return gotemplate.MapScalars(root, func(scalar *value.Node) value.Node {
		if text := scalar.Text(); strings.Contains(text, "ref+") && reference().MatchString(text) {
			return gotemplate.WithText(scalar, gotemplate.Unknown, nil)
		}
		return *scalar
	})
}

// mentions reports whether any text of a value holds one of the words.
func mentions(root *value.Node, words ...string) (found bool) {
	root.Walk(func(node *value.Node) bool {
		found = found || slices.ContainsFunc(words, func(word string) bool { return strings.Contains(node.Text(), word) })
		return !found
	})
	return found
}

// hookMayWrite reports whether a hook that runs before the releases' files are read names an absent one.
func (s *state) hookMayWrite(name string) bool {
	return slices.ContainsFunc(s.hooks, func(hook *value.Node) bool {
		return mentions(hook.Get("events"), "prepare") && mentions(hook, path.Base(name), ".Release.")
	})
}
