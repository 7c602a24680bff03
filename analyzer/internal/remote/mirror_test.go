package remote

import "testing"

func TestTheLongestMirrorWinsAtTheEndOfAPart(t *testing.T) {
	mirrors := Mirrors{
		"https://a.example":      "https://m.example/a/",
		"https://a.example/team": "git@m.example:",
		"git@b.example:":         "https://m.example/b",
	}
	for address, want := range map[string]string{
		"https://a.example/web":      "https://m.example/a/web",
		"https://a.example/teams":    "https://m.example/a/teams",
		"https://a.example/team/web": "git@m.example:web",
		"https://a.example.org/web":  "https://a.example.org/web",
		"git@b.example:team/web":     "https://m.example/b/team/web",
	} {
		if got := mirrors.Apply(address); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}
