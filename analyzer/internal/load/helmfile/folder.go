package helmfile

import (
	"context"
	"path"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/load/release"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// planFolder is for a kustomization or a folder of manifests, of which Helmfile makes a chart.
func (s *state) planFolder(r *Release, spec *value.Node) {
	plan := &build.Plan{Name: r.Name, Dir: r.Dir, Format: object.Manifest}
	if s.Kustomize.Has(r.Dir) {
		plan = s.Kustomize.Extend(r.Name, r.Dir, spec.Get("chart").Span(), nil)
		if len(r.Values) > 0 {
			// The values are settings for Kustomize, such as images.
			r.Unrendered = release.PostRendered
		}
	} else {
		inside, _ := s.Tree.ReadDir(r.Dir)
		for _, entry := range inside {
			name, mode, err := s.FindEntry(r.Dir, entry)
			if err == nil && !mode.IsDir() && slices.Contains([]string{".yaml", ".yml"}, path.Ext(name)) && !s.files[name] {
				plan.Files = append(plan.Files, name)
			}
			r.MakesMore = r.MakesMore || mode.IsDir()
		}
		plan.Fill = applyFiles(s.Workspace, plan.Files)
	}
	if !r.IsRendered() {
		// Unlike a chart's templates, the files can still be checked as they lie.
		plan.Files = nil
	}
	r.Build = r.Complete(plan)
}

func applyFiles(workspace *build.Workspace, names []string) func(context.Context, *object.Unit) {
	return func(_ context.Context, unit *object.Unit) {
		for _, name := range names {
			text, _ := workspace.Text(name)
			content := manifest.Read(build.Parse(name, text), false)
			unit.Add(content.Objects...)
			unit.Faults = append(unit.Faults, content.Faults...)
			unit.Unread = append(unit.Unread, content.Unread...)
		}
	}
}
