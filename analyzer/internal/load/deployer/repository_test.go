package deployer

import "testing"

func TestSpellingsOfOneAddress(t *testing.T) {
	want := address{url: "git.example.com/team/infra"}
	for _, url := range []string{
		"https://git.example.com/team/infra", "HTTPS://Git.Example.com/Team/Infra.git/", "https://user:a@b@git.example.com:8443/team/infra",
		"ssh://git@git.example.com:22/team/infra.git", "ssh://git@git.example.com:team/infra", "git@git.example.com:team/infra.git",
		"git.example.com:/team/infra", "git.example.com/team/infra",
	} {
		if got := addressOf(url); got != want {
			t.Errorf("%s: got %q", url, got.url)
		}
	}
}

func TestRevisionsThatArePins(t *testing.T) {
	for revision, want := range map[string]bool{
		"v1.4.0": true, "1.2.*": true, "v2": true, ">=1.0.0": true, "1.0.0-rc.1": true, "0a1b2c3d": true, "refs/tags/live": true,
		"": false, "HEAD": false, "main": false, "release-1.2": false, "2-fix-login": false, "refs/heads/v1.0": false,
	} {
		if got := versionOrHash().MatchString(revision); got != want {
			t.Errorf("%q: got %t", revision, got)
		}
	}
}
