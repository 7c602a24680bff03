package tree

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/klint-dev/klint/analyzer/internal/testkit"
)

// contents reads every name of a tree through its links, and says where each leads.
func contents(t *rapid.T, files Tree) map[string]string {
	all := map[string]string{}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text, unread := Read(files, name, 100, 0)
			target, _ := files.Resolve(name)
			if all[name] = target + "=" + text; unread != nil {
				all[name] = "unreadable"
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestChangeShowsWhatWasOnTheDisk(t *testing.T) {
	testkit.NeedGit(t)
	for name, setting := range map[string]string{"rapid.seed": "1", "rapid.checks": "15"} {
		if err := flag.Set(name, setting); err != nil {
			t.Fatal(err)
		}
	}
	names := rapid.SampledFrom([]string{"a", "b", "a/b", "a/c/d", "b/a", "odd\n:name", "c"})
	texts := rapid.SampledFrom([]string{"", "one", "two", "->a", "->../b", "->a/b", "->c"})
	scratch, ctx := t.TempDir, t.Context()
	rapid.Check(t, func(t *rapid.T) {
		must := func(err error) {
			if err != nil {
				t.Fatal(err)
			}
		}
		top, err := filepath.EvalSymlinks(scratch())
		must(err)
		base := filepath.Join(top, "root")
		disk := NewDisk(base, ".")
		git := func(arguments ...string) {
			command := exec.Command(
				"git",
				append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgSign=false"}, arguments...)...)
			command.Dir = top
			must(command.Run())
		}
		lay := func() map[string]string {
			must(os.RemoveAll(base))
			must(os.Mkdir(base, 0o700))
			for _, name := range rapid.SliceOfN(names, 0, 5).Draw(t, "names") {
				// A name that clashes with an earlier one is left out.
				_ = os.MkdirAll(filepath.Dir(disk.path(name)), 0o700)
				if target, isLink := strings.CutPrefix(texts.Draw(t, name), "->"); isLink {
					_ = os.Symlink(target, disk.path(name))
				} else if _, err := os.Lstat(disk.path(name)); err != nil {
					_ = os.WriteFile(disk.path(name), []byte(target), 0o600)
				}
			}
			return contents(t, disk)
		}
		git("init", "-q")
		committed := lay()
		git("add", "-A")
		git("commit", "-qm", "first", "--allow-empty")
		staged := lay()
		git("add", "-A")
		working := lay()

		repository, err := OpenRepository(ctx, disk)
		must(err)
		index, err := repository.Staged()
		must(err)
		since, err := repository.Since("HEAD")
		must(err)
		got := []map[string]string{contents(t, index.Before), contents(t, index.After), contents(t, since.Before), contents(t, since.After)}
		must(repository.Close())
		if diff := cmp.Diff([]map[string]string{committed, staged, committed, working}, got); diff != "" {
			t.Fatal(diff)
		}
	})
}
