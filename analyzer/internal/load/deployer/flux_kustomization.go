package deployer

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

func (f *Follower) fluxKustomization(o *object.Object, holder *Holder) Result {
	spec := o.Get("spec")
	from, err := f.artifactOf(o, holder, spec.Get("sourceRef"), spec.Get("path"))
	if err != nil {
		return unavailable(o, err)
	}
	return from.adopt(f.fluxFolder(o, holder, from))
}

func (f *Follower) fluxFolder(o *object.Object, holder *Holder, from artifact) Result {
	spec := o.Get("spec")
	dir, otherwise := f.folder(o, from.checkout, spec.Get("path"), from.path)
	if otherwise != nil {
		return *otherwise
	}
	at := cmp.Or(spec.Get("path").Span(), o.Span())
	edits := slices.Concat(
		change("namespace", spec.Get("targetNamespace")),
		changes(spec, "namePrefix", "nameSuffix", "patches", "images"),
		f.components(dir, spec),
	)
	var found scan
	if !f.Kustomize.Has(dir) {
		found = f.scan(o, from, dir, at)
		edits = append(edits, listOf("resources", found.entries, at))
	}
	plan := f.Kustomize.Extend(unitName(o, dir), dir, at, edits)
	if from.copied && len(plan.Absent) > 0 {
		// The generator may have put the absent paths there.
		return notAtHand(o, "it needs files that only its ArtifactGenerator may put there")
	}
	if i := slices.IndexFunc(plan.Files, f.omits(from)); i >= 0 && from.doubt == "" {
		found.faults = append(found.faults, leftOutOfSource(o, plan.Files[i], at))
	}
	if len(found.faults) > 0 {
		plan.Absent = append(plan.Absent, f.ignoreFilesOf(from.root).names...)
	}
	variables := f.variablesOf(o, holder)
	plan.Files = append(plan.Files, found.strays...)
	slices.Sort(plan.Files)
	plan.Settings = variables.sources
	if from.copy != nil || from.definition.Get("spec", "ignore").IsSet() || from.definition.Get("spec", "include").IsSet() {
		plan.Settings = append(slices.Clip(plan.Settings), from.definition.Root)
	}
	plan.Variant = fmt.Sprint(variables.complete, from.doubt, len(found.faults))
	plan.NeedsNamespaces = !holder.Provisional
	plan.Then(func(unit *object.Unit) {
		unit.SecretSources = append(unit.SecretSources, secretsOf(append([]*value.Node{o.Root}, plan.Settings...)))
		unit.Faults = append(unit.Faults, found.faults...)
		unit.PossibleCreators = append(unit.PossibleCreators, found.creators...)
		variables.substituteIn(unit)
		for _, built := range unit.Objects {
			addMetadata(built, spec.Get("commonMetadata"))
			// An object of nothing but metadata, with a policy stated, hands its fields over to another manager.
			policy, isBare := built.FluxSetting("ssa"), built.Root.Without("apiVersion", "kind", "metadata").Len() == 0
			if strings.EqualFold(policy, "merge") || policy != "" && isBare {
				markFragment(built)
			}
		}
	})
	return planned(plan)
}

func leftOutOfSource(o *object.Object, name string, at source.Span) finding.Finding {
	message := fmt.Sprintf("the build needs %s, which Flux leaves out of its source, so %s applies nothing", name, o)
	fault := build.Failure(at, message, "Let it through in .sourceignore, or in the GitRepository's spec.ignore.")
	fault.Missing = true
	return fault
}

// markFragment is for an object that may hold only the fields that it changes. One that is whole is still checked as such.
func markFragment(o *object.Object) {
	if o.Role == object.Whole && !manifest.LooksWhole(o) && (!Is(o) || !hasSource(o)) {
		o.Role = object.Fragment
	}
}

// scan is what Flux finds in a folder with no kustomization.
type scan struct {
	// entries are each manifest below the folder, and each folder that has a kustomization, whole.
	entries []value.Node
	// strays are the YAML files that are no objects. One of them fails the build, and klint checks the rest.
	strays   []string
	faults   []finding.Finding
	creators []object.PossibleCreator
}

func (f *Follower) scan(o *object.Object, from artifact, dir string, at source.Span) (found scan) {
	omitted := f.omits(from)
	listed := map[string]bool{}
	files := f.deployedBelow(dir)
	isKept := func(name string) bool { return !omitted(name) }
	if len(files) > 0 && !slices.ContainsFunc(files, isKept) && from.doubt == "" {
		found.faults = append(found.faults, leftOutOfSource(o, dir, at))
	}
	for _, name := range files {
		entry, inChart := f.scannedAs(dir, name)
		if entry == name && !hasExtension(name, ".yaml", ".yml") || omitted(name) || listed[entry] {
			continue
		}
		listed[entry] = true
		switch {
		case inChart:
			found.addStray(o, path.Join(entry, helm.FileName))
		case entry != name || f.isManifest(name):
			found.entries = append(found.entries, value.NewScalar(value.String, "./"+tree.Relative(entry, dir), at))
		case f.isStray(name):
			found.addStray(o, name)
		}
	}
	for _, folder := range includedFolders(from.root, from.definition) {
		if tree.Within(folder, dir) {
			what := "the source that is included at " + folder
			found.faults = append(found.faults, build.Undecided(at, "the build was checked without "+what, pipeItIn))
			found.creators = append(found.creators, object.PossibleCreator{What: what, At: at})
		}
	}
	return found
}

// scannedAs gives the outermost kustomization or chart below dir that holds a file, or else the file itself.
func (f *Follower) scannedAs(dir, name string) (entry string, isChart bool) {
	entry = name
	for folder := path.Dir(name); folder != dir; folder = path.Dir(folder) {
		if hasKustomization := f.Kustomize.Has(folder); hasKustomization || f.isWalked(path.Join(folder, helm.FileName)) {
			entry = folder
			isChart = !hasKustomization
		}
	}
	return entry, isChart
}

// isStray reports whether a file that does not look like an object surely holds something else. Comments alone are fine.
func (f *Follower) isStray(name string) bool {
	if text, _ := f.Text(name); !build.IsText(text) || f.IsLFSPointer(name) {
		return false
	}
	return slices.ContainsFunc(f.Documents(name), func(document parse.Document) bool {
		root := document.Root
		isNamed := root.Get("metadata", "name").IsSet() || strings.HasSuffix(root.Get("kind").Text(), "List")
		return root == nil || (root.Len() > 0 || root.Kind() == value.String) && (!root.Get("kind").IsSet() || !isNamed)
	})
}

func (s *scan) addStray(o *object.Object, name string) {
	fault := build.Failure(source.Start(name),
		"this file is no Kubernetes object, so Flux fails on the folder that holds it",
		"With no kustomization.yaml, Flux decodes every YAML file below the path. Add one, move the file, or list it in .sourceignore.")
	fault.Related = []source.Related{{Message: o.String() + " applies the folder", At: cmp.Or(o.Get("spec", "path").Span(), o.Span())}}
	s.strays = append(s.strays, name)
	s.faults = append(s.faults, fault)
}

// addMetadata sets commonMetadata, which unlike Kustomize's labels never reaches pods or selectors.
func addMetadata(o *object.Object, common *value.Node) {
	for section, pairs := range common.Fields() {
		merged := o.Get("metadata", section)
		if !merged.IsSet() {
			merged = pairs
		}
		for _, pair := range pairs.Fields() {
			if merged.Kind() == value.Map {
				merged = merged.With(*pair)
			}
		}
		if o.Get("metadata").Kind() == value.Map && (section == "labels" || section == "annotations") {
			o.Root = o.Root.With(*o.Get("metadata").With(*merged))
		}
	}
}
