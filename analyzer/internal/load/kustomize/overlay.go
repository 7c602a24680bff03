package kustomize

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// overlay is one build: a kustomization, and all the layers below it.
type overlay struct {
	*Reader
	top    *layer
	layers []*layer
	// inflated holds the objects of each chart that was rendered.
	inflated map[*chart][]*object.Object
}

func (v *overlay) fill(ctx context.Context, unit *object.Unit) {
	unit.SecretSources = append(unit.SecretSources, v.collectSecrets)
	// The layers are shared, so what this build finds is gathered in one of its own.
	found := &layer{file: v.top.file, dir: v.top.dir, at: v.top.at}
	job := &render.Job{Dir: v.top.dir, Files: map[string]string{}}
	v.checkChildren(found, v.top, nil, map[*layer]bool{})
	for _, l := range v.layers {
		found.faults = append(found.faults, l.faults...)
		found.notes = append(found.notes, l.notes...)
		found.creators = append(found.creators, l.creators...)
		unit.Fetched = append(unit.Fetched, l.fetched...)
		v.addFiles(job, found, l)
		v.inflate(ctx, job, unit, found, l)
	}
	if v.top.empty && v.top == v.layer(v.top.dir) {
		found.fail(v.top.at, "this kustomization is empty, so Kustomize refuses it", emptyHelp)
	}
	unit.PossibleCreators = found.creators
	if unit.Faults = slices.Concat(found.faults, found.notes); len(found.faults) > 0 {
		return
	}
	var fragments []*object.Object
	inPart := slices.ContainsFunc(found.notes, isLeftOut)
	if inPart {
		fragments = v.leaveOutForeignEdits(job)
	}
	switch result := v.render(ctx, job); {
	case result.Failure == nil:
		lineages := v.addObjects(unit, result.Outputs)
		unit.Add(fragments...)
		if !inPart {
			unit.Faults = append(unit.Faults, v.unusedPatches(lineages)...)
		}
	case result.Failure.Cause == render.Aborted:
		unit.Faults = append(unit.Faults, build.Aborted(v.top.at, "the kustomization", result.Failure.Message))
	case v.mayLackForFailure(found, result.Failure.Message):
		for i := range unit.Faults {
			unit.Faults[i].Message = strings.Replace(unit.Faults[i].Message, checkedWithout, "the build cannot be checked without ", 1)
		}
		if unit.Rendering() == object.Rendered {
			unit.Faults = append(unit.Faults, build.Undecided(v.top.at,
				"the build was not checked, because it needs the objects of a chart that is not at hand",
				"Pipe the output of `kustomize build --enable-helm` to `klint check -`."))
		}
	default:
		unit.Faults = append(unit.Faults, v.explain(result.Failure.Message))
	}
}

const emptyHelp = `List its resources, write "resources: []", or remove it.`

// checkChildren finds the folders that Kustomize would refuse to enter. Above are the layers that lead to this one.
func (v *overlay) checkChildren(found, l *layer, above []*layer, checked map[*layer]bool) {
	if checked[l] || len(l.faults) > 0 {
		return
	}
	checked[l], above = true, append(above, l)
	for _, child := range l.children {
		if child.dir == "" {
			continue
		}
		below := v.layer(child.dir)
		fail := func(what, help string) {
			found.fail(child.entry.Span(), fmt.Sprintf("%q %s, so the build fails", child.entry, what), help)
		}
		switch {
		case below == nil:
			fail("is a folder with no kustomization.yaml", "Add one there, or list the folder's files.")
			found.faults[len(found.faults)-1].Missing = true
		case slices.ContainsFunc(above, func(parent *layer) bool { return tree.Within(parent.dir, child.dir) }):
			fail(
				"is or holds a folder that leads here, which Kustomize takes as a cycle",
				"Move what is shared to a folder of its own, and list that.",
			)
		case below.root != nil && below.component && !child.component:
			fail("is a Component, and is listed as a resource", "List it under components.")
		case below.root != nil && !below.component && child.component:
			fail("is no Component", "List it under resources, or give it kind: Component.")
		case below.empty:
			found.fail(below.at, "this kustomization is empty, so Kustomize refuses it", emptyHelp)
		default:
			v.checkChildren(found, below, above, checked)
		}
	}
}

func (v *overlay) addFiles(job *render.Job, found, l *layer) {
	spec, err := json.Marshal(l.spec)
	if err != nil {
		found.fail(l.at, "this kustomization cannot be passed to Kustomize: "+err.Error(), "Check its fields against Kustomize's reference.")
	}
	for name, file := range l.data {
		text, err := v.Text(file)
		if err != nil {
			found.faults = append(found.faults, build.Unreadable("build", file, err))
		}
		job.Files[name] = text
	}
	for _, child := range l.children {
		if child.file == "" {
			continue
		}
		resource := v.resource(child.file)
		found.faults, job.Files[child.file] = append(found.faults, resource.faults...), resource.tagged
		if resource.unreadable != "" {
			found.leaveOut(child.entry, fmt.Sprintf("%q", child.entry), resource.unreadable)
		}
	}
	for _, p := range l.patches {
		documents := p.read(v.Workspace)
		if manifest.HasDirectives(documents) {
			found.faults = append(
				found.faults,
				build.Undecided(
					l.spanOf(p.entry),
					"this patch is a template of another tool, so the build was not checked",
					"Check the files that the tool writes.",
				),
			)
			continue
		}
		for _, document := range documents {
			if document.Root == nil {
				found.faults = append(found.faults, document.Faults...)
			} else {
				found.notes = append(found.notes, document.Faults...)
			}
		}
		if p.file != "" {
			raw, _ := v.Text(p.file)
			found.faults = append(found.faults, encodingFaults(p.file, raw)...)
			job.Files[p.file] = source.Decode(job.Files[p.file])
		}
	}
	job.Files[l.jobFile()] = string(spec)
}

// addObjects returns the lineage of each object that went through the build.
func (v *overlay) addObjects(unit *object.Unit, outputs []render.Output) []*lineage {
	all := v.accumulate(v.top, nil)
	lineages := indexLineages(all)
	for _, output := range outputs {
		for _, document := range parse.Documents(v.top.at.File(), output.Text) {
			objects, _ := manifest.AppliedObjects(document.Root)
			for _, o := range objects {
				from := lineages.of(o, output.Source)
				from.place(o, v.top.at)
				from.restoreSchemas(o)
				if from.built != nil || len(from.names) == 0 {
					// Its way through the build is not known.
					from = &lineage{}
					all = append(all, from)
				}
				from.built = o
			}
			unit.Add(objects...)
		}
	}
	return all
}
