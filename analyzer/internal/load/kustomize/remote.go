package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/remote"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var (
	// gitHost is the start of an address, up to where the repository's path begins.
	gitHost = lazy.Regexp(`(?i)^(?:[a-z][a-z0-9+.-]*://[^/]+/|[a-z][a-z0-9-]*@[^/:]+[:/]|github\.com[:/])`)
	// gitMark is what only the address of a repository has.
	gitMark = lazy.Regexp(`(?i)^git::|[^:]//|\.git(/|$|\?)|/_git/|[?&](ref|version)=`)
)

// sourceOf reads an address, and returns the path in the repository that it names. Kustomize first asks for an HTTP
// address as a file, and clones it if that gives no objects. Offline, the address must tell which it is.
// The rest follows Kustomize's api/internal/git/repospec.go.
func sourceOf(entry string, mayBeFolder bool) (from remote.Source, inside string) {
	written, query, _ := strings.Cut(entry, "?")
	isHTTP := strings.HasPrefix(entry, "https://") || strings.HasPrefix(entry, "http://")
	isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(written))
	isOnForge := slices.ContainsFunc(forges, func(host string) bool { return strings.HasPrefix(entry, "https://"+host+"/") })
	if isHTTP && (!mayBeFolder || isManifest || !isOnForge && !gitMark().MatchString(entry)) {
		return remote.Source{Kind: remote.File, URL: entry}, ""
	}
	written = strings.TrimPrefix(written, "git::")
	host := gitHost().FindString(written)
	repository, inside := splitRepository(strings.TrimPrefix(written, host))
	switch {
	case strings.HasPrefix(strings.ToLower(host), "github.com"):
		host = "https://github.com/"
	case host != "" && !strings.Contains(host, "://"):
		host = host[:len(host)-1] + ":"
	}
	parameters, _ := url.ParseQuery(query)
	version := cmp.Or(parameters.Get("ref"), parameters.Get("version"))
	return remote.Source{Kind: remote.Git, URL: host + repository, Version: version}, strings.Trim(inside, "/")
}

// forges serve web pages, and never manifests, at the address of a repository's folder.
var forges = []string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org"}

func splitRepository(written string) (repository, inside string) {
	if before, after, found := strings.Cut(written, "_git/"); found {
		name, inside, _ := strings.Cut(after, "/")
		return before + "_git/" + name, inside
	}
	if repository, inside, found := strings.Cut(written, "//"); found {
		return repository, inside
	}
	if name, inside, found := strings.Cut(written+"/", ".git/"); found {
		return name + ".git", inside
	}
	owner, rest, _ := strings.Cut(written, "/")
	name, inside, _ := strings.Cut(rest, "/")
	return path.Join(owner, name), inside
}

// locateRemote is locate for an address.
func (r *Reader) locateRemote(l *layer, entry string, node *value.Node, mayBeFolder bool) (string, fs.FileMode) {
	what := fmt.Sprintf("the remote source %q", entry)
	from, inside := sourceOf(entry, mayBeFolder)
	if !build.IsFetchable(from) || value.HasPlaceholder(entry) {
		l.leaveOut(node, what, "which klint cannot fetch")
		return "", 0
	}
	l.namesRemote = true
	copied, err := r.Open(from)
	if err != nil {
		l.leaveOut(node, what, "which "+err.Error())
		l.notes[len(l.notes)-1].Help = build.FetchIt
		return "", 0
	}
	l.use(copied, node)
	name, mode, err := r.Find(copied.Dir, inside)
	switch {
	case err == nil:
		return name, mode
	case errors.Is(err, fs.ErrNotExist) && !r.LeftOut(name):
		l.absent = append(l.absent, name)
		message := fmt.Sprintf("the repository has no %q, so the build fails", inside)
		l.faults = append(l.faults, build.Lacking(l.spanOf(node), message, "Correct the path or the ref."))
	default:
		l.leaveOut(node, what, "whose copy lacks that path")
	}
	return "", 0
}

// use records that the layer reads a copy, which a node names.
func (l *layer) use(copied build.Copy, node *value.Node) {
	l.fetched = append(l.fetched, copied.Named(l.spanOf(node)))
	l.files = append(l.files, copied.Files()...)
}

// remoteChartFolder is chartFolder for a chart that Kustomize would pull.
func (r *Reader) remoteChartFolder(l *layer, c *chart) string {
	from, isFetchable := build.ChartSource(c.spec.Repo, c.spec.Name, c.spec.Version)
	if !isFetchable {
		l.notes = append(l.notes, c.notRendered(l, "which klint cannot fetch"))
		return ""
	}
	copied, dir, err := r.helm.OpenChart(from)
	if err != nil {
		note := c.notRendered(l, "which "+err.Error())
		note.Help = build.FetchIt
		l.notes = append(l.notes, note)
		return ""
	}
	l.use(copied, c.name)
	return dir
}
