package cli_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// releases is a repository on loopback, as GitHub would serve it. Its one release has a script in place of klint.
type releases struct {
	*scratch
	url, released, unreleased string
}

const releaseFolder = "site/team/klint/releases/download/v1.2.3/"

var releaseArchive = fmt.Sprintf("klint_1.2.3_%s_%s.tar.gz", runtime.GOOS, runtime.GOARCH)

func newReleases(t *testing.T) *releases {
	needs(t, "bash", "curl", "git", "tar")
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for klint is a script")
	}
	r := &releases{scratch: newScratch(t)}
	for _, name := range []string{".pre-commit-hooks.yaml", "scripts/hook", "scripts/download"} {
		r.write(name, contentOf(t, "../..", name))
	}
	r.write("go.mod", "module example.com/klint\n")
	r.write("cmd/klint/main.go", "package main\n\nfunc main() { println(\"built from source\") }\n")
	r.run(0, "git", "init", "-q")
	r.run(0, "git", "add", "-A")
	r.run(0, "git", "update-index", "--chmod=+x", "scripts/hook")
	r.run(0, "git", "commit", "-qm", "released")
	r.run(0, "git", "tag", "-a", "v1.2.3", "-m", "released")
	r.released = strings.TrimSpace(r.run(0, "git", "rev-parse", "HEAD"))
	r.run(0, "git", "commit", "-qm", "unreleased", "--allow-empty")
	r.unreleased = strings.TrimSpace(r.run(0, "git", "rev-parse", "HEAD"))
	r.run(0, "git", "clone", "-q", "--bare", ".", "site/team/klint")
	r.run(0, "git", "-C", "site/team/klint", "update-server-info")

	r.write("klint", "#!/bin/sh\necho \"released klint: $*\"\n")
	r.run(0, "chmod", "+x", "klint")
	r.write(releaseFolder+releaseArchive, "")
	r.run(0, "tar", "-czf", releaseFolder+releaseArchive, "klint")
	sum := sha256.Sum256([]byte(contentOf(t, r.dir, releaseFolder+releaseArchive)))
	r.write(releaseFolder+"checksums.txt", fmt.Sprintf("%x  %s\n", sum, releaseArchive))

	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(r.dir, "site"))))
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func TestActionUsesAReleaseOnlyIfItsChecksumHolds(t *testing.T) {
	t.Parallel()
	site := newReleases(t)
	download := func(revision string, status int) (r *runner, log string) {
		r = newRunner(t)
		r.context["github.server_url"] = site.url
		r.context["github.action_repository"] = "team/klint"
		r.context["github.action_ref"] = revision
		r.context["steps.source.outputs.folder"] = filepath.Join(r.temp, "bin")
		return r, r.step("release", status)
	}
	for _, revision := range []string{"v1.2.3", site.released} {
		r, _ := download(revision, 0)
		demand(t, r.run(0, filepath.Join(r.temp, "bin", "klint"), "version"), "released klint: version")
		if r.context["steps.release.outputs.build"] != "" {
			t.Errorf("%s would be built all the same", revision)
		}
	}
	for _, revision := range []string{"main", site.unreleased, ""} {
		r, log := download(revision, 0)
		demand(t, log+r.context["steps.release.outputs.build"], "is no release", "true")
	}

	site.write(releaseFolder+releaseArchive, "something else")
	r, log := download("v1.2.3", 1)
	demand(t, log, "does not have the checksum")
	if left, _ := os.ReadDir(filepath.Join(r.temp, "bin")); len(left) > 0 {
		t.Errorf("%s was left behind", left[0].Name())
	}
}

func TestReleaseHookDownloadsOrBuilds(t *testing.T) {
	needs(t, "pre-commit", "go")
	t.Parallel()
	site := newReleases(t)
	team := newScratch(t)
	team.run(0, "git", "init", "-q")
	commitWith := func(revision string) string {
		const settings = "repos:\n- repo: %s/team/klint\n  rev: %s\n  hooks: [{id: klint-release, args: [--notes], verbose: true}]\n"
		team.write(".pre-commit-config.yaml", fmt.Sprintf(settings, site.url, revision))
		team.run(0, "git", "add", "-A")
		team.run(0, "pre-commit", "install")
		return team.run(0, "git", "commit", "-qm", "next", "--allow-empty")
	}
	demand(t, commitWith("v1.2.3"), "released klint: pre-commit --notes")
	site.write(releaseFolder+releaseArchive, "not asked for again")
	demand(t, commitWith("v1.2.3"), "released klint")
	demand(t, commitWith(site.unreleased), "is no release", "built from source\n")
}
