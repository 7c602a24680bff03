// Package testkit holds what the tests of several packages set up alike.
package testkit

import (
	"flag"
	"os"
	"os/exec"
	"testing"
)

// NeedGit skips a test where there is no git, and else frees it to make repositories of its own.
func NeedGit(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	// Under a git hook these would lead to the project's own repository.
	for _, variable := range []string{"GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"} {
		t.Setenv(variable, "")
		if err := os.Unsetenv(variable); err != nil {
			t.Fatal(err)
		}
	}
}

// FixSeed makes a property test draw the same values on each run, unless -rapid.seed chooses others.
func FixSeed(t *testing.T) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
}
