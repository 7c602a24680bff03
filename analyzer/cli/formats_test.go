package cli_test

import (
	"encoding/json"
	"encoding/xml"
	"net/url"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/klint-dev/klint/analyzer/internal/report"
)

const awkward = "a\n::stop-commands::x\r\n ::y %0A, | ##[group] ##vso[task.complete] <img src=x> [link](1) `*_]]> \x1b[2J\u202e"

func TestNamesStayTextInEveryFormat(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a file cannot have such a name")
	}
	s := newScratch(t)
	file := "k8s/" + awkward + ".yaml"
	s.write(file, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: "+strconv.Quote(awkward)+"}\n")
	s.write(
		"policy/p.rego",
		"package main\n\ndeny contains {\"msg\": input.metadata.name, \"help\": input.metadata.name, \"path\": \"metadata.name\"}\n",
	)
	s.env = append(s.env, "GITHUB_STEP_SUMMARY="+filepath.Join(s.dir, "summary.md"))
	outputs := map[string]string{}
	for _, format := range report.FormatNames() {
		outputs[format] = s.run(
			1,
			"klint",
			"check",
			"k8s",
			"--policy",
			"policy",
			"--disable",
			"all",
			"--enable",
			"policy/main",
			"--format",
			format,
		)
	}
	outputs["summary"] = contentOf(t, s.dir, "summary.md")

	for format, output := range outputs {
		commands := len(regexp.MustCompile(`(?m)^\s*::`).FindAllString(output, -1))
		if format == "github" {
			commands--
		}
		if commands != 0 || strings.Contains(output, "##[") || strings.Contains(output, "##vso[") || strings.ContainsAny(output, "\x1b\r\u202e") {
			t.Errorf("%s lets the name through as a command:\n%s", format, output)
		}
	}
	demand(t, outputs["github"], "file=k8s/a%0A%3A%3Astop-commands%3A%3Ax%0D%0A %3A%3Ay %250A%2C |")
	_, row, _ := strings.Cut(outputs["summary"], "\n| error")
	if live := regexp.MustCompile(`\\.`).ReplaceAllString(row, ""); strings.Count(live, "|") != 5 || strings.ContainsAny(live, "<[`*_") {
		t.Errorf("the job summary has markup of the name: %s", row)
	}

	var junit struct {
		Failures []string `xml:"testsuite>testcase>failure"`
	}
	if err := xml.Unmarshal([]byte(outputs["junit"]), &junit); err != nil || len(junit.Failures) != 1 {
		t.Fatalf("JUnit has the failures %q, error %v", junit.Failures, err)
	}
	demand(t, junit.Failures[0], "<img src=x>")

	var gitLab []struct{ Location struct{ Path string } }
	if err := json.Unmarshal([]byte(outputs["gitlab"]), &gitLab); err != nil || len(gitLab) != 1 || gitLab[0].Location.Path != file {
		t.Errorf("GitLab has %+v, error %v", gitLab, err)
	}

	var uri string
	if err := json.Unmarshal([]byte(regexp.MustCompile(`"uri": (".*")`).FindStringSubmatch(outputs["sarif"])[1]), &uri); err != nil {
		t.Fatal(err)
	}
	if parsed, err := url.Parse(uri); err != nil || parsed.Path != file || strings.Contains(outputs["sarif"], "[link](1)") {
		t.Errorf("SARIF has the URI %q, error %v, or a link of the name", uri, err)
	}
}
