package tree

import (
	"context"
	"path/filepath"
	"strings"
)

// Refs is what git knows of the names by which others may fetch a repository. It is zero outside a repository.
type Refs struct {
	// InGit is true in a repository, even if git cannot read it.
	InGit bool
	// Prefix leads from git's top folder to the folder that was asked about. It is empty at the top.
	Prefix string
	// Remotes are URLs, which may hold credentials and are never printed.
	Remotes []string
	Tags    []string
	// Current is the branch that is checked out, and Defaults are those that the remotes check out by default.
	Current  string
	Defaults []string
}

// Refs implements Tree.
func (s *Snapshot) Refs(folder string) Refs { return s.disk.Refs(folder) }

// Refs implements Tree. A run must work without git, so what git does not tell stays empty.
func (d *Disk) Refs(folder string) Refs {
	top, found := RepositoryTop(d.path(folder))
	if !found {
		return Refs{}
	}
	refs := Refs{InGit: true}
	if inside, err := filepath.Rel(top, d.path(folder)); err == nil && inside != "." {
		refs.Prefix = filepath.ToSlash(inside)
	}
	outermost, _ := RepositoryTop(d.base)
	repository := &Repository{ctx: context.Background(), top: top, nested: top != outermost}
	remotes, _ := repository.records("config", "-z", "--get-regexp", `^remote\..*\.(url|pushurl)$`)
	for _, record := range remotes {
		_, url, _ := strings.Cut(record, "\n")
		refs.Remotes = append(refs.Remotes, url)
	}
	refs.Current, _ = repository.output("branch", "--show-current")
	listing, _ := repository.output("for-each-ref", "--format=%(refname) %(symref:lstrip=3)", "refs/tags", "refs/remotes/*/HEAD")
	for line := range strings.Lines(listing) {
		name, branch, _ := strings.Cut(strings.TrimSpace(line), " ")
		if tag, isTag := strings.CutPrefix(name, "refs/tags/"); isTag {
			refs.Tags = append(refs.Tags, tag)
		} else if branch != "" {
			refs.Defaults = append(refs.Defaults, branch)
		}
	}
	return refs
}
