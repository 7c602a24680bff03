package kustomize

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// patch is a merge patch or a JSON patch. With no file, entry holds its text.
type patch struct {
	entry, target *value.Node
	file          string
	// precedesNamespace is true of those that Kustomize applies before the namespace of their own kustomization.
	precedesNamespace bool

	once      sync.Once
	documents []parse.Document
	// patterns holds the fields of the target that are regular expressions.
	patterns map[string]*regexp.Regexp
}

// findPatches also turns patchesStrategicMerge into patches, which do the same in the same order.
//
//nolint:staticcheck // Users still write the deprecated fields.
func (r *Reader) findPatches(l *layer) {
	spec := &l.spec
	var merges []types.Patch
	for entry := range field(l.root, "patchesStrategicMerge").Items() {
		merge := types.Patch{Path: entry.Text()}
		if isInline(entry.Text()) {
			merge = types.Patch{Patch: entry.Text()}
		}
		if r.addPatch(l, &merge, entry, nil) {
			merges = append(merges, merge)
		}
	}
	keep := func(patches []types.Patch, entries *value.Node) (kept []types.Patch) {
		for i, listed := range patches {
			entry := entries.Index(i)
			if r.addPatch(l, &listed, cmp.Or(field(entry, "path"), field(entry, "patch"), entry), field(entry, "target")) {
				kept = append(kept, listed)
			}
		}
		return kept
	}
	spec.Patches, spec.PatchesStrategicMerge = slices.Concat(merges, keep(spec.Patches, field(l.root, "patches"))), nil
	for _, p := range l.patches {
		p.precedesNamespace = true
	}
	spec.PatchesJson6902 = keep(spec.PatchesJson6902, field(l.root, "patchesJson6902"))
}

func (r *Reader) addPatch(l *layer, listed *types.Patch, entry, target *value.Node) bool {
	added := &patch{entry: entry, target: target}
	if listed.Path != "" {
		if added.file = r.dataFile(l, listed.Path, entry); added.file == "" {
			return false
		}
		listed.Path = l.relative(added.file)
	}
	l.patches = append(l.patches, added)
	return true
}

// read parses the patch when a build first needs it.
func (p *patch) read(files *build.Workspace) []parse.Document {
	p.once.Do(func() {
		p.documents = p.parse(files)
		for _, document := range p.documents {
			if strings.Contains(field(p.target, "kind").Text(), "Secret") {
				manifest.Hide(document)
			}
		}
		p.patterns = map[string]*regexp.Regexp{}
		for _, key := range []string{"kind", "group", "version", "name", "namespace"} {
			if text := field(p.target, key).Text(); text != "" {
				p.patterns[key], _ = regexp.Compile("^(?:" + text + ")$")
			}
		}
	})
	return p.documents
}

func (p *patch) parse(files *build.Workspace) []parse.Document {
	if p.file == "" {
		return parse.Embedded(p.entry, p.entry.Text())
	}
	text, _ := files.Text(p.file)
	return build.Parse(p.file, text)
}

// edits returns what the patch sets in an object that has had these names, the last edit first.
func (p *patch) edits(o *object.Object, names []string) (edits []edit) {
	if p.target.IsSet() && !p.selects(o, names) {
		return nil
	}
	for _, document := range p.documents {
		root := document.Root
		if root.Kind() == value.Map &&
			(p.target.IsSet() || root.Get("kind").Text() == o.Kind && slices.Contains(names, root.Get("metadata", "name").Text())) {
			edits = append(edits, edit{node: root, patch: true})
		}
		for operation := range root.Items() {
			if content := operation.Get("value"); content != nil && operation.Get("op").Str() != "test" {
				edits = append(edits, edit{node: content, pending: pointerSteps(operation.Get("path").Text()), patch: true})
			}
		}
	}
	slices.Reverse(edits)
	return edits
}

func (p *patch) selects(o *object.Object, names []string) bool {
	matches := func(key string, texts ...string) bool {
		return p.patterns[key] == nil || slices.ContainsFunc(texts, p.patterns[key].MatchString)
	}
	return matches("kind", o.Kind) && matches("group", o.Group) && matches("name", names...) &&
		selectorFits(field(p.target, "labelSelector"), o.Labels()) &&
		selectorFits(field(p.target, "annotationSelector"), o.Get("metadata", "annotations"))
}

func selectorFits(selector, pairs *value.Node) bool {
	if !selector.IsSet() {
		return true
	}
	parsed, err := labels.Parse(selector.Text())
	return err == nil && parsed.Matches(labelSet(pairs))
}

func labelSet(pairs *value.Node) labels.Set {
	set := labels.Set{}
	for key, content := range pairs.Fields() {
		set[key] = content.Text()
	}
	return set
}

func pointerSteps(pointer string) []string {
	steps := strings.Split(pointer, "/")[1:]
	for i, step := range steps {
		steps[i] = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
	}
	return steps
}
