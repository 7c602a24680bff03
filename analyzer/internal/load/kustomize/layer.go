package kustomize

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// layer is one kustomization, with what it names found in the tree.
type layer struct {
	dir, file string
	// at is where a fault of the whole kustomization is reported.
	at source.Span
	// root is nil if the file does not parse.
	root *value.Node
	// spec is what Kustomize is given: without all that cannot be had offline.
	spec                       types.Kustomization
	component, template, empty bool

	children   []child
	patches    []*patch
	generators []*generator
	charts     []*chart
	// data maps the other paths that Kustomize will read to the files that hold their content.
	data map[string]string
	// pluginDirs are kustomizations that only list this one's transformers.
	pluginDirs []string
	// switchedOff are the paths that it lists in comments.
	switchedOff   []string
	files, absent []string

	// fetched are the copies that it reads. namesRemote is also true if it has none of a source.
	fetched     []object.FetchedSource
	namesRemote bool

	// absentResources counts the entries that were left out and only add objects.
	absentResources int

	// faults stop a build. Notes do not, and creators stand for what was left out.
	faults, notes []finding.Finding
	creators      []object.PossibleCreator
}

// child is an entry of resources, bases or components: a file, or a folder with a kustomization.
type child struct {
	entry     *value.Node
	file, dir string
	component bool
}

func (l *layer) childDirs() (dirs []string) {
	for _, child := range l.children {
		if child.dir != "" {
			dirs = append(dirs, child.dir)
		}
	}
	return dirs
}

// jobFile is where Kustomize finds the layer, whatever the file is called in the tree.
func (l *layer) jobFile() string { return path.Join(l.dir, fileNames[0]) }

// layer returns nil for a folder with no kustomization.
func (r *Reader) layer(dir string) *layer {
	return r.layers.Get(dir, func() *layer {
		found := r.filesIn(dir)
		if len(found) == 0 {
			return nil
		}
		l := &layer{dir: dir, file: found[0], at: source.Start(found[0])}
		if !r.read(l) {
			return nil
		}
		if len(found) > 1 {
			l.files = append(l.files, found[1:]...)
			l.fail(
				source.Start(found[1]),
				"this folder has a second kustomization, "+path.Base(found[0])+", so Kustomize builds neither",
				"Keep only one of them.",
			)
		}
		return l
	})
}

func (r *Reader) filesIn(dir string) (found []string) {
	entries, _ := r.Tree.ReadDir(dir)
	for _, entry := range entries {
		if !IsFileName(entry.Name()) {
			continue
		}
		if name, info, err := r.Find(dir, entry.Name()); err == nil && !info.IsDir() {
			found = append(found, name)
		}
	}
	return found
}

// read reports false for a Kubernetes object in a file of that name, as Flux's Kustomization often is.
func (r *Reader) read(l *layer) bool {
	text, err := r.Text(l.file)
	if err != nil {
		l.files = []string{l.file}
		l.faults = append(
			l.faults,
			build.Undecided(l.at, "this kustomization cannot be read: "+build.Reason(err), "Check the file's permissions and size."),
		)
		return true
	}
	documents := r.Documents(l.file)
	if len(documents) == 0 {
		nothing := value.NewMap(nil, l.at)
		documents = []parse.Document{{Root: &nothing}}
	}
	content := manifest.Read(documents[:1], true)
	root := documents[0].Root
	switch {
	case len(content.Objects) > 0 && !strings.HasPrefix(root.Get("apiVersion").Text(), "kustomize.config") && root.Get("spec") != nil:
		return false
	case content.Skipped == manifest.Template:
		l.template = true
		l.faults = append(
			l.faults,
			build.Undecided(l.at, "this kustomization is a template of another tool, so it was not built", "Check the files that the tool writes."),
		)
	case root == nil:
		l.faults = documents[0].Faults
	case len(encodingFaults(l.file, text)) > 0:
		l.faults = encodingFaults(l.file, text)
	default:
		for _, fault := range documents[0].Faults {
			if fault.Rule == finding.DuplicateKey {
				// Kustomize refuses a repeated key in a resource, but not in a kustomization.
				fault.Message = strings.TrimSuffix(fault.Message, ", which Kustomize refuses")
				l.notes = append(l.notes, fault)
			}
		}
		r.fill(l, root)
		for _, entry := range commentedEntry().FindAllStringSubmatch(text, -1) {
			l.switchedOff = append(l.switchedOff, path.Join(l.dir, entry[1]))
		}
		return true
	}
	l.files = []string{l.file}
	r.claimWords(l, text)
	return true
}

var commentedEntry = lazy.Regexp(`(?m)^[ \t]*#[# \t]*- +(?:path: +)?([\w./-]+)`)

// fill decodes a kustomization as Kustomize does, and finds what it names.
func (r *Reader) fill(l *layer, root *value.Node) {
	l.root, l.data = root, map[string]string{}
	if l.file != "" {
		l.files = []string{l.file}
	}
	l.component = root.Get("kind").Str() == types.ComponentKind
	decoder := json.NewDecoder(strings.NewReader(build.JSON(root)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&l.spec); err != nil {
		l.refuse(err)
		root.Walk(func(node *value.Node) bool { r.claimWords(l, node.Text()); return true })
		return
	}
	l.empty = l.spec.CheckEmpty() != nil
	l.spec.FixKustomization()
	for _, problem := range l.spec.EnforceFields() {
		key, _, _ := strings.Cut(problem, " ")
		l.fail(l.spanOf(field(root, key)), "Kustomize refuses this file: "+problem, "Correct it, or leave it out.")
	}
	r.findEntries(l)
}

// refuse explains why a kustomization does not fit Kustomize's type for it.
func (l *layer) refuse(err error) {
	if quoted, found := strings.CutPrefix(err.Error(), "json: unknown field "); found {
		key, _ := strconv.Unquote(quoted)
		node := cmp.Or(l.root.Get(key), search(l.root, func(node *value.Node) bool { return node.Key() == key }))
		help := "Remove it, or check its spelling and indentation."
		if known, found := nearmiss.Nearest(key, commonFields); found && known != key {
			help = fmt.Sprintf("Did you mean %q?", known)
		}
		l.fail(cmp.Or(node.KeySpan(), l.at), fmt.Sprintf("a kustomization has no field %q here, so Kustomize refuses it", key), help)
		return
	}
	mistyped, found := errors.AsType[*json.UnmarshalTypeError](err)
	if !found || mistyped.Field == "" {
		l.fail(l.at, "Kustomize refuses this file, which is no map of a kustomization's fields", "Start it with apiVersion, kind and resources.")
		return
	}
	node := findMistyped(l.root, mistyped)
	if node.IsUnknown() {
		l.faults = append(
			l.faults,
			build.Undecided(
				node.Span(),
				"this kustomization cannot be built until the placeholder here is filled in",
				"Check the output of the tool that fills it in.",
			),
		)
		return
	}
	help := "Give it the type that Kustomize's reference states; put a number or a boolean in quotes where text is due."
	if mistyped.Field == "patches" && mistyped.Value == "string" {
		help = `Write the entry as "path: FILE": since version 5, Kustomize takes no bare file name here.`
	}
	l.fail(l.spanOf(node), fmt.Sprintf("Kustomize takes no %s in %s, so it refuses this kustomization", mistyped.Value, mistyped.Field), help)
}

var commonFields = []string{
	"resources", "components", "patches", "namespace", "namePrefix", "nameSuffix", "images", "labels", "replicas", "replacements",
	"commonLabels", "commonAnnotations", "configMapGenerator", "secretGenerator", "generatorOptions", "transformers",
}

// findMistyped has only the decoder's path to go by, which has no indexes.
func findMistyped(root *value.Node, mistyped *json.UnmarshalTypeError) *value.Node {
	steps := strings.Split(mistyped.Field, ".")
	section := field(root, steps[0])
	hasType := func(node *value.Node) bool {
		name := map[value.Kind]string{
			value.Bool: "bool", value.Int: "number", value.Float: "number", value.Map: "object", value.List: "array",
		}[node.Kind()]
		return node.IsSet() && strings.HasPrefix(mistyped.Value, cmp.Or(name, "string"))
	}
	var found *value.Node
	search(section, func(node *value.Node) bool {
		if strings.EqualFold(node.Key(), steps[len(steps)-1]) {
			found = search(node, hasType)
		}
		return found != nil
	})
	return cmp.Or(found, section)
}

func (l *layer) fail(at source.Span, message, help string) {
	l.faults = append(l.faults, build.Failure(at, message, help))
}

func (l *layer) spanOf(node *value.Node) source.Span { return cmp.Or(node.Span(), l.at) }

// field ignores case, as Kustomize does.
func field(node *value.Node, key string) *value.Node {
	for name, found := range node.Fields() {
		if strings.EqualFold(name, key) {
			return found
		}
	}
	return nil
}

func search(root *value.Node, matches func(*value.Node) bool) (found *value.Node) {
	root.Walk(func(node *value.Node) bool {
		if found == nil && matches(node) {
			found = node
		}
		return found == nil
	})
	return found
}
