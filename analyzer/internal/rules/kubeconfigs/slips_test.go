package kubeconfigs

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

const healthy = `apiVersion: v1
kind: Config
current-context: prod
clusters:
- name: prod
  cluster:
    server: https://prod.example.com
contexts:
- name: prod
  context:
    cluster: prod
    user: ci
users:
- name: ci
  user:
    token: hush
    exec:
      apiVersion: client.authentication.k8s.io/v1beta1
      command: login
      args: [--client-secret, hush, --token=hush]
      env:
      - name: PASSWORD
        value: hush
- name: basic
  user:
    username: me
    password: hush`

func TestNoSlipOfTheHandShowsACredential(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	if findings := check(healthy); len(findings) > 0 {
		t.Fatal(findings)
	}
	slips := []func(line string) []string{
		func(string) []string { return nil },
		func(line string) []string { return []string{line, line} },
		func(line string) []string { return []string{"  " + line} },
		func(line string) []string { return []string{strings.TrimPrefix(line, "  ")} },
		func(line string) []string { return []string{strings.Replace(line, "- ", "  ", 1)} },
		func(line string) []string { return []string{strings.Replace(line, ": ", ":", 1)} },
		func(line string) []string { return []string{strings.Replace(line, ":", "", 1)} },
		func(line string) []string { return []string{strings.Replace(line, ": ", `: "`, 1)} },
	}
	rapid.Check(t, func(t *rapid.T) {
		lines := strings.Split(healthy, "\n")
		for range rapid.IntRange(1, 3).Draw(t, "slips") {
			i := rapid.IntRange(0, len(lines)-1).Draw(t, "line")
			lines = slices.Replace(lines, i, i+1, slips[rapid.IntRange(0, len(slips)-1).Draw(t, "slip")](lines[i])...)
		}
		for _, found := range check(strings.Join(lines, "\n")) {
			shown := fmt.Sprint(found.Message, found.Help, found.Path, source.Quote(lines[min(found.At.Line, len(lines))-1], found.At))
			if strings.Contains(shown, "hush") {
				t.Fatalf("%s\nin:\n%s", shown, strings.Join(lines, "\n"))
			}
		}
	})
}
