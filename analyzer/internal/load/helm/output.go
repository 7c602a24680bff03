package helm

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// read takes the objects from one file's text. If that is broken, a fault says where, unless a dependency explains it.
func (r *release) read(output render.Output) (objects []*object.Object, faults []finding.Finding, broken bool) {
	if output.Verbatim && output.Source != "" {
		objects, faults = r.readCRDFile(r.chart.files[output.Source], output.Text)
		return objects, faults, false
	}
	t := r.template(output)
	if !utf8.ValidString(output.Text) {
		raw, _ := r.Text(r.chart.files[output.Source])
		if faults := build.NotUTF8(t.origin.File, raw, finding.RenderFailed, "Helm"); len(faults) > 0 {
			return nil, faults, true
		}
		output.Text = source.Decode(output.Text)
	}
	for offset, text := range pieces(output.Text) {
		t.offset = offset
		for _, document := range parse.Documents(t.origin.File, text) {
			if document.Root == nil {
				return nil, t.explainBroken(document), true
			}
			found, _ := manifest.AppliedObjects(document.Root)
			if len(found) > 0 {
				faults = append(faults, t.placeFaults(document.Faults, found[0])...)
			}
			for _, o := range found {
				root := unshared(o.Root)
				t.place(root, t.faultSpan(root.ValueSpan()), nil)
				// Placing may have made its name unknown.
				objects = append(objects, object.New(root))
			}
		}
	}
	return objects, faults, false
}

// placeFaults moves the faults of an object's text to the template. One action that repeats a block of keys is one fault,
// but each value that is lost has its error.
func (t *template) placeFaults(faults []finding.Finding, o *object.Object) (placed []finding.Finding) {
	for _, fault := range faults {
		fault.At, fault.Related, fault.Object, fault.Root = t.faultSpan(fault.At), nil, o.ID(), o.Root
		isSame := func(other finding.Finding) bool {
			return other.Rule == fault.Rule && other.Severity == fault.Severity && other.At.Compare(fault.At) == 0
		}
		if fault.Severity == finding.Error || !slices.ContainsFunc(placed, isSame) {
			placed = append(placed, fault)
		}
	}
	return placed
}

// readCRDFile parses a file of crds/ once for all releases, which share its trees. Such files are most of a chart's bytes.
func (r *Reader) readCRDFile(name, text string) (objects []*object.Object, faults []finding.Finding) {
	content := r.crdFiles.Get(name, func() manifest.Content { return manifest.Read(build.Parse(name, text), false) })
	for _, o := range content.Objects {
		objects = append(objects, new(*o))
	}
	return objects, slices.Clone(content.Faults)
}

// pieces splits as Helm does, which takes any line that starts with --- as a separator and trims each
// piece. It yields the number of lines before each.
func pieces(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		before := -1
		for piece := range strings.SplitSeq("\n"+text, "\n---") {
			content := strings.TrimLeft(piece, " \t\r\n")
			if content != "" && !yield(before+strings.Count(piece[:len(piece)-len(content)], "\n"), strings.TrimRight(content, " \t\r\n")+"\n") {
				return
			}
			before += strings.Count(piece, "\n") + 1
		}
	}
}

// unshared copies what aliases share, since each use gets a place of its own.
func unshared(node *value.Node) *value.Node {
	if node.Len() == 0 {
		return node
	}
	children := make([]value.Node, 0, node.Len())
	for _, field := range node.Fields() {
		children = append(children, *unshared(field))
	}
	for item := range node.Items() {
		children = append(children, *unshared(item))
	}
	return node.WithChildren(children)
}

func (t *template) explainBroken(document parse.Document) []finding.Finding {
	fault := t.brokenOutput(document.Faults[len(document.Faults)-1])
	if t.release.isTrial {
		return []finding.Finding{fault}
	}
	// The parser often notices a fault only on the line after it.
	lines := []failedLine{t.failedAt(fault.At.Line, "", ""), t.failedAt(fault.At.Line-1, "", "")}
	switch {
	case slices.ContainsFunc(lines, failedLine.needsDependency):
		return nil
	case t.release.awaitsTag(document.Text):
		fault = t.release.awaiting(fault.At, "an image has no tag")
	case slices.ContainsFunc(lines, failedLine.awaitsValues), slices.ContainsFunc(lines, failedLine.printsGap):
		fault = t.release.awaiting(fault.At, "it writes broken YAML without them")
	}
	return []finding.Finding{fault}
}

func (t *template) brokenOutput(fault finding.Finding) finding.Finding {
	fault.At, fault.Related = t.faultSpan(fault.At), nil
	if fault.Rule == finding.SyntaxError {
		fault.Rule, fault.Message = finding.RenderFailed, "the template writes broken YAML here: "+fault.Message
		fault.Help = "Check the indentation and quoting of what is inserted; `helm template --debug` shows the text."
	}
	return fault
}
