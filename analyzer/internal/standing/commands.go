package standing

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
)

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
	copies       = lazy.Regexp(`(?:^|[(@:]|\b(?:sudo|then|do)|^-)\s*(?:cp|rsync|Copy-Item|jinja2|j2|gomplate|cookiecutter) +([^>]*)`)
	edits        = lazy.Regexp(`(?:^|[\s(@/])(sed|awk|perl|yq|jq|envsubst|ytt|jinja2|j2|gomplate)( |$)|--dry-run|--local`)
	inPlace      = lazy.Regexp(` (-[a-zA-Z]?i\S*|--in-?place)( |$)`)
	patches      = lazy.Regexp(`--patch-file|edit add patch|\$\(cat `)
	applies      = lazy.Regexp(`(?i)(\bkubectl|\boc)\b.* (apply|create|replace) |\bhelm\b.* (install|upgrade) `)
	// source is what kubectl, Kustomize or Helm is told to read.
	source = lazy.Regexp(`(?: -[Rr]?[fk] ?| --(?:filename|kustomize)[ =]|kustomize (?:build )?)\s*(\S+)|` +
		`\bhelm\b.* (?:install|upgrade) .*?(\S*/\S*)`)
	quoted = lazy.Regexp(`'[^']*'|"[^"]*"`)
)

var (
	withoutSeparators = strings.NewReplacer("|", " ", ";", " ", ">", " ", "&", " ")
	withSemicolons    = strings.NewReplacer("&&", ";", "||", ";")
	withoutQuotes     = strings.NewReplacer(`"`, "", "'", "")
)

// addLine reads each pipeline of a line.
func (u *uses) addLine(script, line string) {
	// The programs of sed and yq are full of the marks that end a command.
	line = quoted().ReplaceAllStringFunc(line, withoutSeparators.Replace)
	for pipeline := range strings.SplitSeq(withSemicolons.Replace(line), ";") {
		stages := strings.Split(pipeline, "|")
		for i := range stages {
			u.addStage(script, strings.TrimSpace(stages[i]), strings.Join(stages[i:], " "))
		}
	}
}

// addStage goes by what becomes of a command's input, which shows in the rest of its pipeline.
func (u *uses) addStage(script, stage, onward string) {
	isPatch := patches().MatchString(stage)
	isEdited := edits().MatchString(onward) && (!applies().MatchString(stage) || edits().MatchString(stage))
	isInPlace := isEdited && inPlace().MatchString(stage)
	isApplied := applies().MatchString(onward)
	stage = variable().ReplaceAllString(strings.ReplaceAll(stage, "$(cat ", " "), "*")
	// What follows > is written, and so is applied as it then lies.
	read, _, _ := strings.Cut(stage, ">")
	if match := copies().FindStringSubmatch(stage); match != nil {
		sources := slices.DeleteFunc(strings.Fields(match[1]), func(word string) bool { return word[0] == '-' })
		// The last argument of a copy is where it goes.
		for _, word := range sources[:max(min(1, len(sources)), len(sources)-1)] {
			addPath(&u.copied, script, word)
		}
	}
	switch {
	case isInPlace:
		addManifests(&u.editedInPlace, script, read)
	case isPatch || isEdited && (isApplied || strings.Contains(onward, ">")):
		addManifests(&u.edited, script, read)
	case isApplied:
		for _, match := range source().FindAllStringSubmatch(read, -1) {
			addPath(&u.applied, script, match[1]+match[2])
		}
	}
}

func addManifests(set *pathSet, script, command string) {
	for word := range strings.FieldsFuncSeq(command, func(r rune) bool { return strings.ContainsRune(" \t=<()", r) }) {
		if word = strings.Trim(word, `"'`); isYAML(word) || path.Ext(word) == ".json" {
			addPath(set, script, word)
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
	word = withoutQuotes.Replace(word)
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
