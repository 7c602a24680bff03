package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// scratch is a folder to run real programs in, for what a script cannot say.
type scratch struct {
	t   *testing.T
	dir string
	env []string
}

func newScratch(t *testing.T) *scratch {
	// The tests may themselves run in GitHub Actions, or under a git hook.
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GITHUB_") || strings.HasPrefix(variable, "GIT_") || strings.HasPrefix(variable, "PRE_COMMIT")
	})
	env = append(env, "GIT_CONFIG_GLOBAL="+os.DevNull, "PRE_COMMIT_HOME="+t.TempDir(), "KLINT_CACHE="+t.TempDir(),
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com")
	return &scratch{t, t.TempDir(), env}
}

func (s *scratch) write(name, content string) {
	s.t.Helper()
	name = filepath.Join(s.dir, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

func contentOf(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// run demands an exit status, and returns all output.
func (s *scratch) run(status int, program string, arguments ...string) string {
	s.t.Helper()
	command := exec.Command(program, arguments...)
	command.Dir, command.Env = s.dir, s.env
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != status {
		s.t.Fatalf("%s %q: want exit status %d, got error %v:\n%s", program, arguments, status, err, output)
	}
	return string(output)
}

func needs(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not installed", program)
		}
	}
}

func demand(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}
