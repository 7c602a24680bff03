package helm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/helm/usage"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// undefinedValues finds the reads of a key that nothing sets, beside a near miss. It also returns those near misses.
func (r *release) undefinedValues(all layers) (findings []finding.Finding, meant []*value.Node) {
	outline := r.chart.outline()
	var visit func(parent *usage.Key)
	visit = func(parent *usage.Key) {
		for _, name := range slices.Sorted(maps.Keys(parent.Children)) {
			key := parent.Children[name]
			switch {
			case name == usage.Any, key.Assigned, isBelowAny(key.Path, outline.ofAbsent):
			case all.at(key.Path) != nil:
				visit(key)
			default:
				if near := r.nearMissOf(key, all); near != nil {
					findings = append(findings, r.undefined(key, near))
					meant = append(meant, near)
				}
			}
		}
	}
	if !r.chart.imports {
		visit(outline.Values)
	}
	return findings, meant
}

// nearMissOf returns the value that a read of an absent key was meant for, if the read is a slip.
func (r *release) nearMissOf(key *usage.Key, all layers) *value.Node {
	outline := r.chart.outline()
	mayBeInherited := key.Path[0] == usage.Global && len(r.chart.absent) > 0
	if !r.isOwnTemplate(key.First.File) || mayBeInherited || outline.schemaAt(key.Path) != nil {
		return nil
	}
	parent := key.Path[:len(key.Path)-1]
	readers := outline.Top().At(parent)
	for holder := range all.each(parent) {
		for name, field := range holder.Fields() {
			// A chart may take two spellings on purpose, of which it tests the optional one.
			isSlip := isNearKey(key.Name(), name) && (!readers.Below(name).IsRead() || !isOptional(key) || key.BarePrint() != nil)
			if isSlip && !r.isCommentedOut(key.Name(), field) {
				return field
			}
		}
	}
	return nil
}

func isOptional(key *usage.Key) bool {
	return key.Tested || slices.ContainsFunc(slices.Collect(maps.Values(key.Children)), isOptional)
}

// isNearKey allows another case, one edit from four letters, and two from eight. Digits tell siblings apart.
func isNearKey(read, written string) bool {
	const lettersPerEdit, mostEdits = 4, 2
	digits := func(name string) string {
		return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r < '0' || r > '9' }), " ")
	}
	allowed := min(len(read)/lettersPerEdit, mostEdits)
	if len(written) > len(read)+allowed || len(written) < len(read)-allowed || digits(read) != digits(written) {
		return false
	}
	return nearmiss.Distance(strings.ToLower(read), strings.ToLower(written)) <= allowed
}

// isCommentedOut reports whether a comment offers a key in the map that holds a sibling, at about its depth.
func (r *release) isCommentedOut(name string, sibling *value.Node) bool {
	at := sibling.KeySpan()
	lines := r.splitFile(at.File()).lines
	depth := at.Column - 1
	for _, step := range []int{-1, 1} {
		for i := at.Line - 1 + step; i >= 0 && i < len(lines); i += step {
			content := strings.TrimLeft(lines[i], " #")
			marks := lines[i][:len(lines[i])-len(content)]
			isComment := strings.Contains(marks, "#")
			if !isComment && strings.TrimSpace(content) != "" && len(marks) < depth {
				break
			}
			if isComment && strings.HasPrefix(content, name+":") && len(marks) >= depth && len(marks) <= depth+len("## ") {
				return true
			}
		}
	}
	return false
}

func (r *release) undefined(key *usage.Key, near *value.Node) finding.Finding {
	meant := append(slices.Clip(key.Path[:len(key.Path)-1]), near.Key())
	at := key.First
	if bare := key.BarePrint(); bare != nil && r.isOwnTemplate(bare.At.File) {
		at = bare.At
	}
	found := finding.Finding{
		Rule: finding.UndefinedValue, Severity: finding.Warning, Target: usage.Dotted(key.Path),
		At:      r.template(render.Output{Source: at.File}).lineSpan(at.Line),
		Message: fmt.Sprintf("the template reads %s, which no values file has", shownPath(key.Path)),
		Help:    fmt.Sprintf("Did you mean %s?", shownPath(meant)),
	}
	// The values of a deployer move without the chart's changing, and those in an archive have no line.
	if at := near.KeySpan(); r.isOwnTemplate(r.chart.nameOf(at.File())) {
		found.Related = []source.Related{{Message: "the key that the values have", At: amongValues(at)}}
	}
	return found
}
