package render

import (
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"k8s.io/utils/lru"
)

// parsedDefaults keeps the latest values.yaml files. One chart is rendered many times over, and to parse its
// defaults costs more than to run a few of its templates. Helm copies them before any template sees them.
var parsedDefaults = sync.OnceValue(func() *lru.Cache { return lru.New(8) })

// defaultsOf returns nil for a file that does not parse, which Helm's loader then reports.
func defaultsOf(text string) map[string]any {
	if kept, isKept := parsedDefaults().Get(text); isKept {
		return kept.(map[string]any)
	}
	values, err := loader.LoadValues(strings.NewReader(text))
	if err != nil {
		return nil
	}
	parsedDefaults().Add(text, values)
	return values
}
