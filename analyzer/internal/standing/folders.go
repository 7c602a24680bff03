package standing

import (
	"path"
	"slices"
	"strings"
)

// The words by which people say what a folder holds. "test" and "demo" are not among them, as they are often environments.
var (
	teachingWords = []string{
		"example", "examples", "sample", "samples", "doc", "docs", "slides", "workshop", "workshops", "tutorial", "tutorials",
		"tests", "e2e", "testdata",
	}
	retiredWords = []string{"archive", "archived", "attic", "deprecated", "disabled", "graveyard", "obsolete", "retired", "unused"}
)

// folderKindOf returns the reason that a folder's name gives to park a subject, or nothing.
func folderKindOf(s *Subject) string {
	for folder := range strings.SplitSeq(strings.ToLower(path.Dir(s.Path)), "/") {
		// The last word says what a folder holds: compare invalid-examples and example-app.
		word := folder[strings.LastIndexAny(folder, "-_")+1:]
		switch {
		case (s.IsBuild || len(s.Deploys) > 0) && slices.Contains(retiredWords, strings.Trim(folder, "._-")):
			// Moving it breaks its paths. A plain manifest is as whole there as it was before.
			return retired
		case !s.IsBuild && slices.Contains(teachingWords, word):
			// An example that is a kustomization or a chart is meant to build.
			return teaching
		}
	}
	return ""
}
