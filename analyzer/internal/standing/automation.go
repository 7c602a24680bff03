package standing

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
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
type uses struct{ copied, edited, applied pathSet }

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
// An edit in place, as of an image's tag, leaves a build where it is, and so parks none.
func (a *Automation) rewriterOf(s *Subject) string {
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
func (a *Automation) ApplierOf(file string) string { return a.uses().applied.exact[file] }

func (a *Automation) read() *uses {
	found := &uses{}
	for _, script := range a.files {
		switch {
		case isScript(script):
			for line := range commandLines(a.text(script)) {
				found.addCommand(script, line)
			}
		case isPlaybookName(script):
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

func isPlaybookName(name string) bool { return path.Ext(name) == ".yml" || path.Ext(name) == ".yaml" }

// commandLines joins the lines that a backslash or a pipe continues, and leaves out comments and all that names no path.
func commandLines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(continuation().ReplaceAllString(text, " $1 ")) {
			line = strings.TrimSpace(line)
			if !strings.HasPrefix(line, "#") && strings.ContainsAny(line, "./") && !yield(line) {
				return
			}
		}
	}
}

var (
	continuation = lazy.Regexp(`\\\r?\n|(\|) *\r?\n +`)
	variable     = lazy.Regexp(`\$\{\{.*?\}\}|\{\{.*?\}\}|\$\([^()]*\)|\$\{[^{}]*\}|\$\w+`)
	copies       = lazy.Regexp(`(?:^|[\s;&|(@])(?:cp|rsync|Copy-Item|jinja2|j2|gomplate|cookiecutter) +([^;&|>]*)`)
	edits        = lazy.Regexp(`(?:^|[\s;&|(@/])(sed|awk|perl|yq|jq|envsubst|ytt|jinja2|j2|gomplate) |` +
		`--patch-file|--patch +"?\*|edit add patch|--dry-run.*\||--local`)
	applies = lazy.Regexp(`\b(kubectl|oc|KUBECTL)\b.* (apply|create|replace) `)
)

func (u *uses) addCommand(script, line string) {
	isEdit := edits().MatchString(line)
	if strings.Contains(line, "$(cat ") {
		// This hands a file to --patch or to a variable.
		line = strings.ReplaceAll(line, "$(cat ", " ")
		isEdit = true
	}
	isApply := applies().MatchString(line)
	line = variable().ReplaceAllString(line, "*")
	if match := copies().FindStringSubmatch(line); match != nil {
		sources := slices.DeleteFunc(strings.Fields(match[1]), func(word string) bool { return word[0] == '-' })
		// The last argument of a copy is where it goes.
		for _, word := range sources[:max(min(1, len(sources)), len(sources)-1)] {
			addPath(&u.copied, script, word)
		}
	}
	if !isEdit && !isApply {
		return
	}
	// What follows > is written, and so is applied as it then lies.
	read, _, _ := strings.Cut(line, ">")
	for word := range strings.FieldsFuncSeq(read, func(r rune) bool { return strings.ContainsRune(" \t=<|;()", r) }) {
		if word = strings.Trim(word, `"'`); !isPlaybookName(word) && path.Ext(word) != ".json" {
			continue
		}
		if isEdit {
			addPath(&u.edited, script, word)
		} else {
			addPath(&u.applied, script, word)
		}
	}
}

var (
	// templatingTask is how Ansible is told to copy or fill in files (docs.ansible.com, the modules template and copy).
	templatingTask = lazy.Regexp(`(?m)^[ -]*(ansible\.builtin\.)?(template|copy): *\r?\n +(src|dest):`)
	taskSource     = lazy.Regexp(`(?m)^[ -]*(?:src|with_[\w.]*(?:filetree|fileglob)): *(?:\r?\n +- +)?(\S.*)$`)
)

func (u *uses) addPlaybook(script, text string) {
	if !strings.Contains(text, "src:") || !templatingTask().MatchString(text) {
		return
	}
	for _, match := range taskSource().FindAllStringSubmatch(text, -1) {
		addPath(&u.copied, script, variable().ReplaceAllString(strings.TrimSpace(match[1]), "*"))
	}
}

// addPath takes a path as starting at the script's folder or at any above it, since its working folder is not known.
func addPath(set *pathSet, script, word string) {
	word = strings.NewReplacer(`"`, "", "'", "").Replace(word)
	for strings.HasPrefix(word, "*/") {
		// A variable at the start is a folder such as the repository's top.
		word = word[len("*/"):]
	}
	if strings.Trim(strings.TrimSuffix(word, path.Ext(word)), "*./") == "" || path.IsAbs(word) {
		return
	}
	for folder := path.Dir(script); ; folder = path.Dir(folder) {
		set.add(use{path.Join(folder, word), script})
		if folder == "." {
			return
		}
	}
}
