// Package kustomize builds kustomizations offline, and leads each value of the output back to the
// line of the base, patch or kustomization that set it.
package kustomize

import (
	"context"
	"path"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var fileNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// IsFileName reports whether Kustomize would take a file of this name as a kustomization.
func IsFileName(name string) bool { return slices.Contains(fileNames, path.Base(name)) }

// Reader reads each kustomization and resource once, for all the builds that share it. It is safe for concurrent use.
type Reader struct {
	*build.Workspace
	helm      *helm.Reader
	layers    build.Memo[*layer]
	resources build.Memo[*resourceFile]
}

// NewReader reads from the workspace of the charts' reader.
func NewReader(charts *helm.Reader) *Reader {
	return &Reader{Workspace: charts.Workspace, helm: charts}
}

// Inherit takes over what another tree's reader has made of the files that the edits leave alone.
func (r *Reader) Inherit(other *Reader, edits build.Edits) {
	r.resources.Inherit(&other.resources, build.Untouched[*resourceFile](edits))
	r.layers.Inherit(&other.layers, func(dir string, l *layer) bool {
		// To explain what it lacks, a layer looks at further files. So does a chart, and a remote source.
		if l == nil || l.namesRemote || len(l.absent)+len(l.faults)+len(l.notes)+len(l.charts) > 0 || r.Tree.HasLinks(dir) {
			return false
		}
		return !edits.Touch(dir) && !edits.TouchAny(l.files) &&
			!slices.ContainsFunc(slices.Concat(l.childDirs(), l.pluginDirs), func(below string) bool {
				return edits.Touch(below) || r.Tree.HasLinks(below) || len(r.filesIn(below)) == 0
			})
	})
}

// Has reports whether the folder has a kustomization.
func (r *Reader) Has(dir string) bool { return r.layer(dir) != nil }

// File is the kustomization of a folder that has one.
func (r *Reader) File(dir string) string { return r.layer(dir).file }

// SwitchedOff lists the paths that a folder's kustomization has in comments.
func (r *Reader) SwitchedOff(dir string) []string {
	if l := r.layer(dir); l != nil {
		return l.switchedOff
	}
	return nil
}

// Leaves plans the kustomizations of these folders that no other lists: a base may be incomplete,
// and a component needs a parent. Claimed are the files of all, built or not.
func (r *Reader) Leaves(dirs []string) (plans []*build.Plan, claimed []string) {
	listed := map[string]bool{}
	layers := r.layersBelow(dirs)
	for _, l := range layers {
		claimed = append(append(claimed, l.files...), l.absent...)
		for _, child := range l.children {
			listed[child.dir] = true
		}
		for _, dir := range l.pluginDirs {
			listed[dir] = true
		}
	}
	for _, dir := range dirs {
		if l := r.layer(dir); l != nil && !l.component && !l.template && !listed[dir] {
			plans = append(plans, r.plan(dir, l))
		}
	}
	// The members of a cycle all list each other, so none is a leaf.
	for _, dir := range r.cycles(dirs) {
		plans = append(plans, r.plan(dir, r.layer(dir)))
	}
	return plans, claimed
}

// layersBelow returns the layers of the folders and all below them, each once.
func (r *Reader) layersBelow(dirs []string) []*layer {
	var layers []*layer
	seen := map[string]bool{"": true}
	for queue := slices.Clone(dirs); len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		if l := r.layer(queue[0]); l != nil {
			layers = append(layers, l)
			queue = append(queue, l.childDirs()...)
		}
	}
	return layers
}

// cycles returns one folder of each cycle.
func (r *Reader) cycles(dirs []string) (members []string) {
	open := map[string]bool{}
	var visit func(dir string)
	visit = func(dir string) {
		if isOpen, seen := open[dir]; seen || !r.Has(dir) {
			if isOpen && !slices.Contains(members, dir) {
				members = append(members, dir)
			}
			return
		}
		open[dir] = true
		for _, child := range r.layer(dir).childDirs() {
			visit(child)
		}
		open[dir] = false
	}
	for _, dir := range dirs {
		visit(dir)
	}
	return members
}

// Extend plans a folder as a deployer builds it. Changes are fields of a kustomization: lists and maps are
// added to the folder's own, and other values replace them. A folder with no kustomization has only these.
func (r *Reader) Extend(name, dir string, at source.Span, changes []value.Node) *build.Plan {
	empty := value.NewMap(nil, at)
	root, extended := &empty, &layer{dir: dir, at: at}
	if own := r.layer(dir); own != nil {
		if own.root == nil {
			return r.plan(name, own)
		}
		root, extended.file = own.root, own.file
		extended.notes = slices.DeleteFunc(slices.Clone(own.notes), func(note finding.Finding) bool { return note.Rule != finding.DuplicateKey })
	}
	for _, change := range changes {
		root = root.With(edited(root.Get(change.Key()), change))
	}
	r.fill(extended, root)
	return r.plan(name, extended)
}

func (r *Reader) plan(name string, top *layer) *build.Plan {
	layers := append([]*layer{top}, r.layersBelow(top.childDirs())...)
	plan := &build.Plan{Name: name, Dir: top.dir, Format: object.Kustomize}
	for _, l := range layers {
		plan.Files, plan.Absent = append(plan.Files, l.files...), append(plan.Absent, l.absent...)
	}
	slices.Sort(plan.Files)
	plan.Files = slices.Compact(plan.Files)
	plan.Fill = func(ctx context.Context, unit *object.Unit) {
		job := &overlay{Reader: r, top: top, layers: layers, inflated: map[*chart][]*object.Object{}}
		job.fill(ctx, unit)
	}
	return plan
}
