package fetch

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/klint-dev/klint/analyzer/internal/remote"
)

func TestOnlyWhatCannotMoveIsPinned(t *testing.T) {
	commit := strings.Repeat("a", 40)
	for source, want := range map[remote.Source]bool{
		{Kind: remote.Chart, Version: "1.2.3"}:                   true,
		{Kind: remote.Chart, Version: "1.2"}:                     false,
		{Kind: remote.Chart, URL: "@mine/web", Version: "1.2.3"}: false,
		{Kind: remote.Chart}:                                     false,
		{Kind: remote.Artifact, Version: "v1.2.3_build.4"}:       true,
		{Kind: remote.Artifact, Version: "latest"}:               false,
		{Kind: remote.Artifact, Version: "sha256:" + commit}:     true,
		{Kind: remote.Git, Version: commit}:                      true,
		{Kind: remote.Git, Version: "v1.2.3"}:                    false,
		{Kind: remote.File, URL: "https://a.example/v1.2.3/"}:    false,
	} {
		if isPinned(source) != want {
			t.Errorf("want pinned = %t for %+v", want, source)
		}
	}
}

func TestChoosingAVersion(t *testing.T) {
	offered := []string{"1.9.0", "latest", "v1.10.0", "2.0.0-rc.1", "1.2", "1.2.5_build.1"}
	for _, c := range []struct{ wanted, filter, want string }{
		{"", "", "v1.10.0"}, {"1.2", "", "1.2"}, {"~1.2.1", "", "1.2.5_build.1"}, {">=1.0.0-0", "", "2.0.0-rc.1"},
		{"1.10.0", "", "v1.10.0"}, {"1.x", `^1\.`, "1.9.0"}, {"3.x", "", ""}, {"newest", "", ""}, {"*", "(", ""},
	} {
		if got, err := choose(offered, c.wanted, c.filter); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestGitAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"https://git.example:8443/a/b": "git.example", "ssh://git@git.example/a": "git.example", "git@git.example:a/b": "git.example",
		"file:///srv/a": "", "/srv/a": "", "ext::true": "", "git://git.example/a": "", "-o:a": "", "c:/a": "",
		"ssh://b.example%2F@git.example/a": "", "ssh://git.example#@b.example/a": "", "git.example:a@[b.example]:c": "",
	} {
		if _, host, err := parseGitAddress(address); host != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v", address, host, err)
		}
	}
}

func TestLinksBecomeCopiesAndNeverLeadOutside(t *testing.T) {
	files := &folderWriter{folder: t.TempDir(), limit: 100}
	for _, err := range []error{
		files.addLink("chained", "chart/crds/a.yaml"), files.addLink("chart/crds", "../crds"), files.addLink("crds/loop", "."),
		files.addLink("up", ".."), files.addLink("absolute", "/crds"), files.addLink("dangling", "nothing"),
		files.addFile("crds/a.yaml", 4, strings.NewReader("text")), files.finish(),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	var got []string
	err := fs.WalkDir(os.DirFS(files.folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			got = append(got, name+" "+entry.Type().String()[:1])
		}
		return err
	})
	if want := []string{"chained -", "chart/crds/a.yaml -", "crds/a.yaml -"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestEntriesAreBounded(t *testing.T) {
	files := &folderWriter{limit: 100}
	if _, err := files.admit("./a", 60); err != nil {
		t.Fatal(err)
	}
	for name, size := range map[string]int64{"b": 41, "/a": 0, "a/../b": 0, `..\a`: 0} {
		if _, err := files.admit(name, size); err == nil {
			t.Errorf("%s of %d bytes is admitted", name, size)
		}
	}
	if _, err := io.ReadAll(bounded(strings.NewReader("four"), 3)); err == nil {
		t.Error("a reader passes its limit")
	}
}

func TestWaitingAsTheServerSays(t *testing.T) {
	for told, want := range map[string]time.Duration{"60": time.Minute, "61": -1, "": time.Second / 4, "Mon, 01 Jan 2001 00:00:00 GMT": 0} {
		response := &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {told}}}
		if got, _ := (patience{}).Retry(0, response, nil); got != want {
			t.Errorf("Retry-After %q: got %v, want %v", told, got, want)
		}
	}
}

func TestMessagesHoldNoLogin(t *testing.T) {
	got := withoutLogins(`Get "https://me:p@ss@a.example/b@sha256?sig=x": from https://token@a.example/c?d=e: refused`)
	if want := `Get "https://***@a.example/b@sha256?***": from https://***@a.example/c?***: refused`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestALinkedFolderGetsItsOwnLinks(t *testing.T) {
	files := &folderWriter{folder: t.TempDir(), limit: 100}
	err := errors.Join(
		files.addFile("settings.yaml", 1, strings.NewReader("a")), files.addFile("base/list.yaml", 1, strings.NewReader("b")),
		files.addLink("app", "base"), files.addLink("base/settings.yaml", "../settings.yaml"), files.finish(),
	)
	if content, lacking := os.ReadFile(files.onDisk("app/settings.yaml")); err != nil || string(content) != "a" {
		t.Errorf("got %q: %v, %v", content, err, lacking)
	}
}

func TestFoldersAreBounded(t *testing.T) {
	files := &folderWriter{limit: 100}
	if _, err := files.admit(strings.Repeat("a/", maxDepth+1)+"file", 0); err == nil {
		t.Error("an entry past the depth was admitted")
	}
	var err error
	for i := 0; i < maxEntries/10 && err == nil; i++ {
		_, err = files.admit(strconv.Itoa(i)+strings.Repeat("/a", 20), 0)
	}
	if err == nil {
		t.Error("the folders that the entries imply were not counted")
	}
}
