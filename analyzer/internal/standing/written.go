package standing

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// WriterOf returns the script that puts an absent file in place before a build, or nothing.
// The evidence is that it names the file's path, or the last parts of it, or makes an absent folder above it.
func WriterOf(absent string, files []string, textOf func(name string) string) string {
	base := path.Base(absent)
	folder := outermostAbsent(absent, files)
	for _, name := range files {
		isNear := tree.Within(absent, path.Dir(name))
		isProgram := isNear && path.Ext(name) == ".go"
		if !isScript(name) && !isYAML(name) && !isProgram {
			continue
		}
		text := textOf(name)
		if isNear && isScript(name) && (generates(text, base) || makesFolder(name, text, folder)) {
			return name
		}
		if !strings.Contains(text, base) {
			continue
		}
		switch {
		case isProgram:
			if carriesBuild(text, path.Dir(name), absent) {
				return name
			}
		case isScript(name) || runsCommands().MatchString(text):
			if namesPath(text, absent, path.Dir(name) == path.Dir(absent)) {
				return name
			}
		}
	}
	return ""
}

// outermostAbsent is the first step of an absent path that holds none of the files.
func outermostAbsent(absent string, files []string) string {
	for parent := path.Dir(absent); parent != path.Dir(parent); absent, parent = parent, path.Dir(parent) {
		if slices.ContainsFunc(files, func(name string) bool { return tree.Within(name, parent) }) {
			break
		}
	}
	return absent
}

var fillsFolder = lazy.Regexp(`\b(mkdir|git clone) `)

func makesFolder(script, text, folder string) bool {
	if !strings.Contains(text, path.Base(folder)) {
		return false
	}
	for line := range commandLines(text) {
		if fillsFolder().MatchString(line) && namesPath(line, folder, path.Dir(script) == path.Dir(folder)) {
			return true
		}
	}
	return false
}

// generatedFiles gives the ending of the file that a command writes without being told its name.
// The source is the bundle target of the Makefile that operator-sdk scaffolds.
var generatedFiles = map[string]string{"generate kustomize manifests": ".clusterserviceversion.yaml"}

func generates(script, base string) bool {
	for command, ending := range generatedFiles {
		if strings.HasSuffix(base, ending) && strings.Contains(script, command) {
			return true
		}
	}
	return false
}

// runsCommands tells a Task, a pipeline or a playbook from other YAML.
var runsCommands = lazy.Regexp(`(?m)^[ -]*(script|run|cmds|shell|dest|args|command): `)

// carriesBuild reports whether a Go program in the folder embeds the absent file's kustomization, and names the file.
func carriesBuild(program, dir, absent string) bool {
	kustomization := strings.TrimPrefix(path.Join(path.Dir(absent), "kustomization.yaml"), dir+"/")
	return strings.Contains(program, "//go:embed "+kustomization) && strings.Contains(program, strconv.Quote(path.Base(absent)))
}

// namesPath asks a script in another folder to name the file's folder too, since names such as install.yaml are common.
func namesPath(script, absent string, beside bool) bool {
	for line := range commandLines(script) {
		onlyReads := applies().MatchString(line) && !strings.Contains(line, ">")
		if onlyReads || !strings.Contains(line, path.Base(absent)) {
			continue
		}
		line = variable().ReplaceAllString(line, "*")
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" \t=<>|;()\"'", r) }) {
			if shared := sharedLastSteps(path.Clean(word), absent); shared > 1 || shared == 1 && beside {
				return true
			}
		}
	}
	return false
}

// sharedLastSteps counts the steps at the end of a path that a word spells out. It is 0 if the word leads elsewhere.
func sharedLastSteps(word, name string) (shared int) {
	written, steps := strings.Split(word, "/"), strings.Split(name, "/")
	for i := 1; i <= min(len(written), len(steps)); i++ {
		step := written[len(written)-i]
		switch matches, _ := path.Match(step, steps[len(steps)-i]); {
		case step == "..", step == "*" && i > 1:
			return shared
		case !matches || i == 1 && step != steps[len(steps)-1]:
			return 0
		}
		shared++
	}
	return shared
}
