package build

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Plan is a unit that is not rendered yet. Making one costs little, so that a build which a deployer
// replaces need not be rendered.
type Plan struct {
	// Name, Dir and Format become the unit's.
	Name, Dir string
	Format    object.Format
	// Files are all that the build reads, and Absent the paths that it names and finds elsewhere, by a link, or not at all.
	Files, Absent []string
	// Provisional means that an installation may give it further values.
	Provisional bool
	// IsTest means that its values are those of a test, so that the deployers in its output apply nothing.
	IsTest bool
	// Settings are the objects, beside its deployer, that give it values or variables.
	Settings []*value.Node
	// Variant stands for all else that decides the output, so that two plans of one deployer are not taken for equal.
	Variant string
	// Cluster is where the deployer sends the objects.
	Cluster object.Destination
	// NeedsNamespaces means that the deployer has no default namespace.
	NeedsNamespaces bool
	// Fill adds the objects and faults to the unit.
	Fill func(context.Context, *object.Unit)
}

// Then adds a step that follows the render.
func (p *Plan) Then(step func(*object.Unit)) {
	fill := p.Fill
	p.Fill = func(ctx context.Context, unit *object.Unit) {
		fill(ctx, unit)
		step(unit)
	}
}

// Load renders the plan. A unit that fails has no objects, and its files count as unread.
func (w *Workspace) Load(ctx context.Context, plan *Plan) *object.Unit {
	unit := w.load(ctx, plan, 0)
	if unit.Guesses.Used != 0 {
		unit.Guesses.Faults = len(unit.Faults)
		unit.Guesses.Rebuild = func(ctx context.Context, second object.Guess) *object.Unit { return w.load(ctx, plan, second) }
	}
	return unit
}

func (w *Workspace) load(ctx context.Context, plan *Plan, second object.Guess) *object.Unit {
	unit := &object.Unit{Name: plan.Name, Dir: plan.Dir, Format: plan.Format, Files: plan.Files, Built: true}
	unit.Guesses.Second = second
	if rest, atRoot := strings.CutPrefix(unit.Name+" ", ". "); atRoot {
		unit.Name = strings.TrimSpace(finding.RootBuild + " " + rest)
	}
	plan.Fill(ctx, unit)
	unit.Fetched = namedByUser(unit.Fetched)
	for _, o := range unit.Objects {
		o.SetNamespace(w.Settings.DefaultNamespace(), w.Settings.Namespace == "")
	}
	if len(unit.Objects) == 0 && len(unit.Faults) > 0 {
		for _, name := range plan.Files {
			if content, err := w.Text(name); err == nil && IsText(content) {
				unit.Unread = append(unit.Unread, object.Unread{File: name, Text: source.Decode(content)})
			}
		}
	}
	return unit
}

// IsText tells text, in any encoding that klint reads, from an archive or a file that git-crypt has locked.
func IsText(content string) bool {
	return !strings.Contains(source.Decode(content[:min(len(content), 1024)]), "\x00")
}

// Failure is a build that fails for its author too.
func Failure(at source.Span, message, help string) finding.Finding {
	return finding.Finding{Rule: finding.RenderFailed, Severity: finding.Error, Message: message, Help: help, At: at}
}

// Lacking is a Failure that something added to the build before it is applied could mend.
func Lacking(at source.Span, message, help string) finding.Finding {
	fault := Failure(at, message, help)
	fault.Missing = true
	return fault
}

// IsFailure reports whether a fault is one that Failure made.
func IsFailure(fault finding.Finding) bool {
	return fault.Rule == finding.RenderFailed && fault.Severity == finding.Error
}

// Undecided is a build, or a part of one, that only cannot be rendered from the repository alone.
func Undecided(at source.Span, message, help string) finding.Finding {
	return finding.Finding{Rule: finding.RenderFailed, Severity: finding.Note, Message: message, Help: help, At: at}
}

// Unreadable is the note for a file that a chart or a build needs. Reader is one of those two words.
func Unreadable(reader, file string, err error) finding.Finding {
	message := "a " + reader + " needs this file, which cannot be read: " + Reason(err)
	return Undecided(source.Start(file), message, "Check its permissions and size.")
}

// Aborted is a render that klint stopped. What is the end of a sentence about the build.
func Aborted(at source.Span, name, what string) finding.Finding {
	return Failure(at, name+" "+what+", so it was not checked", "Look for a loop, a recursion or an alias that expands without bound.")
}

// Reason is a read's error without the path, which would be absolute.
func Reason(err error) string {
	if failed, found := errors.AsType[*fs.PathError](err); found {
		err = failed.Err
	}
	return err.Error()
}

// Clip makes a tool's message fit in a finding's: one line, of bounded length.
func Clip(message string) string {
	const longest = 240
	return source.Clip(strings.TrimRight(strings.Join(strings.Fields(message), " "), "."), longest)
}
