package kubeconfig

import (
	"encoding/base64"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// isKubeconfig judges by content, since other tools' files have the same name or top-level keys.
func isKubeconfig(root *value.Node) bool {
	if root.Kind() != value.Map {
		return false
	}
	kind, apiVersion := object.Given(root.Get("kind")), object.Given(root.Get("apiVersion"))
	switch {
	case kind.Str() == "Config" && (apiVersion == nil || apiVersion.Str() == "v1"):
		return true
	case kind != nil && root.Get("metadata") != nil:
		return false
	}
	wrongType := kind != nil || apiVersion != nil && apiVersion.Str() != "v1"
	return hasEntry(root) || wrongType && root.Get("clusters") != nil && root.Get("current-context") != nil
}

func hasEntry(root *value.Node) bool {
	for _, section := range object.Sections {
		expected := top.field(section.ListKey()).each.field(string(section))
		for item := range root.Get(section.ListKey()).Items() {
			if settings := item.Get(string(section)); settings.Kind() == value.Map && resembles(settings, expected) {
				return true
			}
		}
	}
	return false
}

// resembles keeps out other tools' lists of clusters and users, whose settings have keys of their own.
func resembles(settings *value.Node, expected *shape) bool {
	for name := range settings.Fields() {
		if _, misspelt := expected.misspelt(name); misspelt || expected.field(name) != nil {
			return true
		}
	}
	return settings.Len() == 0
}

// mayBe is a cheap test that all text must pass before it is parsed as a kubeconfig.
func mayBe(text string) bool {
	hasKey := func(name string) bool {
		return strings.Contains(text, name+":") || strings.Contains(text, name+`"`) || strings.Contains(text, name+`\`)
	}
	return slices.ContainsFunc(object.Sections[:], func(section object.Section) bool {
		return strings.Contains(text, section.ListKey()) && hasKey(section.ListKey()) && hasKey(string(section))
	}) || strings.Contains(text, "current-context")
}

const deepestEncoding = 3

// encoding names the outermost layer of text that is a kubeconfig in base64 or in a JSON string.
func encoding(text string) (name string, encoded bool) {
	for range deepestEncoding {
		inner, layer := unwrap(text)
		if layer == "" {
			break
		}
		if text = inner; name == "" {
			name = layer
		}
		if mayBe(text) {
			if documents := parse.Documents("", text); len(documents) > 0 && isKubeconfig(documents[0].Root) {
				return name, true
			}
		}
	}
	return "", false
}

const (
	inBase64     = "base64"
	inJSONString = "a JSON string"
)

func unwrap(text string) (inner, layer string) {
	const shortest = 24
	switch text = strings.TrimSpace(text); {
	case len(text) < shortest:
	case text[0] == '"':
		if json.Unmarshal([]byte(text), &inner) == nil {
			return inner, inJSONString
		}
	case !strings.ContainsAny(text[:shortest], " :{#-"):
		if decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.ReplaceAll(text, " ", ""), "=")); err == nil {
			return source.Decode(string(decoded)), inBase64
		}
	}
	return "", ""
}

const topKeys = `(apiVersion|kind|clusters|contexts|users|current-context|preferences)`

var (
	opensAsOne  = lazy.Regexp(`\A(\s*(#.*|---|<<<<<<< .*)\n)*\s*(\{\s*)?"?` + topKeys + `"?\s*:`)
	opensFolded = lazy.Regexp(`\A\s*` + topKeys + `:( \S+)? ` + topKeys + `:`)
	ownKey      = lazy.Regexp(`(?m)^(clusters|contexts|users|current-context):|"(clusters|contexts|users|current-context)"\s*:`)
	kindLine    = lazy.Regexp(`(?m)^kind: *["']?Config["']?\s*$|"kind"\s*:\s*"Config"`)
	otherGroup  = lazy.Regexp(`(?m)^metadata:|^apiVersion: *["']?[\w.-]+/`)
)

// hasMarks judges text that does not parse. Scripts and guides that merely hold a kubeconfig do not open as one.
func hasMarks(text string) bool {
	text = text[:min(len(text), source.SniffBytes)]
	return opensAsOne().MatchString(text) && kindLine().MatchString(text) && !otherGroup().MatchString(text)
}

// isFolded recognises a kubeconfig whose line breaks have become spaces.
func isFolded(text string) bool {
	return opensFolded().MatchString(text) && strings.Contains(text, "kind: Config") && !strings.Contains(text, "metadata:")
}

// isBroken reports whether a file that does not parse was meant as a kubeconfig.
func isBroken(file, text string) bool {
	name := strings.ToLower(path.Base(file))
	if !strings.Contains(name, "kubeconfig") && !strings.HasSuffix("/"+file, "/.kube/config") {
		return hasMarks(text)
	}
	text = text[:min(len(text), source.SniffBytes)]
	isData := slices.Contains([]string{"", ".kubeconfig", ".yaml", ".yml", ".json", ".conf"}, path.Ext(name)) && !strings.HasPrefix(text, "#!")
	return hasMarks(text) || (isData || opensAsOne().MatchString(text)) && ownKey().MatchString(text) && !otherGroup().MatchString(text)
}

// isTemplate reports whether another tool's directives keep the document from being read. An
// unquoted {{ x }} does not: it is one unknown value.
func isTemplate(document parse.Document) bool {
	return !document.Braces && manifest.Read([]parse.Document{document}, false).Skipped == manifest.Template
}
