package load

import (
	"context"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
)

// sharedBuild is a build as one tree of a change loaded it, for the other to take if it has the same.
type sharedBuild struct {
	unit *object.Unit
	// inputs are the files and folders that decide it.
	inputs []string
}

// loadBuild renders a build, unless the other tree of a change had the same plan and the edits leave all its inputs alone.
func (c *catalog) loadBuild(ctx context.Context, e *entry) *object.Unit {
	// Why a path is absent depends on further files, such as .gitignore.
	if !c.request.ForChange || len(e.Absent) > 0 {
		return c.Load(ctx, e.Plan)
	}
	inputs := slices.Concat(e.Files, e.deployerFiles)
	if e.Format == object.Helm {
		inputs = append(inputs, e.Dir)
	}
	plan := strings.Join(append([]string{e.Name, e.identity, e.served}, inputs...), "\x00")
	shared := c.loaded.Get(plan, func() sharedBuild { return sharedBuild{c.Load(ctx, e.Plan), inputs} })
	return shared.unit.Clone()
}
