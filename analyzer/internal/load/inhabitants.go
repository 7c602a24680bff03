package load

import (
	"context"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/load/kustomize"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

// inhabitants returns builds that may put a pod or a Service in a wanted namespace. One that does is
// enough, so they are tried in rounds of growing size, the small ones first.
func (in *Input) inhabitants(ctx context.Context, pending []*entry, wants []object.Want) (chosen []*entry, err error) {
	// To take as many as are loaded doubles their number in each round.
	most := max(1, len(in.catalog.builds)-len(pending))
	for _, want := range wants {
		if want.Namespace == "" {
			continue
		}
		candidates, err := filter(ctx, pending, func(e *entry) bool { return in.catalog.mayInhabit(e, want.Namespace) })
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, smallestFirst(candidates)[:min(most, len(candidates))]...)
	}
	return chosen, nil
}

func (c *catalog) mayInhabit(e *entry, namespace string) bool {
	var named, placed, hosts bool
	for _, name := range slices.Concat(e.Files, e.steering) {
		text := c.searchable(name)
		named = named || setsNamespace(text, namespace)
		placed = placed || kustomize.IsFileName(name) && strings.Contains("\n"+text, "\nnamespace:")
		hosts = hosts || strings.Contains(text, "containers") || hasSetting(text, "kind", "Service")
	}
	if e.Format == object.Helm {
		// Its templates may lie in an archive.
		hosts = true
		named = named || slices.ContainsFunc(c.Settings.Charts, func(chart config.Chart) bool { return chart.Path == e.Dir && chart.Namespace == namespace })
	}
	return hosts && (named || !placed && namespace == c.Settings.DefaultNamespace())
}
