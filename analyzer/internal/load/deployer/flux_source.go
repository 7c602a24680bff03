package deployer

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var (
	gitRepository     = kinds.GroupKind{Group: "source.toolkit.fluxcd.io", Kind: "GitRepository"}
	helmChart         = kinds.GroupKind{Group: "source.toolkit.fluxcd.io", Kind: "HelmChart"}
	artifactGenerator = kinds.GroupKind{Group: "source.extensions.fluxcd.io", Kind: "ArtifactGenerator"}
)

const (
	externalArtifact = "ExternalArtifact"
	// bootstrapName is what `flux bootstrap` and the Flux operator call the source of the cluster's own repository.
	bootstrapName = "flux-system"
)

func mayDefineSource(text string) bool {
	return strings.Contains(text, artifactGenerator.Group) || strings.Contains(text, gitRepository.Group)
}

func sourceRef(o *object.Object) *value.Node {
	return cmp.Or(o.Get("spec", "sourceRef"), o.Get("spec", "chart", "spec", "sourceRef"), o.Get("spec", "chartRef"))
}

// definitions lists the nearest objects that may be the source with the key: as applied, or else as written.
func (f *Follower) definitions(o *object.Object, holder *Holder, key object.Key) (nearest []*object.Object) {
	found := holder.applied(key)
	if len(found) == 0 {
		found = f.survey(f.rootOf(o)).find(key)
	}
	most := 0
	for _, candidate := range found {
		shared := tree.SharedFolders(path.Dir(o.Span().File()), path.Dir(candidate.Span().File()))
		if shared > most {
			most = shared
			nearest = nil
		}
		if shared == most {
			nearest = append(nearest, candidate)
		}
	}
	return nearest
}

// fluxGitSource reads the GitRepository that a reference names. Its definition is nil if the input has none.
func (f *Follower) fluxGitSource(o *object.Object, holder *Holder, reference *value.Node) (from gitSource, definition *object.Object) {
	key := keyOf(gitRepository, reference, o)
	from = gitSource{address: address{name: key.Name}, bootstrap: key.Name == bootstrapName}
	for _, candidate := range f.definitions(o, holder, key) {
		ref := candidate.Get("spec", "ref")
		branch, isBranch := strings.CutPrefix(ref.Get("name").Text(), "refs/heads/")
		pin := cmp.Or(ref.Get("tag").Text(), ref.Get("commit").Text(), ref.Get("semver").Text())
		from.pinned = from.pinned || pin != "" || branch != "" && !isBranch
		from.branch = cmp.Or(from.branch, branch, ref.Get("branch").Text())
		if url := candidate.Get("spec", "url").Text(); url != "" && definition == nil {
			from.address = addressOf(url)
			definition = candidate
		}
	}
	return from, definition
}

// artifact is the files that Flux hands to a deployer.
type artifact struct {
	checkout
	// definition is the object that defines the source, or nil.
	definition *object.Object
	// path is the deployer's path as one of the repository.
	path string
	// copied means that an ArtifactGenerator has moved the files, so that other paths are not the repository's.
	copied bool
}

// artifactOf finds a path of the source that a reference names. It fails for one that is not at hand.
func (f *Follower) artifactOf(o *object.Object, holder *Holder, reference, written *value.Node) (artifact, error) {
	switch reference.Get("kind").Str() {
	case gitRepository.Kind:
		from, definition := f.fluxGitSource(o, holder, reference)
		if here, isHere := f.checkoutOf(o, holder, from, written); isHere {
			return artifact{checkout: here, definition: definition, path: written.Str()}, nil
		}
	case externalArtifact:
		key := keyOf(artifactGenerator, reference, o)
		if generators := f.definitions(o, holder, key); len(generators) == 1 && isFinal(written) {
			return f.generated(generators[0], holder, key.Name, path.Clean(strings.TrimLeft(written.Str(), "/")))
		}
		return artifact{}, obstacle("klint cannot tell which files " + titleOf(reference) + " holds")
	}
	found, err := f.fluxRemote(o, holder, reference, nil)
	found.path = written.Str()
	return found, err
}

// generated leads a path of an ArtifactGenerator's output back to the source. It fails unless one
// copy of a whole folder gives all that lies there.
func (f *Follower) generated(generator *object.Object, holder *Holder, name, inside string) (artifact, error) {
	var copies []folderCopy
	for output := range generator.Get("spec", "artifacts").Items() {
		for operation := range output.Get("copy").Items() {
			copied := folderCopyOf(operation)
			if output.Get("name").Str() == name && (tree.Within(inside, copied.to) || tree.Within(copied.to, inside)) {
				copies = append(copies, copied)
			}
		}
	}
	if len(copies) != 1 || !copies[0].whole || !tree.Within(inside, copies[0].to) {
		return artifact{}, unknownCopy
	}
	copied := copies[0]
	if copied.to != "." {
		inside = strings.TrimPrefix(inside, copied.to)
	}
	for reference := range generator.Get("spec", "sources").Items() {
		if reference.Get("alias").Str() == copied.alias && reference.Get("kind").Str() != externalArtifact {
			written := value.NewString(path.Join(copied.from, inside), reference.Span())
			found, err := f.artifactOf(generator, holder, reference, &written)
			found.copied = true
			return found, err
		}
	}
	return artifact{}, unknownCopy
}

const unknownCopy obstacle = "klint cannot trace its path through its ArtifactGenerator to one folder of a repository"

// folderCopy is one operation of an ArtifactGenerator.
type folderCopy struct {
	alias, from, to string
	// whole means that it copies one folder with all its content.
	whole bool
}

func folderCopyOf(operation *value.Node) folderCopy {
	alias, from, _ := strings.Cut(strings.TrimPrefix(operation.Get("from").Str(), "@"), "/")
	to := strings.TrimPrefix(operation.Get("to").Str(), "@artifact")
	from, contentOnly := strings.CutSuffix(from, "**")
	whole := (from == "" || strings.HasSuffix(from, "/")) && !strings.ContainsAny(from, "*?[{") && operation.Get("exclude").Len() == 0
	if whole && !contentOnly {
		// As with `cp -r`, the folder itself is put into the destination.
		to = path.Join(to, path.Base(from))
	}
	return folderCopy{alias: alias, from: path.Clean(from), to: path.Join(".", to), whole: whole}
}

// includedFolders lists where a GitRepository lays other sources over its own files.
func includedFolders(root string, o *object.Object) (folders []string) {
	if o == nil || o.GroupKind != gitRepository {
		return nil
	}
	for include := range o.Get("spec", "include").Items() {
		if folder := path.Join(root, cmp.Or(include.Get("toPath"), include.Get("repository", "name")).Str()); folder != root {
			folders = append(folders, folder)
		}
	}
	return folders
}

// ignoreFiles are the .sourceignore files of a repository.
type ignoreFiles struct {
	names    []string
	patterns []gitignore.Pattern
}

func (f *Follower) ignoreFilesOf(root string) ignoreFiles {
	return f.ignores.Get(root, func() (files ignoreFiles) {
		for _, name := range f.below(root) {
			if path.Base(name) == sourceignore.IgnoreFile {
				files.names = append(files.names, name)
			}
		}
		// The patterns of a deeper folder come later, and so win.
		slices.SortStableFunc(files.names, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
		for _, name := range files.names {
			steps := f.stepsTo(root, name)
			patterns := sourceignore.ReadPatterns(strings.NewReader(f.decoded(name)), steps[:len(steps)-1])
			files.patterns = append(files.patterns, patterns...)
		}
		return files
	})
}

// stepsTo splits a file's path from the top of the repository.
func (f *Follower) stepsTo(root, name string) []string {
	return strings.Split(path.Join(f.refsOf(root).Prefix, tree.Relative(name, root)), "/")
}

// omits returns the test for the files that source-controller leaves out of the artifact.
func (f *Follower) omits(from artifact) func(name string) bool {
	stated := sourceignore.ReadPatterns(strings.NewReader(from.definition.Get("spec", "ignore").Text()), nil)
	patterns := slices.Concat(f.ignoreFilesOf(from.root).patterns, stated)
	if len(patterns) == 0 {
		patterns = sourceignore.DefaultPatterns(nil)
	}
	matcher := sourceignore.NewMatcher(slices.Concat(sourceignore.VCSPatterns(nil), patterns))
	return func(name string) bool { return matcher.Match(f.stepsTo(from.root, name), false) }
}
