package standing

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// Automation is what a repository's scripts, Makefiles, workflows and playbooks do with its files. klint runs none of
// them: it reads which paths each command names. It is safe for concurrent use.
type Automation struct {
	files []string
	text  func(name string) string
	uses  func() *uses
}

// NewAutomation takes the files of a tree that may be scripts, and reads them on first use.
func NewAutomation(files []string, text func(name string) string) *Automation {
	a := &Automation{files: files, text: text}
	a.uses = sync.OnceValue(a.read)
	return a
}

// use is a path that a script names. It has a * for each variable.
type use struct{ pattern, script string }

// uses holds the paths without a variable apart, as they are most, and can be looked up.
type uses struct{ copied, edited, editedInPlace, applied pathSet }

type pathSet struct {
	exact    map[string]string
	patterns []use
}

func (p *pathSet) add(u use) {
	if strings.Contains(u.pattern, "*") {
		p.patterns = append(p.patterns, u)
		return
	}
	if p.exact == nil {
		p.exact = map[string]string{}
	}
	p.exact[u.pattern] = cmp.Or(p.exact[u.pattern], u.script)
}

// scriptFor returns the script that names the path, or nothing.
func (p *pathSet) scriptFor(name string) string {
	if script := p.exact[name]; script != "" {
		return script
	}
	for _, u := range p.patterns {
		if matches, _ := path.Match(u.pattern, name); matches {
			return u.script
		}
	}
	return ""
}

// rewriterOf returns the script that copies or edits a subject before it is applied, or nothing.
// An edit in place, as of an image's tag, leaves it where and as whole as it is, and so parks nothing.
func (a *Automation) rewriterOf(s *Subject) string {
	if s.IsChart {
		// A chart takes its differences as values, so a copy of it is only packaged or promoted.
		return ""
	}
	name := s.Path
	if s.IsBuild {
		name = path.Join(name, "kustomization.yaml")
	} else if script := a.uses().edited.scriptFor(name); script != "" {
		return script
	}
	for ; name != "."; name = path.Dir(name) {
		if script := a.uses().copied.scriptFor(name); script != "" && !tree.Within(script, name) {
			return script
		}
	}
	return ""
}

// ApplierOf returns a script that passes this very file to kubectl as it lies, or nothing.
func (a *Automation) ApplierOf(file string) string {
	u := a.uses()
	if u.edited.scriptFor(file) != "" || u.editedInPlace.scriptFor(file) != "" {
		return ""
	}
	return u.applied.exact[file]
}

// applies reports whether a script passes a build, a file or a file's folder to kubectl or Helm from where it lies.
func (a *Automation) applies(s *Subject) bool {
	u := a.uses()
	if s.IsBuild {
		return u.applied.exact[s.Path] != ""
	}
	return (u.applied.exact[s.Path] != "" || u.applied.exact[path.Dir(s.Path)] != "") && u.edited.scriptFor(s.Path) == ""
}

func (a *Automation) read() *uses {
	found := &uses{}
	for _, script := range a.files {
		switch {
		case isScript(script):
			for line := range commandLines(a.text(script)) {
				found.addLine(script, line)
			}
		case isYAML(script):
			found.addPlaybook(script, a.text(script))
		}
	}
	return found
}

func isScript(name string) bool {
	base := strings.ToLower(path.Base(name))
	stem := strings.TrimSuffix(base, path.Ext(base))
	return slices.Contains([]string{".sh", ".bash", ".zsh", ".mk", ".ps1", ".just"}, path.Ext(base)) ||
		slices.Contains([]string{"makefile", "justfile", "jenkinsfile", "taskfile", ".gitlab-ci", "azure-pipelines", "cloudbuild"}, stem) ||
		base == "kustomize" || strings.Contains("/"+name, "/.github/workflows/") || strings.Contains("/"+name, "/.circleci/")
}

func isYAML(name string) bool { return path.Ext(name) == ".yml" || path.Ext(name) == ".yaml" }
