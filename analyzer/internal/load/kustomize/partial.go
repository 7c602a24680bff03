package kustomize

import (
	"encoding/json"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// A build that lacks a part, such as a remote base, goes on without the edits that are meant for that part.

func isLeftOut(note finding.Finding) bool { return note.Rule == finding.RenderFailed }

// leaveOutForeignEdits takes out of the job what Kustomize would refuse for want of its target. It returns
// the merge patches among that as fragments, since a wrong value in one stays wrong.
func (v *overlay) leaveOutForeignEdits(job *render.Job) (fragments []*object.Object) {
	made := map[[2]string]bool{}
	names := map[string]bool{}
	for _, g := range v.accumulate(v.top, nil) {
		if g.generator != nil && g.generator.merges {
			continue
		}
		for _, name := range g.names {
			made[[2]string{g.kind, name}] = true
			names[name] = true
		}
	}
	lacksBase := func(kind string, args types.GeneratorArgs) bool {
		return merges(args) && !made[[2]string{kind, args.Name}]
	}
	for _, l := range v.layers {
		spec := l.spec
		spec.Replicas = slices.DeleteFunc(slices.Clone(spec.Replicas), func(r types.Replica) bool { return !names[r.Name] })
		spec.ConfigMapGenerator = slices.DeleteFunc(slices.Clone(spec.ConfigMapGenerator), func(args types.ConfigMapArgs) bool {
			return lacksBase(kinds.ConfigMap.Kind, args.GeneratorArgs)
		})
		spec.SecretGenerator = slices.DeleteFunc(slices.Clone(spec.SecretGenerator), func(args types.SecretArgs) bool {
			return lacksBase(kinds.Secret.Kind, args.GeneratorArgs)
		})
		spec.Patches = nil
		for i, listed := range l.spec.Patches {
			// The patches of the spec come first among the layer's, in the same order.
			kept, foreign := v.splitPatch(listed, l.patches[i], made)
			spec.Patches = append(spec.Patches, kept...)
			fragments = append(fragments, foreign...)
		}
		// The same spec was written without an error when the job was made.
		text, _ := json.Marshal(spec)
		job.Files[l.jobFile()] = string(text)
	}
	return fragments
}

// splitPatch divides the documents of a patch by whether the build has the object that each names.
func (v *overlay) splitPatch(listed types.Patch, p *patch, made map[[2]string]bool) (kept []types.Patch, foreign []*object.Object) {
	if listed.Target != nil {
		return []types.Patch{listed}, nil
	}
	// Builds share the documents that the patch keeps, and an object must be its unit's own.
	for _, document := range p.parse(v.Workspace) {
		root := document.Root
		if root.Kind() != value.Map || made[[2]string{root.Get("kind").Text(), root.Get("metadata", "name").Text()}] {
			kept = append(kept, types.Patch{Patch: build.JSON(root), Options: listed.Options})
			continue
		}
		fragment := object.New(root)
		fragment.Role = object.Fragment
		fragment.IsPatch = true
		if root.Get("$patch") != nil {
			fragment.Role = object.Opaque
		}
		foreign = append(foreign, fragment)
	}
	if len(foreign) == 0 {
		return []types.Patch{listed}, nil
	}
	return kept, foreign
}

// lacksObject matches the errors by which Kustomize says that the build has no such object.
var lacksObject = lazy.Regexp(`no (matches|resource matches)|failed to find unique target|nothing selected by|` +
	`does not exist; cannot merge|does not match a config|cannot be mapped to a field in the set`)

// mayLackForFailure reports whether what was left out of a build could mend its failure.
func (v *overlay) mayLackForFailure(found *layer, message string) bool {
	leftOut := 0
	for _, note := range found.notes {
		if isLeftOut(note) {
			leftOut++
		}
	}
	resources := found.absentResources
	for _, l := range v.layers {
		resources += l.absentResources
	}
	// A patch, a component or a plugin may change anything but the resource files themselves.
	lacksEdits := leftOut > resources && !failedFile().MatchString(message)
	return lacksEdits || leftOut > 0 && lacksObject().MatchString(message)
}
