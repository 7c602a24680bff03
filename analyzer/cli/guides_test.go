package cli_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// TestGuides runs the commands of each guide in a small repository of its kind, and looks for the finding that it shows.
// In place of terraform and pulumi, a function prints what they would.
func TestGuides(t *testing.T) {
	needs(t, "bash", "git")
	const tools = `terraform() { cat printed; }; pulumi() { cat printed; }; `
	for _, guide := range []string{"argo-cd", "chart", "flux", "pulumi", "terraform"} {
		t.Run(guide, func(t *testing.T) {
			t.Parallel()
			s := newScratch(t)
			s.write("printed", contentOf(t, "../../fixtures/demo/pulumi/stack.json"))
			for _, file := range txtar.Parse([]byte(contentOf(t, "testdata/guides", guide+".txt"))).Files {
				s.write(file.Name, string(file.Data))
			}
			s.run(0, "bash", "-c", "git init -q && git add -A && git commit -qm start && git update-ref refs/remotes/origin/main HEAD")
			page := contentOf(t, "../../docs/guides", guide+".md")
			var output strings.Builder
			for _, command := range linesOfBlocks(page, "sh") {
				command = strings.Replace(command, "klint fetch", "klint fetch --allow-host 127.0.0.1", 1)
				// Status 1 means findings, and any higher one that the command is wrong.
				output.WriteString(s.run(0, "bash", "-c", tools+command+"\n[ $? -le 1 ]"))
			}
			shown := linesOfBlocks(page, "text")
			if len(shown) == 0 {
				t.Error("the guide shows no finding")
			}
			demand(t, output.String(), shown...)
		})
	}
}

func linesOfBlocks(page, language string) (lines []string) {
	for _, block := range regexp.MustCompile("(?s)```"+language+"\n(.*?)\n```").FindAllStringSubmatch(page, -1) {
		lines = append(lines, strings.Split(block[1], "\n")...)
	}
	return lines
}
