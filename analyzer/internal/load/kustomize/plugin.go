package kustomize

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// plugins returns, as inline text, the configurations under generators or transformers that are
// built into Kustomize and read only files of the tree. So Kustomize sees just what was vetted here.
func (r *Reader) plugins(l *layer, entries *value.Node) (inline []string) {
	for entry := range entries.Items() {
		var documents []parse.Document
		if isInline(entry.Text()) {
			documents = parse.Embedded(entry, entry.Text())
		} else if name, info := r.locate(l, entry.Text(), entry); name != "" {
			documents = r.pluginDocuments(l, entry, name, info.IsDir())
		}
		for _, document := range documents {
			if document.Root == nil {
				l.faults = append(l.faults, document.Faults...)
			} else if r.vetPlugin(l, entry, document.Root) {
				inline = append(inline, build.JSON(document.Root))
			}
		}
	}
	return inline
}

func isInline(entry string) bool {
	return strings.Contains(entry, "\n") || strings.HasPrefix(entry, "{")
}

// pluginDocuments reads a file, or a folder whose kustomization does nothing but list such files.
func (r *Reader) pluginDocuments(l *layer, entry *value.Node, name string, isDir bool) (documents []parse.Document) {
	if !isDir {
		l.files = append(l.files, name)
		return r.Documents(name)
	}
	if slices.Contains(l.pluginDirs, name) {
		return nil
	}
	l.pluginDirs = append(l.pluginDirs, name)
	var root *value.Node
	for _, file := range r.filesIn(name) {
		for _, document := range r.pluginDocuments(l, entry, file, false) {
			root = document.Root
		}
	}
	if root.Kind() != value.Map || root.Without("apiVersion", "kind", "metadata", "resources").Len() > 0 {
		l.leaveOut(entry, fmt.Sprintf("the plugins of %q", entry), "which another build configures")
		return nil
	}
	for resource := range root.Get("resources").Items() {
		listed := resource.Text()
		if !address().MatchString(listed) && !path.IsAbs(listed) {
			listed = path.Join(l.relative(name), listed)
		}
		if below, info := r.locate(l, listed, resource); below != "" {
			documents = append(documents, r.pluginDocuments(l, entry, below, info.IsDir())...)
		}
	}
	return documents
}

func (r *Reader) vetPlugin(l *layer, entry, config *value.Node) bool {
	kind := config.Get("kind")
	if config.Get("apiVersion").Str() != "builtin" || kind.Str() == "HelmChartInflationGenerator" || strings.HasSuffix(kind.Str(), "List") ||
		strings.Contains(build.JSON(config.Get("metadata", "annotations")), "/function") {
		config.Walk(func(node *value.Node) bool { r.claimWords(l, node.Text()); return true })
		l.leaveOut(entry, fmt.Sprintf("the plugin %q", cmp.Or(kind, entry)), "which is a program that klint does not run")
		return false
	}
	complete := true
	for _, node := range pluginPaths(config) {
		entry := node.Text()
		if _, file, hasKey := strings.Cut(entry, "="); hasKey && strings.HasSuffix(kind.Str(), "Generator") && !address().MatchString(entry) {
			entry = file
		}
		name := r.dataFile(l, entry, node)
		if complete = complete && name != ""; name != "" {
			l.data[path.Join(l.dir, entry)] = name
		}
		if name != "" && strings.HasPrefix(kind.Str(), "Patch") {
			l.patches = append(l.patches, &patch{entry: node, target: field(config, "target"), file: name})
		}
	}
	for _, key := range []string{"patch", "patches", "jsonOp"} {
		if text := field(config, key); text.IsSet() {
			l.patches = append(l.patches, &patch{entry: text, target: field(config, "target")})
		}
	}
	return complete
}

// pluginPaths lists the fields from which a built-in plugin loads a file.
func pluginPaths(config *value.Node) (paths []*value.Node) {
	add := func(node *value.Node) {
		if node.Text() != "" && (!isInline(node.Text()) || address().MatchString(node.Text())) {
			paths = append(paths, node)
		}
	}
	for key, content := range config.Fields() {
		switch {
		case isOneOf(key, "path", "env", "targetFilePath"):
			add(content)
		case isOneOf(key, "paths", "files", "envs"):
			for item := range content.Items() {
				add(item)
			}
		case isOneOf(key, "replacements"):
			for item := range content.Items() {
				paths = append(paths, pluginPaths(item)...)
			}
		}
	}
	return paths
}

func isOneOf(key string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(key, name) })
}
