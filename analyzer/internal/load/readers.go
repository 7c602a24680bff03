package load

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/digest"
	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/deployer"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/load/kustomize"
	"github.com/klint-dev/klint/analyzer/internal/load/terraform/language"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/standing"
)

// readers hold all that has been read of one tree, so that another side of a change need not read it again.
type readers struct {
	*deployer.Follower
	modules build.Memo[*language.Module]
	digests build.Memo[digest.Sum]
	// leads holds, for each file, whether it may give a deployer.
	leads build.Memo[bool]
	// loaded holds the builds of a change by their plan.
	loaded build.Memo[sharedBuild]
	// manifests holds plain files as they were read. It is nil where no other side will follow.
	manifests *build.Memo[*file]
}

func newReaders(request Request) *readers {
	workspace := &build.Workspace{
		Tree: build.NewListed(request.Tree, request.Roots), Settings: request.Settings, Render: request.Host.renderer(),
		Fetched: request.Host.Fetched,
	}
	charts := helm.NewReader(workspace)
	from := &readers{Follower: &deployer.Follower{
		Workspace: workspace, Kustomize: kustomize.NewReader(charts), Helm: charts, Roots: request.Roots,
	}}
	workspace.LeftOut = func(name string) bool {
		if top := workspace.SourceOf(name); top != "" && discover.LeftOut(workspace.Tree, []string{top}, name) {
			return true
		}
		return workspace.Tree.MountOf(name) == "" && (discover.LeftOut(request.Tree, request.Roots, name) || from.IsIncluded(name))
	}
	var writers build.Memo[string]
	workspace.WriterOf = func(absent string) string {
		return writers.Get(absent, func() string { return standing.WriterOf(absent, from.Files, from.decoded) })
	}
	if request.ForChange {
		from.manifests = &build.Memo[*file]{}
	}
	return from
}

// inherit takes over what the edits leave true of another tree.
func (r *readers) inherit(other *readers, edits build.Edits) {
	r.Inherit(other.Workspace, edits)
	r.Kustomize.Inherit(other.Kustomize, edits)
	r.Helm.Inherit(other.Helm, edits)
	r.loaded.Inherit(&other.loaded, func(_ string, shared sharedBuild) bool { return !edits.TouchAny(shared.inputs) })
	r.digests.Inherit(&other.digests, build.Untouched[digest.Sum](edits))
	r.modules.Inherit(&other.modules, func(dir string, _ *language.Module) bool { return !edits.Touch(dir) && !r.Tree.HasLinks(dir) })
	r.manifests.Inherit(other.manifests, func(name string, f *file) bool {
		return !edits.Touch(name) && len(f.units) == 0 && !r.Tree.IsLinked(name)
	})
}

// decoded returns a file's text, or nothing if it cannot be read.
func (r *readers) decoded(name string) string {
	raw, _ := r.Text(name)
	return source.Decode(raw)
}

func (r *readers) module(dir string) *language.Module {
	return r.modules.Get(dir, func() *language.Module {
		if _, _, err := r.Find(".", dir); err != nil {
			return nil
		}
		return language.ReadModule(r.Tree, dir)
	})
}

// readFile gives each side objects of its own, since they learn their unit and their role later.
func (r *readers) readFile(request Request, name string) *file {
	if r.manifests == nil || request.names(name) {
		return request.readFile(name)
	}
	f := *r.manifests.Get(name, func() *file { return request.readFile(name) })
	f.manifest.Objects = slices.Clone(f.manifest.Objects)
	for i, o := range f.manifest.Objects {
		f.manifest.Objects[i] = new(*o)
	}
	return &f
}
