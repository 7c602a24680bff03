package load

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/load/kustomize"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/standing"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// decideStanding tells package standing what the readers saw, and gives its answer to each build and plain file.
func (c *catalog) decideStanding(files []*file) {
	automation := standing.NewAutomation(c.possibleScripts(files), c.decoded)
	layout := c.layout(files)
	patches := findPatches(files)
	ofFile := map[*file]*standing.Subject{}
	var subjects []*standing.Subject
	for _, f := range files {
		if f.holdsManifests() || f.manifest.Skipped == manifest.Template {
			c.noteApplier(f, automation)
			ofFile[f] = &standing.Subject{Path: f.name, Against: c.evidenceAgainst(f, patches[f], layout)}
			subjects = append(subjects, ofFile[f])
		}
	}
	ofEntry := map[*entry]*standing.Subject{}
	for _, e := range slices.Concat(c.roots, c.builds) {
		switch {
		case ofEntry[e] != nil:
		case ofFile[e.file] != nil:
			ofEntry[e] = ofFile[e.file]
		default:
			ofEntry[e] = c.subjectOf(e)
			subjects = append(subjects, ofEntry[e])
		}
	}
	for e, subject := range ofEntry {
		subject.AppliesItself = subject.AppliesItself || e.bootstrap != nil
		subject.MayDeploy = e.mayApply
		for _, deployed := range e.deploys {
			subject.Deploys = append(subject.Deploys, ofEntry[deployed])
		}
	}
	standing.Decide(subjects, standing.Evidence{Declared: c.Settings.Deployed.Holds, Automation: automation})
	for e, subject := range ofEntry {
		e.standing = subject.Standing
	}
	for f, subject := range ofFile {
		f.standing = subject.Standing
	}
}

// giveStanding hands a build's standing to its unit. Where it is parked, a placeholder excuses broken YAML.
func (c *catalog) giveStanding(e *entry) {
	if e.unit.Standing = e.standing; !e.unit.IsParked() {
		return
	}
	e.unit.Faults = slices.Clone(e.unit.Faults)
	for i, fault := range e.unit.Faults {
		if fault.Rule == finding.SyntaxError && manifest.IsTemplate(c.Documents(fault.At.File())) {
			e.unit.Faults[i].Missing = true
		}
	}
}

func (c *catalog) subjectOf(e *entry) *standing.Subject {
	if e.Plan == nil {
		// This holds deployers and is no manifest: a Helmfile, a state, or a file that its own deployers apply.
		return &standing.Subject{Path: e.replacedWith}
	}
	subject := &standing.Subject{Path: e.Dir, IsBuild: true, IsChart: e.Format == object.Helm, OfDeployer: e.identity != ""}
	subject.IsAbsent = subject.OfDeployer && c.isAbsent(e.Dir)
	for _, name := range e.Files {
		if kustomize.IsFileName(name) || path.Base(name) == helm.FileName {
			subject.Folders = append(subject.Folders, path.Dir(name))
		}
	}
	switch {
	case c.switchedOff[e.Dir] != "":
		subject.Against = c.switchedOff[e.Dir]
	case c.lacksMostFiles(e):
		subject.Against = standing.Incomplete
	}
	return subject
}

// lacksMostFiles tells a layer for files that are put there later from a slip, which loses one or two, or those of other folders.
func (c *catalog) lacksMostFiles(e *entry) bool {
	const slip = 2
	absent := 0
	for _, name := range e.Absent {
		if tree.Within(name, e.Dir) && c.isAbsent(name) {
			absent++
		}
	}
	return absent > max(slip, len(e.Files))
}

func (c *catalog) isAbsent(name string) bool {
	_, _, err := c.Find(".", name)
	return errors.Is(err, fs.ErrNotExist)
}

// possibleScripts leaves out the files that are known to be something else, so that they are not read twice.
func (c *catalog) possibleScripts(files []*file) []string {
	otherYAML := map[string]bool{}
	for _, f := range files {
		otherYAML[f.name] = len(f.manifest.Objects)+len(f.units) == 0
	}
	return slices.DeleteFunc(slices.Clone(c.Files), func(name string) bool { return isManifestName(name) && !otherYAML[name] })
}

// noteApplier reads a file again that was taken for a template, if a script applies it with nothing filled in.
func (c *catalog) noteApplier(f *file, automation *standing.Automation) {
	f.applier = automation.ApplierOf(f.name)
	if f.applier != "" && f.manifest.Skipped == manifest.Template && isManifestName(f.name) {
		f.text = c.decoded(f.name)
		c.request.takeManifest(f, manifest.ReadApplied(parse.Documents(f.name, f.text)))
	}
}

func (c *catalog) evidenceAgainst(f *file, isPatch bool, layout layout) string {
	switch {
	case isPatch:
		return standing.Patch
	case c.switchedOff[f.name] != "":
		return c.switchedOff[f.name]
	case layout.surrounds(f.name):
		return standing.Unlisted
	case isBackup(f.manifest.Objects):
		return standing.Backup
	}
	return ""
}

// isBackup knows the output of `kubectl get` by the fields that only a server sets. It tells what ran on that day.
// A single deployer may have been exported in order to be applied again.
func isBackup(objects []*object.Object) bool {
	exported := 0
	for _, o := range objects {
		isDeployer := o.GroupKind == kinds.FluxKustomization || o.GroupKind == kinds.Application
		if isDeployer && o.Get("metadata", "uid").IsSet() && o.Get("status").IsSet() {
			exported++
		}
	}
	return exported > 1
}

// withoutTestInputs skips the files that a test harness holds or names, unless the user names them.
func (in *Input) withoutTestInputs(files []*file) []*file {
	inputs := map[string]bool{}
	for _, f := range files {
		for _, input := range f.testInputs {
			inputs[input] = true
		}
	}
	request := in.catalog.request
	return slices.DeleteFunc(files, func(f *file) bool {
		for name := f.name; name != "." && len(inputs) > 0 && f.holdsManifests(); name = path.Dir(name) {
			if request.names(name) || request.Settings.Deployed.Holds(name) {
				return false
			}
			if inputs[name] {
				in.Skipped = append(in.Skipped, finding.Skip{File: f.name, Reason: "input of a test harness"})
				in.SetAside = append(in.SetAside, f.name)
				return true
			}
		}
		return false
	})
}
