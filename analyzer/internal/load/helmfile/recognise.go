package helmfile

import (
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
)

// The keys of a helmfile and of a release, from pkg/state/state.go in helmfile/helmfile 1.5.
var (
	stateKeys = strings.Fields(`apiVersions bases commonLabels context environments helmBinary helmDefaults helmfiles hooks
		kubeContext kubeVersion kustomizeBinary lockFilePath missingFileHandler missingFileHandlerConfig namespace releases
		repositories templates values defaultInherit chart charts`)
	releaseKeys = strings.Fields(`name namespace chart version values valuesTemplate secrets set setString setTemplate labels
		installed installedTemplate condition needs inherit hooks kubeContext kubeVersion apiVersions missingFileHandler
		createNamespace postRenderer postRendererArgs jsonPatches strategicMergePatches transformers dependencies forceNamespace
		verify wait timeout force atomic devel keyring adopt directory env cascade`)
)

var (
	topKey   = lazy.Regexp(`(?m)^([A-Za-z][\w-]*):`)
	chartKey = lazy.Regexp(`(?m)^[ -]+(\{.*)?\bchart: +\S`)
)

// Is reports whether a file is a helmfile. Most have other names, so its top-level keys decide.
func Is(name, text string) bool {
	has := func(key string) bool { return strings.HasPrefix(text, key) || strings.Contains(text, "\n"+key) }
	base := path.Base(name)
	if strings.HasPrefix(base, "helmfile.y") || path.Base(path.Dir(name)) == "helmfile.d" {
		return !has("kind:") && (has("releases:") || has("helmfiles:") || has("bases:"))
	}
	// Helmwave's files have much the same keys, with other meanings.
	if !has("helmfiles:") && (!has("releases:") || !chartKey().MatchString(text)) || strings.Contains(base, "helmwave") {
		return false
	}
	return !slices.ContainsFunc(topKey().FindAllStringSubmatch(text, -1), func(match []string) bool {
		return !slices.Contains(stateKeys, match[1])
	})
}

func isTemplateName(name string) bool { return strings.HasSuffix(name, ".gotmpl") }
