package deployer

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// address names a git repository: by its host and path, or by the name of a GitRepository that the input lacks.
type address struct{ url, name string }

var urlParts = lazy.Regexp(`^(?:[a-z][a-z0-9+.-]*://(?:[^/]*@)?([^/:]*)(?::\d*(?:/|$)|[:/]|$)|(?:[^/@]*@)?([^/:]*):)(.*)$`)

// addressOf drops the case, scheme, user, port and ending of a URL. It reads git@host:path alike.
func addressOf(url string) address {
	url = strings.ToLower(strings.TrimSpace(url))
	if parts := urlParts().FindStringSubmatch(url); parts != nil {
		url = parts[1] + parts[2] + "/" + strings.TrimLeft(parts[3], "/")
	}
	return address{url: strings.TrimSuffix(strings.TrimRight(url, "/"), ".git")}
}

func (a address) lastName() string { return cmp.Or(a.name, path.Base(a.url)) }

// gitSource is a repository at a revision, as a deployer names it.
type gitSource struct {
	address
	// pinned means a tag, a commit or a range of versions, where the files may be any.
	pinned bool
	// branch is empty for the default one.
	branch string
	// bootstrap marks Flux's own GitRepository flux-system.
	bootstrap bool
}

// usage is what the deployers of one address show of it.
type usage struct {
	// own means that it is Flux's own source, or that one of its deployers applies the folder that defines that deployer.
	own bool
	// pathExists means that one of its paths, the root aside, exists here.
	pathExists bool
}

type usages map[address]usage

// usagesOf gathers the evidence of some deployers.
func (f *Follower) usagesOf(root string, holder *Holder) usages {
	all := usages{}
	for _, o := range holder.Objects {
		for from, written := range f.pathsOf(o, holder) {
			if !from.pinned {
				all[from.address] = f.withUse(all[from.address], root, o, from, written)
			}
		}
	}
	return all
}

func (f *Follower) withUse(seen usage, root string, o *object.Object, from gitSource, written *value.Node) usage {
	seen.own = seen.own || from.bootstrap
	dir, mode, err := f.Find(root, f.fromRoot(root, written.Str()))
	if err != nil || !mode.IsDir() || dir == root {
		// Every repository has a root, so that path shows nothing.
		return seen
	}
	seen.pathExists = true
	seen.own = seen.own || f.applies(dir, o.Span().File())
	return seen
}

// applies reports whether a file is among those that are applied with a folder.
func (f *Follower) applies(dir, file string) bool {
	if f.Kustomize.Has(dir) {
		return slices.Contains(f.Kustomize.FilesOf(dir), file)
	}
	return tree.Within(file, dir)
}

func (f *Follower) refsOf(root string) tree.Refs {
	if f.SourceOf(root) != "" {
		return tree.Refs{}
	}
	return f.refs.Get(root, func() tree.Refs { return f.Tree.Refs(root) })
}

// fromRoot shortens a path of the repository, which starts at git's top folder, where the root lies below that.
func (f *Follower) fromRoot(root, written string) string {
	written = path.Clean(strings.TrimLeft(written, "/"))
	prefix := f.refsOf(root).Prefix
	if prefix == "" || !tree.Within(written, prefix) {
		return written
	}
	return path.Join(".", strings.TrimPrefix(written, prefix))
}

// checkout is a source that is at hand: this repository, or the copy of a remote one.
type checkout struct {
	root string
	// copy is nil for this repository. Otherwise namedAt is the deployer's line that names the source.
	copy    *build.Copy
	namedAt source.Span
	// doubt ends a sentence that says why an absent path may exist all the same. It is empty if it cannot.
	doubt string
}

// checkoutOf is the one place that decides whether a source is this repository. Written is the path that the
// deployer takes from it. docs/deployers.md lists the tests in this order.
func (f *Follower) checkoutOf(o *object.Object, holder *Holder, from gitSource, written *value.Node) (checkout, bool) {
	if from.pinned {
		return checkout{}, false
	}
	root := f.rootOf(o)
	refs := f.refsOf(root)
	var stated []address
	for _, url := range slices.Concat(f.Settings.Repository, refs.Remotes) {
		stated = append(stated, addressOf(url))
	}
	here := checkout{root: root, doubt: doubtOf(refs, from.branch, holder)}
	if slices.Contains(stated, from.address) || from.bootstrap && refs.InGit {
		return here, true
	}
	seen, otherIsOwn := f.evidence(root, holder, from.address, stated)
	seen = f.withUse(seen, root, o, from, written)
	if !seen.pathExists && !refs.InGit && !f.startsHere(root, written) {
		here.doubt = "the folder that was checked may be only a part of the repository"
	}
	switch {
	case seen.own:
		return here, true
	case otherIsOwn || !seen.pathExists:
		return checkout{}, false
	}
	hasSameName := func(other address) bool { return other.lastName() == from.lastName() }
	return here, len(stated) == 0 || slices.ContainsFunc(stated, hasSameName)
}

// startsHere reports whether the first folder of a path exists at the root.
func (f *Follower) startsHere(root string, written *value.Node) bool {
	first, _, _ := strings.Cut(f.fromRoot(root, written.Str()), "/")
	_, _, err := f.Find(root, first)
	return err == nil
}

// evidence asks the deployers in the files, and those that are built with this one, of which a chart may have made some.
func (f *Follower) evidence(root string, holder *Holder, of address, stated []address) (seen usage, otherIsOwn bool) {
	written := f.usages.Get(root, func() usages { return f.usagesOf(root, &Holder{Objects: f.survey(root).objects}) })
	built := holder.usages.Get(root, func() usages { return f.usagesOf(root, holder) })
	for _, all := range []usages{written, built} {
		seen.own = seen.own || all[of].own
		seen.pathExists = seen.pathExists || all[of].pathExists
		for other, use := range all {
			isOther := other != of && other.url != "" && !value.HasPlaceholder(other.url)
			otherIsOwn = otherIsOwn || isOther && (use.own || slices.Contains(stated, other))
		}
	}
	return seen, otherIsOwn
}

func doubtOf(refs tree.Refs, branch string, holder *Holder) string {
	defaults := refs.Defaults
	if len(defaults) == 0 {
		defaults = []string{"main", "master"}
	}
	switch {
	case holder.isUncertain:
		return "nothing shows that its ApplicationSet makes it"
	case holder.Provisional:
		return "the chart that makes the deployer may be given other values"
	case branch != "" && branch != refs.Current && !slices.Contains(defaults, branch):
		return "the deployer follows another branch"
	case refs.Prefix != "":
		return "the repository reaches above the folder with .klint.yaml"
	}
	return ""
}

// pathsOf yields each path that a deployer takes from a git repository, with that repository.
func (f *Follower) pathsOf(o *object.Object, holder *Holder) func(yield func(gitSource, *value.Node) bool) {
	return func(yield func(gitSource, *value.Node) bool) {
		switch o.GroupKind {
		case fluxKustomization, helmRelease:
			if reference := sourceRef(o); reference.Get("kind").Str() == gitRepository.Kind {
				from, _ := f.fluxGitSource(o, holder, reference)
				yield(from, cmp.Or(o.Get("spec", "path"), o.Get("spec", "chart", "spec", "chart")))
			}
		case application, applicationSet:
			for _, from := range argoSources(cmp.Or(o.Get("spec", "template", "spec"), o.Get("spec"))) {
				if !yield(f.argoGitSource(o, from.Get("repoURL"), from.Get("targetRevision")), from.Get("path")) {
					return
				}
			}
		}
	}
}

var versionOrHash = lazy.Regexp(`^(?:[0-9a-f]{7,40}$|[vV]?\d+(?:\.[\dxX*]+)+(?:[-+ ].*)?$|[vV]\d+$|[~^<>=*]|refs/(?:tags|pull)/)`)

// argoGitSource reads a URL and a revision, which Argo CD writes alike for a branch, a tag and a commit.
func (f *Follower) argoGitSource(o *object.Object, url, revision *value.Node) gitSource {
	name := revision.Text()
	isOCI := strings.HasPrefix(url.Text(), "oci://")
	isTag := slices.Contains(f.refsOf(f.rootOf(o)).Tags, name)
	from := gitSource{address: addressOf(url.Text()), pinned: isOCI || isTag || versionOrHash().MatchString(name)}
	if name != "HEAD" {
		from.branch = strings.TrimPrefix(name, "refs/heads/")
	}
	return from
}
