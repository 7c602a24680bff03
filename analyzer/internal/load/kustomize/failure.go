package kustomize

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Kustomize's errors are text only. An id in them reads Kind.version.group/name.namespace.
var (
	enteredFolder = lazy.Regexp(`(?:accumulation of|target for) path '` + render.Mount + `/?(.*?)': `)
	failedFile    = lazy.Regexp(`(?s)resources from '(\./.*?)': (.*?)(?:': must build at directory|$)`)
	repeatedID    = lazy.Regexp(`already registered id: (\w+)\.[^/\s]*/(\S+)\.[^.\s]+?(?:['"\\]|\s|$)`)
	unmatchedID   = lazy.Regexp(`strategic merge patch \\*"(\w+)\.([^/\s]*)/(\S+)\.([^.\s]+?)\\*"|patch (\w+)\.([^/\s]*)/(\S+)\.([^.\s"\\]+)`)
	generatedID   = lazy.Regexp(
		`Name:\\*"([^"\\]*)\\*".*?\} (does not exist; cannot merge or replace|exists; behavior must be merge or replace)`,
	)
	// quotedInput is where a message repeats whole patches, objects or lines, which may hold secrets.
	quotedInput = lazy.Regexp("(?s) with config: `.*`|\\[patch: \\\\*\".*\"\\]|(?:map\\[|\\{|\\n|literal sources? |env source files: ).*")
)

// explain reports a failed build at the entry that Kustomize's message points to.
func (v *overlay) explain(message string) finding.Finding {
	l := v.top
	if entered := enteredFolder().FindAllStringSubmatchIndex(message, -1); entered != nil {
		last := entered[len(entered)-1]
		l, message = cmp.Or(v.layer(cmp.Or(message[last[2]:last[3]], ".")), l), message[last[1]:]
	}
	type diagnosis func(*layer, string) (finding.Finding, bool)
	for _, diagnose := range []diagnosis{v.repeatedObject, v.unmatchedPatch, failedGenerator, failedResource} {
		if fault, found := diagnose(l, message); found {
			return fault
		}
	}
	at := l.spanOf(v.suspect(l, message))
	fault := build.Failure(at, "the build fails: "+causeOf(message), "Run `kustomize build "+v.top.dir+"` for Kustomize's whole message.")
	fault.Missing = lacksObject().MatchString(message)
	return fault
}

func (v *overlay) repeatedObject(l *layer, message string) (finding.Finding, bool) {
	match := repeatedID().FindStringSubmatch(message)
	if match == nil && !strings.Contains(message, "produces ID conflict") {
		return finding.Finding{}, false
	}
	seen := map[string]*lineage{}
	for _, g := range v.accumulate(l, nil) {
		if g.resource == nil || match != nil && (g.kind != match[1] || !slices.Contains(g.names, match[2])) {
			continue
		}
		key := g.resource.Group + "/" + g.kind + "/" + cmp.Or(g.namespace, "default") + "/" + g.name()
		first := seen[key]
		if seen[key] = g; first == nil {
			continue
		}
		if first.resource == g.resource {
			return build.Failure(l.spanOf(v.lastEntryWith(l, g.resource.Span().File())),
				fmt.Sprintf("%s comes into the build a second time here, so the build fails", g.resource), "List its file or its base only once."), true
		}
		return finding.Finding{
			Rule: "duplicate-object", Severity: finding.Error, At: g.resource.Span(), Object: g.resource.ID(), Root: g.resource.Root,
			Message: fmt.Sprintf("%s is defined twice, so Kustomize refuses the build", g.resource),
			Help:    "Remove or rename one of them; to change an object of a base, list the file under patches.",
			Related: []source.Related{{Message: "the first definition", At: first.resource.Span()}},
		}, true
	}
	return finding.Finding{}, false
}

func (v *overlay) lastEntryWith(l *layer, file string) *value.Node {
	for _, child := range slices.Backward(l.children) {
		if child.file == file ||
			slices.ContainsFunc(v.layersBelow([]string{child.dir}), func(below *layer) bool { return slices.Contains(below.files, file) }) {
			return child.entry
		}
	}
	return nil
}

func (v *overlay) unmatchedPatch(l *layer, message string) (finding.Finding, bool) {
	match := unmatchedID().FindStringSubmatch(message)
	if match == nil {
		return finding.Finding{}, false
	}
	kind, name := match[1]+match[5], match[3]+match[7]
	for _, p := range l.patches {
		for _, document := range p.documents {
			patched := document.Root.Get("metadata", "name")
			if !p.target.IsSet() && document.Root.Get("kind").Text() == kind && patched.Text() == name {
				what := "matches no object"
				if strings.Contains(message, "multiple matches") {
					what = "matches several objects"
				}
				fault := build.Failure(l.spanOf(p.entry), fmt.Sprintf("the patch for %s %q %s, so the build fails", kind, name, what),
					"Give the patch the apiVersion, kind, name and namespace of one object of the build, or remove it.")
				fault.Missing = !strings.Contains(message, "multiple matches")
				fault.Related = []source.Related{{Message: "the name in the patch", At: patched.Span()}}
				return fault, true
			}
		}
	}
	return finding.Finding{}, false
}

func failedGenerator(l *layer, message string) (finding.Finding, bool) {
	match := generatedID().FindStringSubmatch(message)
	for _, g := range slices.Backward(l.generators) {
		switch {
		case match == nil || g.name != match[1]:
		case strings.HasPrefix(match[2], "exists"):
			return build.Failure(
				g.node.Span(),
				fmt.Sprintf("%s %q is in the build already, so this generator fails", g.Kind, g.name),
				"Add behavior: merge or behavior: replace.",
			), true
		default:
			return build.Lacking(
				g.node.Span(),
				fmt.Sprintf("there is no %s %q for this generator to merge into or replace, so the build fails", g.Kind, g.name),
				"Give it the name and namespace that the base uses, or remove its behavior.",
			), true
		}
	}
	return finding.Finding{}, false
}

func failedResource(l *layer, message string) (finding.Finding, bool) {
	match := failedFile().FindStringSubmatch(message)
	for _, child := range l.children {
		if match != nil && child.file != "" && l.relative(child.file) == match[1] {
			return build.Failure(child.entry.Span(), fmt.Sprintf("Kustomize cannot read %q as resources: %s", child.entry, withoutInput(match[2])),
				"Give each document in it an apiVersion, a kind and a metadata.name, or take the file off the list."), true
		}
	}
	return finding.Finding{}, false
}

// suspect finds the entry whose path, name or patched field the message holds.
func (v *overlay) suspect(l *layer, message string) *value.Node {
	for _, p := range l.patches {
		if p.file != "" && strings.Contains(message, l.relative(p.file)) ||
			p.file == "" && strings.Contains(message, strconv.Quote(strings.TrimSpace(p.entry.Text()))) {
			return p.entry
		}
		for _, document := range p.documents {
			for operation := range document.Root.Items() {
				if pointer := operation.Get("path"); pointer.Text() != "" && containsWord(message, pointer.Text()) {
					return pointer
				}
			}
		}
	}
	for _, section := range []struct{ key, mark string }{
		{"replacements", "eplacement"}, {"replacements", "selected by"}, {"replacements", "fieldPath"}, {"replacements", "selector"},
		{"replicas", "does not match a config"},
		{"vars", "var"}, {"secretGenerator", "source"}, {"configMapGenerator", "source"},
		{"configMapGenerator", "key"}, {"secretGenerator", "key"},
		{"transformers", "plugin"}, {"transformers", "builtin"}, {"generators", "plugin"},
		{"patches", ""}, {"patchesStrategicMerge", ""}, {"patchesJson6902", ""},
	} {
		if entries := field(l.root, section.key); entries.Len() > 0 && strings.Contains(message, section.mark) {
			named := search(entries, func(node *value.Node) bool {
				return (node.Key() == "name" || strings.Contains(node.Text(), ".")) && containsWord(message, node.Text())
			})
			if named == nil && entries.Len() == 1 {
				named = entries.Index(0)
			}
			return cmp.Or(named, entries)
		}
	}
	return nil
}

func containsWord(message, word string) bool {
	for _, end := range []string{" ", ":", ".", `"`, `\`, "`", "'"} {
		if word != "" && strings.Contains(message+" ", word+end) {
			return true
		}
	}
	return false
}

func withoutInput(message string) string {
	return strings.TrimRight(build.Clip(quotedInput().ReplaceAllString(strings.ReplaceAll(message, render.Mount+"/", ""), "")), `: "\`)
}

// causeOf keeps the part of Kustomize's message that says the cause.
func causeOf(message string) string {
	if strings.Contains(message, "literal source") {
		return "a generator's literal is not of the form KEY=value"
	}
	return cmp.Or(withoutInput(message), "Kustomize refuses this entry")
}
