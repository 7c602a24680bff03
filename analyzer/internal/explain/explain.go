// Package explain writes a rule's page from its folder under fixtures/.
package explain

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/fixtures"
)

// Text is a built-in rule's explanation without its examples, in Markdown. It is empty for a user's policy.
func Text(id string) string {
	text, err := fs.ReadFile(fixtures.Files, path.Join(id, "README.md"))
	if err != nil {
		return ""
	}
	return string(text)
}

// Page is the whole explanation, in Markdown. A user's policy has only its own description.
func Page(explained *rule.Rule) string {
	var page strings.Builder
	fmt.Fprintf(&page, "# %s\n\n%s. Severity: up to %s.\n\n", explained.ID, strings.TrimSuffix(explained.Summary, "."), explained.Severity)
	writeOrigin(&page, explained)
	if text := strings.TrimSpace(Text(explained.ID) + explained.Description); text != "" {
		fmt.Fprintf(&page, "%s\n\n", text)
	}
	broken := path.Join(explained.ID, "broken")
	writeExample(&page, "Broken", broken, "")
	writeExample(&page, "Fixed", path.Join(explained.ID, "fixed"), broken)
	fmt.Fprintf(&page, silencing, explained.ID)
	return page.String()
}

const silencing = "## How to silence it\n\n" +
	"- One line: put `# klint:ignore %[1]s REASON` on it or above it.\n" +
	"- One object, also in JSON or state: the annotation `klint.dev/ignore: %[1]s REASON`.\n" +
	"- Everywhere: `--disable %[1]s`, or `rules: {%[1]s: off}` in .klint.yaml.\n"

// writeExample shows a folder's files, but for those that are the same in the folder before it.
func writeExample(page *strings.Builder, title, folder, before string) {
	const longestShown = 6000
	titled := false
	_ = fs.WalkDir(fixtures.Files, folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		relative := strings.TrimPrefix(name, folder+"/")
		content, err := fs.ReadFile(fixtures.Files, name)
		if earlier, _ := fs.ReadFile(fixtures.Files, path.Join(before, relative)); err != nil || string(earlier) == string(content) {
			return err
		}
		if !titled {
			titled = true
			fmt.Fprintf(page, "## %s\n\n", title)
		}
		text := strings.TrimRight(string(content), "\n")
		if len(text) > longestShown {
			text = text[:longestShown] + "…"
		}
		fmt.Fprintf(page, "`%s`\n\n```%s\n%s\n```\n\n", relative, language(relative), text)
		return nil
	})
}

func language(name string) string {
	switch path.Ext(name) {
	case ".json", ".tfstate":
		return "json"
	case ".tf":
		return "hcl"
	}
	return "yaml"
}
