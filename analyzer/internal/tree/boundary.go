package tree

import (
	"path/filepath"
	"slices"
	"strings"
)

// Escapes implements Tree.
func (d *Disk) Escapes(name string) bool {
	return !slices.Contains(d.named, name) && d.leadsOutside(d.path(name))
}

// Escapes implements Tree.
func (s *Snapshot) Escapes(name string) bool {
	_, err := s.Resolve(name)
	return isOutside(err) && (!s.onDisk(name) || s.disk.Escapes(name))
}

// leadsOutside reports whether an absolute path, with its links followed, lies in the repository of no root.
func (d *Disk) leadsOutside(absolute string) bool {
	if target, err := filepath.EvalSymlinks(absolute); err == nil {
		absolute = target
	}
	roots := d.roots
	if len(roots) == 0 {
		roots = []string{"."}
	}
	return !slices.ContainsFunc(roots, func(root string) bool {
		boundary, inGit := RepositoryTop(d.path(root))
		if !inGit {
			boundary = d.path(root)
		}
		relative, err := filepath.Rel(boundary, absolute)
		return err == nil && filepath.IsLocal(relative) && !IsGitData(filepath.ToSlash(relative))
	})
}

// withinRoots reports whether a build may read a name that has no links.
func (d *Disk) withinRoots(name string) bool {
	return !IsGitData(name) && slices.ContainsFunc(d.roots, func(root string) bool { return Within(name, root) })
}

// IsGitData reports whether a name lies in a .git folder. That counts as outside the repository, since
// no commit holds it, and CI systems keep their token there. Some file systems ignore case.
func IsGitData(name string) bool {
	for step := range strings.SplitSeq(name, "/") {
		if strings.EqualFold(step, ".git") {
			return true
		}
	}
	return false
}
