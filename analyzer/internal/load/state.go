package load

import (
	"context"
	"io"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
)

// isStateName picks the files that a walk opens as state or Terraform source, beside .yaml, .yml and .json.
func isStateName(string) bool { return false }

// readState takes a file that its name or its first bytes show to be state, and sets its units,
// skip or err. The content is raw and starts with head. It must stay unread if the file is not taken.
func (r Request) readState(_ *file, _ string, _ io.Reader) bool { return false }

// readStateDocuments takes state whose marks lie too far in for readState to see.
func (r Request) readStateDocuments(*file, []parse.Document) bool { return false }

// combineState joins the views that one folder has of the same resources. names are all opened files.
func combineState(_ context.Context, _ Request, _ []string, units []*object.Unit) ([]*object.Unit, error) {
	return units, nil
}
