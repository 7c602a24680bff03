package kustomize

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// The schemas of CRDs are most of the text of many builds, and Kustomize would only copy them. So
// unless the build could change them it is given this in place of spec.versions, and they are put back afterwards.
const withheld = "klint-withheld"

// withoutSchemas empties the lines of each CRD's versions, so that all else keeps its position. It
// returns nothing for text with no CRD.
func withoutSchemas(text string, objects []*object.Object) string {
	if !slices.ContainsFunc(objects, func(o *object.Object) bool { return o.GroupKind == kinds.CRD }) {
		return ""
	}
	lines := strings.SplitAfter(text, "\n")
	for _, o := range objects {
		key := o.Get("spec", "versions").KeySpan()
		if o.GroupKind != kinds.CRD || key.Line < 1 || key.Line > len(lines) || strings.TrimSpace(lines[key.Line-1]) != "versions:" {
			continue
		}
		indent := key.Column - 1
		lines[key.Line-1] = strings.TrimRight(lines[key.Line-1], " \t\r\n") + " " + withheld + "\n"
		for i := key.Line; i < len(lines); i++ {
			content := strings.TrimLeft(lines[i], " ")
			depth := len(lines[i]) - len(content)
			if depth <= indent && strings.TrimSpace(content) != "" && content[0] != '#' && (depth < indent || content[0] != '-') {
				break
			}
			lines[i] = "\n"
		}
	}
	return strings.Join(lines, "")
}

// render withholds the schemas if it can. Should a build fail without them, the whole of it decides.
func (v *overlay) render(ctx context.Context, job *render.Job) render.Result {
	slim := &render.Job{Dir: job.Dir, Files: maps.Clone(job.Files)}
	withholds := false
	for _, l := range v.layers {
		for _, child := range l.children {
			if child.file != "" && l.data[child.file] == "" && v.resource(child.file).slim != "" {
				slim.Files[child.file], withholds = v.resource(child.file).slim, true
			}
		}
	}
	if withholds && !v.mayChangeSchemas(job.Files) {
		if result := v.Render(ctx, slim); result.Failure == nil || result.Failure.Cause == render.Aborted {
			return result
		}
	}
	return v.Render(ctx, job)
}

// mayChangeSchemas reports whether anything but the resources names the field.
func (v *overlay) mayChangeSchemas(files map[string]string) bool {
	return slices.ContainsFunc(v.layers, func(l *layer) bool {
		for name := range l.data {
			if strings.Contains(files[name], "versions") {
				return true
			}
		}
		return strings.Contains(files[l.jobFile()], "versions")
	})
}

// restoreSchemas shares the source's nodes, which no later stage changes.
func (g *lineage) restoreSchemas(o *object.Object) {
	if o.GroupKind != kinds.CRD || o.Get("spec", "versions").Str() != withheld {
		return
	}
	versions := value.Field("versions", source.Span{}, value.NewUnknown(o.Span()))
	if g.resource != nil {
		versions = *g.resource.Get("spec", "versions")
	}
	o.Root = o.Root.With(*o.Get("spec").With(versions))
}
