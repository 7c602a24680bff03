package deployer

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// find follows a path that starts at the root of the repository.
func (f *Follower) find(in checkout, written string) (string, fs.FileMode, error) {
	return f.Find(in.root, f.fromRoot(in.root, written))
}

// isFinal reports whether nothing is still to be filled into a path.
func isFinal(written *value.Node) bool {
	return !written.IsUnknown() && !value.HasFillInMarker(written.Text())
}

// folder finds the folder that a deployer applies. Where there is none, the result says why.
func (f *Follower) folder(o *object.Object, in checkout, entry *value.Node, written string) (dir string, otherwise *Result) {
	if !isFinal(entry) {
		return "", new(notAtHand(o, unknownPath))
	}
	dir, mode, err := f.find(in, written)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", new(f.absent(o, in, absence{
			entry: entry, name: dir, what: fmt.Sprintf("the path %q", entry), effect: o.String() + " applies nothing",
			help: "Correct the path, which starts at the root of the repository, or remove the " + o.Kind + ".",
		}))
	case err != nil || !mode.IsDir() && hasExtension(dir, ".tgz"):
		return "", new(notAtHand(o, "its path leads to no folder that klint can read"))
	case !mode.IsDir():
		message := fmt.Sprintf("the path %q is a file, so %s applies nothing", entry, o)
		return "", new(failed(o, dir, build.Failure(entry.Span(), message, "Name the folder that holds it.")))
	}
	return dir, nil
}

// absence is a path of this repository that a deployer names in vain.
type absence struct {
	entry              *value.Node
	name               string
	what, effect, help string
}

// absent gives an error, or a note where the deployer may find the path all the same.
func (f *Follower) absent(o *object.Object, in checkout, gone absence) Result {
	if f.LeftOut(gone.name) {
		in.doubt = "it is kept out of this checkout"
	}
	if in.doubt != "" {
		message := fmt.Sprintf("%s was not checked: %s is not here, but %s", creatorOf(o).What, gone.what, in.doubt)
		fault := object.Fault{Object: o, At: gone.entry, Message: message, Help: pipeItIn}
		return Refused(o, fault.Finding(finding.RenderFailed, finding.Note))
	}
	fault := build.Failure(gone.entry.Span(), gone.what+" does not exist, so "+gone.effect, f.nearMiss(gone.name)+gone.help)
	fault.Missing = true
	return failed(o, gone.name, fault)
}

// nearMiss starts a help with the neighbour that an absent path may mean.
func (f *Follower) nearMiss(absent string) string {
	entries, _ := f.Tree.ReadDir(path.Dir(absent))
	for _, entry := range entries {
		if nearmiss.Typo(path.Base(absent), entry.Name()) {
			return fmt.Sprintf("Did you mean %q? ", entry.Name())
		}
	}
	return ""
}
