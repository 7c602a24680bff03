package kustomize

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
)

// scriptThatWrites finds a script, beside an absent file or in a folder above it, that makes the
// file before a build: the output of `helm template`, or a post-renderer's input.
func (r *Reader) scriptThatWrites(absent string) string {
	for dir := path.Dir(absent); ; dir = path.Dir(dir) {
		entries, _ := r.Tree.ReadDir(dir)
		for _, entry := range entries {
			if !isScriptName(entry.Name()) {
				continue
			}
			if name, mode, err := r.Find(dir, entry.Name()); err == nil && mode.IsRegular() {
				if text, _ := r.Text(name); writes(text, absent, dir == path.Dir(absent)) || embeds(text, dir, absent) {
					return name
				}
			}
		}
		if dir == path.Dir(dir) {
			return ""
		}
	}
}

func isScriptName(name string) bool {
	return slices.Contains([]string{".sh", ".bash", ".mk", ".ps1", ".go"}, path.Ext(name)) ||
		slices.Contains([]string{"Makefile", "justfile", "kustomize"}, name)
}

// embeds reports whether a Go program in the folder carries the absent file's kustomization, and names the file.
func embeds(program, dir, absent string) bool {
	kustomization := strings.TrimPrefix(path.Join(path.Dir(absent), fileNames[0]), dir+"/")
	return strings.Contains(program, "//go:embed "+kustomization) && strings.Contains(program, strconv.Quote(path.Base(absent)))
}

// writtenPath follows a redirection, an output flag, or an assignment to a variable.
var writtenPath = lazy.Regexp(`(?:>|\s-o\s|\s--output[ =]|\btee\s|^\s*\w+=)\s*["']?([^\s"';]+)`)

// writes asks a script in another folder to name the file's folder too.
func writes(script, absent string, beside bool) bool {
	end := "/" + path.Base(absent)
	if !beside {
		end = "/" + path.Base(path.Dir(absent)) + end
	}
	for line := range strings.Lines(script) {
		if !strings.Contains(line, path.Base(absent)) {
			continue
		}
		for _, match := range writtenPath().FindAllStringSubmatch(line, -1) {
			if strings.HasSuffix("/"+match[1], end) {
				return true
			}
		}
	}
	return false
}
