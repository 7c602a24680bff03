package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

const needsVersion = "the configuration must have `version: 1`"

// Read reads a configuration file. root is the folder of the tree to which its globs and charts are
// relative. The error has a line for each fault of the file.
func Read(files tree.Overlay, file, root string) (*Settings, error) {
	text, err := files.Text(file)
	if err != nil {
		return nil, err
	}
	return decode(files, file, root, text)
}

// FindCharts demands that each configured chart is there, since its settings would silently go unused.
func (s *Settings) FindCharts(files tree.Tree) error {
	// A chart that git does not track is in no tree of a change, and is there all the same.
	overlay := tree.NewOverlay(files)
	var absent []error
	for _, chart := range s.chartPaths {
		_, err := overlay.Stat(overlay.Path(chart.ID))
		if err != nil && IsPattern(chart.ID) {
			folder, _ := doublestar.SplitPattern(chart.ID)
			_, err = overlay.Stat(overlay.Path(folder))
		}
		if errors.Is(err, fs.ErrNotExist) && files.Tracking(chart.ID) != tree.Sparse {
			absent = append(absent, fmt.Errorf("%s:%d: the chart %q does not exist", chart.At.File(), chart.At.Line, chart.ID))
		}
	}
	return errors.Join(absent...)
}

// decoder collects all the faults of a file, so that one run tells them all.
type decoder struct {
	files      tree.Overlay
	file, root string
	// bounded is true for a file of the repository. Whoever sends a pull request can edit that, so
	// it may name nothing outside.
	bounded  bool
	settings Settings
	faults   []error
}

func decode(files tree.Overlay, file, root, text string) (*Settings, error) {
	d := &decoder{files: files, file: filepath.ToSlash(file), root: root, bounded: !files.Escapes(file)}
	d.settings.text = text
	d.settings.root = root
	documents := parse.Documents(d.file, text)
	for _, document := range documents {
		for _, fault := range document.Faults {
			if fault.Rule == finding.DuplicateKey && fault.Target != "" {
				fault.Message = fmt.Sprintf("the key %q is given twice", fault.Target)
			}
			d.fail(fault.At, "%s", fault.Message)
		}
	}
	switch {
	case len(d.faults) > 0:
	case len(documents) > 1:
		d.fail(documents[1].Root.Span(), "the configuration is one YAML document, and here starts a second")
	case len(documents) == 0:
		d.fail(source.Start(d.file), needsVersion)
	default:
		if d.fields(documents[0].Root, d.keys()); !documents[0].Root.Get("version").IsSet() {
			d.fail(source.Start(d.file), needsVersion)
		}
	}
	return &d.settings, errors.Join(d.faults...)
}

func (d *decoder) fail(at source.Span, format string, arguments ...any) {
	d.faults = append(d.faults, fmt.Errorf("%s:%d: %s", d.file, at.Line, fmt.Sprintf(format, arguments...)))
}

// keys says how to read each key of a map.
type keys map[string]func(*value.Node)

// fields reads a map. A key with no value is as good as absent.
func (d *decoder) fields(node *value.Node, known keys, required ...string) {
	if node.Kind() != value.Map {
		d.fail(node.Span(), "expected a map with the keys %s", strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		return
	}
	before := len(d.faults)
	for key, field := range node.Fields() {
		if read := known[key]; read == nil {
			d.fail(field.KeySpan(), "there is no key %q%s", key, suggest(key, slices.Sorted(maps.Keys(known))))
		} else if field.IsSet() {
			read(field)
		}
	}
	for _, key := range required {
		if len(d.faults) == before && !node.Get(key).IsSet() {
			d.fail(node.Span(), "this entry needs the key %q", key)
		}
	}
}

func suggest(word string, choices []string) string {
	if nearest, found := nearmiss.Nearest(word, choices); found {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return "; use " + strings.Join(choices, ", ")
}

// text takes any scalar as it was written, so that 1.30 needs no quotes.
func (d *decoder) text(node *value.Node) string {
	if !node.IsSet() || node.Text() == "" {
		d.fail(node.Span(), "expected one value that is not empty")
	}
	return node.Text()
}

func (d *decoder) choice(node *value.Node, what string, choices ...string) string {
	word := d.text(node)
	if word != "" && !slices.Contains(choices, word) {
		d.fail(node.Span(), "%q is no %s%s", word, what, suggest(word, choices))
	}
	return word
}

func (d *decoder) boolean(node *value.Node) bool {
	if node.Kind() != value.Bool {
		d.fail(node.Span(), "%s takes true or false", node.Key())
	}
	return node.IsTrue()
}

func listOf[T any](d *decoder, node *value.Node, read func(*value.Node) T) (items []T) {
	if node.Kind() != value.List {
		d.fail(node.Span(), "expected a list: start each entry with a dash")
	}
	for item := range node.Items() {
		items = append(items, read(item))
	}
	return items
}

// diskPath is relative to the file itself.
func (d *decoder) diskPath(node *value.Node) string {
	name := filepath.FromSlash(d.text(node))
	if !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(d.file), name)
	}
	if d.refuseOutside(node, name) {
		return name
	}
	if _, err := d.files.Stat(name); errors.Is(err, fs.ErrNotExist) {
		d.fail(node.Span(), "%q does not exist", node)
	} else if _, err := d.files.Files(name, func(string) bool { return d.bounded }); errors.Is(err, tree.ErrOutside) {
		d.fail(node.Span(), "%v", err)
	}
	return name
}

// refuseOutside reports whether it found fault with a path of the disk.
func (d *decoder) refuseOutside(node *value.Node, file string) bool {
	refused := d.bounded && d.files.Escapes(file)
	if refused {
		d.fail(node.Span(),
			"%q leads outside the repository; only a flag, or a --config file outside it, may name that", node)
	}
	return refused
}

func (d *decoder) treePath(node *value.Node) string {
	name := path.Clean(d.text(node))
	if !filepath.IsLocal(name) {
		d.fail(node.Span(), "%q must be a path inside the repository, from its root", node)
		return name
	}
	name = path.Join(d.root, name)
	d.refuseOutside(node, d.files.Path(name))
	return name
}

// treeSpan is a node's place for a finding, which names files as the tree does.
func (d *decoder) treeSpan(node *value.Node) source.Span {
	at := node.Span()
	at.Origin = &source.Origin{File: d.files.Name(d.file)}
	return at
}

func (d *decoder) glob(node *value.Node) string {
	pattern := d.text(node)
	if !doublestar.ValidatePattern(pattern) || strings.HasPrefix(pattern, "!") {
		d.fail(node.Span(), "%q is no pattern: it may hold *, **, ?, [a-z] and {a,b}", pattern)
	}
	return pattern
}

func (d *decoder) paths(node *value.Node) Paths { return newPaths(d.root, listOf(d, node, d.glob)) }
