package render

import (
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
)

// defaultsOf returns nil for a file that does not parse, which Helm's loader then reports.
// Helm copies the defaults before any template sees them.
var defaultsOf = keepRecent(8, func(text string) map[string]any {
	values, err := loader.LoadValues(strings.NewReader(text))
	if err != nil {
		return nil
	}
	return values
})
