package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// findEntries rewrites every path of the spec. Kustomize itself fetches whatever looks like an
// address, and no option stops it, so it is given only paths that were found in the tree and start with a dot.
func (r *Reader) findEntries(l *layer) {
	spec := &l.spec
	spec.Resources, spec.Components = nil, nil
	for _, key := range []string{"resources", "bases"} {
		for entry := range field(l.root, key).Items() {
			r.addChild(l, entry, false)
		}
	}
	for entry := range field(l.root, "components").Items() {
		r.addChild(l, entry, true)
	}
	for i := range spec.ConfigMapGenerator {
		r.addGenerator(l, kinds.ConfigMap, &spec.ConfigMapGenerator[i].GeneratorArgs, field(l.root, "configMapGenerator").Index(i))
	}
	for i := range spec.SecretGenerator {
		r.addGenerator(l, kinds.Secret, &spec.SecretGenerator[i].GeneratorArgs, field(l.root, "secretGenerator").Index(i))
	}
	r.findPatches(l)
	spec.Crds = r.dataFiles(l, spec.Crds, field(l.root, "crds"))
	spec.Configurations = r.dataFiles(l, spec.Configurations, field(l.root, "configurations"))
	replacements := spec.Replacements[:0]
	for i, replacement := range spec.Replacements {
		if r.rewrite(l, &replacement.Path, field(field(l.root, "replacements").Index(i), "path")) {
			replacements = append(replacements, replacement)
		}
	}
	spec.Replacements = replacements
	if schema, named := spec.OpenAPI["path"]; named {
		if spec.OpenAPI = nil; r.rewrite(l, &schema, field(l.root, "openapi")) {
			spec.OpenAPI = map[string]string{"path": schema}
		}
	}
	spec.Generators, spec.Transformers = r.plugins(l, field(l.root, "generators")), r.plugins(l, field(l.root, "transformers"))
	// Validators change nothing.
	spec.Validators = nil
	r.findCharts(l)
	l.modernize()
}

// modernize avoids the warnings that Kustomize prints for old fields, and what would change the order of its output.
//
//nolint:staticcheck // Users still write the deprecated fields.
func (l *layer) modernize() {
	spec := &l.spec
	if spec.CommonLabels != nil {
		spec.Labels = append(spec.Labels, types.Label{Pairs: spec.CommonLabels, IncludeSelectors: true})
	}
	spec.CommonLabels, spec.SortOptions, spec.BuildMetadata = nil, nil, nil
	// Kustomize refuses a kustomization that is empty, as this one may be by now.
	spec.MetaData = &types.ObjectMeta{Name: "klint"}
}

func (r *Reader) addChild(l *layer, entry *value.Node, component bool) {
	if notes := len(l.notes); !component {
		defer func() { l.absentResources += len(l.notes) - notes }()
	}
	name, info := r.locate(l, entry.Text(), entry)
	found := child{entry: entry, component: component}
	switch {
	case name == "":
		return
	case info.IsDir() && len(r.filesIn(name)) == 0 && r.LeftOut(path.Join(name, fileNames[0])):
		l.leaveOut(entry, fmt.Sprintf("the folder %q", entry), "whose content is not in this checkout")
		return
	case info.IsDir():
		found.dir = name
	case component:
		l.files = append(l.files, name)
		l.fail(
			entry.Span(),
			fmt.Sprintf("the component %q is a file, so the build fails", entry),
			"Name the component's folder, or list the file under resources.",
		)
		return
	default:
		found.file = name
		l.files = append(l.files, name)
	}
	l.children = append(l.children, found)
	if component {
		l.spec.Components = append(l.spec.Components, l.relative(name))
	} else {
		l.spec.Resources = append(l.spec.Resources, l.relative(name))
	}
}

func (l *layer) relative(name string) string {
	// Both are relative to the tree, so this cannot fail.
	relative, _ := filepath.Rel(l.dir, name)
	return "./" + filepath.ToSlash(relative)
}

var address = lazy.Regexp(`(?i)^(git::|[a-z][a-z0-9+.-]*://|https?:|[a-z][a-z0-9-]*@[^/]*[:/]|github\.com[:/])|\?(ref|version)=`)

// locate finds what an entry names. Where it returns no name, it has recorded why.
func (r *Reader) locate(l *layer, entry string, node *value.Node) (string, fs.FileMode) {
	node = cmp.Or(node, l.root)
	if address().MatchString(entry) {
		return r.locateRemote(l, entry, node, true)
	}
	name, info, err := r.Find(l.dir, entry)
	if written := path.Join(l.dir, entry); err != nil || name != written {
		l.absent = append(l.absent, written)
	}
	isPointer := err == nil && info.IsRegular() && r.IsLFSPointer(name)
	if err == nil && entry != "" && !isPointer {
		return name, info
	}
	what := fmt.Sprintf("%q", entry)
	switch {
	case isPointer:
		l.leaveOut(node, what, build.NotFetchedByLFS)
	case entry == "":
		l.fail(l.spanOf(node), "this entry is empty, so the build fails", "Give it a path, or remove it.")
	case errors.Is(err, tree.ErrOutside):
		l.leaveOut(node, what, "which lies outside the repository")
	case errors.Is(err, fs.ErrPermission):
		l.leaveOut(node, what, "which cannot be read")
	case value.HasPlaceholder(entry) || value.HasFillInMarker(entry):
		l.leaveOut(node, what, "whose path is filled in later")
	case r.LeftOut(name):
		l.leaveOut(node, what, "which is kept out of the repository")
	case errors.Is(err, fs.ErrNotExist) && r.WriterOf(name) != "":
		l.leaveOut(node, what, "which "+r.WriterOf(name)+" writes")
	case errors.Is(err, fs.ErrNotExist):
		l.faults = append(l.faults, r.absentEntry(l.spanOf(node), what, name))
	default:
		l.fail(l.spanOf(node), what+" cannot be read ("+build.Reason(err)+"), so the build fails", "Name a regular file or a folder.")
	}
	return "", 0
}

// absentEntry reports a path that does not exist. With a file of nearly that name beside it, it is wrong and not only missing.
func (r *Reader) absentEntry(at source.Span, what, absent string) finding.Finding {
	fault := build.Lacking(at, what+" does not exist, so the build fails", "Correct the path, add the file, or remove the entry.")
	entries, _ := r.Tree.ReadDir(path.Dir(absent))
	stem := func(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }
	for _, entry := range entries {
		if strings.EqualFold(stem(entry.Name()), stem(absent)) || nearmiss.Typo(stem(absent), stem(entry.Name())) {
			return build.Failure(at, fault.Message, fmt.Sprintf("Did you mean %q?", entry.Name()))
		}
	}
	return fault
}

const checkedWithout = "the build was checked without "

// leaveOut builds the rest without an entry, which may then be the creator of anything.
func (l *layer) leaveOut(node *value.Node, what, why string) {
	at := l.spanOf(node)
	l.notes = append(l.notes, build.Undecided(at, checkedWithout+what+", "+why,
		"To check all of it, pipe the output of `kustomize build` to `klint check -`."))
	l.creators = append(l.creators, object.PossibleCreator{What: what + " of " + cmp.Or(l.file, l.dir), At: at})
}

// rewrite points a path at a file that Kustomize is given as it stands. An empty path is left alone.
func (r *Reader) rewrite(l *layer, entry *string, node *value.Node) bool {
	if *entry == "" {
		return true
	}
	name := r.dataFile(l, *entry, node)
	if name != "" {
		*entry = l.relative(name)
	}
	return name != ""
}

// locateFile is locate for an entry that Kustomize never takes as a repository.
func (r *Reader) locateFile(l *layer, entry string, node *value.Node) (string, fs.FileMode) {
	if address().MatchString(entry) {
		return r.locateRemote(l, entry, cmp.Or(node, l.root), false)
	}
	return r.locate(l, entry, node)
}

func (r *Reader) dataFile(l *layer, entry string, node *value.Node) string {
	name, info := r.locateFile(l, entry, node)
	if name == "" {
		return ""
	}
	if info.IsDir() {
		l.fail(l.spanOf(node), fmt.Sprintf("%q is a folder, where Kustomize needs a file", entry), "Name each file.")
		return ""
	}
	l.files, l.data[name] = append(l.files, name), name
	return name
}

func (r *Reader) dataFiles(l *layer, entries []string, list *value.Node) (kept []string) {
	for i, entry := range entries {
		if r.rewrite(l, &entry, cmp.Or(list.Index(i), list)) {
			kept = append(kept, entry)
		}
	}
	return kept
}

// claimWords claims the files and bases that text names, for text that is not understood. They would
// otherwise be checked as if they were whole.
func (r *Reader) claimWords(l *layer, text string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'[],=", r) }) {
		if name, info, err := r.Find(l.dir, word); err == nil && !info.IsDir() {
			l.files = append(l.files, name)
		} else if err == nil && len(l.faults) > 0 && !tree.Within(l.dir, name) && len(r.filesIn(name)) > 0 {
			l.children = append(l.children, child{dir: name})
		}
	}
}
