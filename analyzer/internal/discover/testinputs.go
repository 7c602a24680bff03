package discover

import "path"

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
