package discover

import (
	"path"
	"slices"
	"strings"
)

// exampleWords leave out "test", which is often an environment.
var exampleWords = []string{"example", "examples", "sample", "samples", "docs", "tests", "e2e", "testdata"}

// holdsTestInputs reports whether a folder has what a program's tests read, much of it broken on purpose.
func holdsTestInputs(folder string) bool {
	switch path.Base(folder) {
	case "testdata", "test-data", "test_data", "test_files", "__fixtures__":
		return true
	case "data", "fixtures":
		return path.Base(path.Dir(folder)) == "tests"
	}
	return false
}

// IsExample reports whether a file lies in a folder whose files each show one thing, and are not applied together.
func IsExample(file string) bool {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		// The last word says what a folder holds: compare invalid-examples and example-app.
		if slices.Contains(exampleWords, folder[strings.LastIndexAny(folder, "-_")+1:]) {
			return true
		}
	}
	return false
}
