package helm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/helm/usage"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// checkGiven finds the faults of the values that the release is given.
func (r *release) checkGiven(hasFailed bool) (findings []finding.Finding) {
	for _, root := range r.overrides() {
		if root.Len() == 0 || !r.isUsers(root) {
			continue
		}
		top := r.chart.outline().Top()
		// --set keeps a number as it is written, or makes an integer of it.
		if !slices.ContainsFunc(r.Parameters, func(p Parameter) bool { return p.Value.ValueSpan().Compare(root.ValueSpan()) == 0 }) {
			findings = append(findings, r.lossyNumbers(root, &top)...)
		}
		if hasFailed {
			continue
		}
		for _, key := range r.unusedKeys(root, nil) {
			switch {
			case !key.node.IsSet():
			case key.path[0] == usage.Global && r.Role == Installed:
				// A deployer gives all its charts the same globals.
			case r.Role == Layered && r.repeatsDependency(key):
				findings = append(findings, key.finding(finding.Note))
			default:
				findings = append(findings, key.finding(finding.Warning))
			}
		}
	}
	return findings
}

// repeatsDependency reports whether a key only says what a dependency's defaults do, as in a copy of them that is kept
// for reference. To move it under the dependency's name would change nothing.
func (r *release) repeatsDependency(key unusedKey) bool {
	return slices.ContainsFunc(r.chart.outline().members, func(m member) bool {
		return len(m.prefix) == 1 && key.node.Equal(m.defaults.Get(key.path...))
	})
}

// checkDefaults finds the faults of the chart's own values, and of those of its file:// dependencies.
func (r *release) checkDefaults(all layers) []finding.Finding {
	outline := r.chart.outline()
	findings, meant := r.undefinedValues(all)
	makesPods := r.makesPods()
	for _, m := range outline.members {
		isOwn := m.folder == "" || strings.HasSuffix(m.folder, localSuffix) && !m.isLibrary && !m.isRepeat
		if !isOwn || !r.isUsers(m.defaults) {
			continue
		}
		readers := outline.Top().At(m.prefix)
		findings = append(findings, r.lossyNumbers(m.defaults, &readers)...)
		for _, key := range r.unusedKeys(m.defaults, m.prefix) {
			key.prefix = m.prefix
			switch {
			case slices.Contains(meant, key.node):
			case expectedToWork().MatchString(key.node.Key()) && makesPods, len(key.path) == 1 && r.onlyWraps():
				findings = append(findings, key.finding(finding.Warning))
			default:
				findings = append(findings, key.finding(finding.Note))
			}
		}
	}
	return findings
}

// expectedToWork is a key that installers set without a look at the templates. Any other may be a harmless leftover.
var expectedToWork = lazy.Regexp(`^tag$|(?i:resources|affinity|tolerations|nodeSelector|annotations|labels|securityContext|` +
	`pullSecrets|pullPolicy|priorityClassName|runtimeClass|runtimeClassName|env|envFrom|replicas|replicaCount)$`)

var testHook = lazy.Regexp(`helm\.sh/hook["']?: *["']?test`)

// makesPods is false for a chart that keeps the settings of a pod only because `helm create` wrote them.
// That also writes a pod for `helm test`, which they were never meant for.
func (r *release) makesPods() bool {
	for inside, name := range r.chart.files {
		if !strings.Contains("/"+inside, "/templates/") {
			continue
		}
		text := r.parsed(name).text
		if strings.Contains(text, "containers:") && !testHook().MatchString(text) {
			return true
		}
	}
	return false
}

// onlyWraps reports whether the chart has dependencies and no templates, so that its values are all meant for those.
func (r *release) onlyWraps() bool {
	for inside := range r.chart.files {
		if topOf(inside) == "templates" {
			return false
		}
	}
	return len(r.chart.dependencies) > 0
}

// unusedKey is the outermost key of some values that no template reads.
type unusedKey struct {
	node *value.Node
	path []string
	// meant is the path that the templates read in its place, if one is near.
	meant []string
	// prefix is the start of both paths that the key's own file does not have, as it is a dependency's.
	prefix []string
}

func (k unusedKey) finding(severity finding.Severity) finding.Finding {
	found := finding.Finding{
		Rule: finding.UnusedValue, Severity: severity, At: amongValues(k.node.KeySpan()), Target: usage.Dotted(k.path),
		Message: fmt.Sprintf("no template reads %s, so it has no effect", shownPath(k.path[len(k.prefix):])),
		Help:    "Remove it, or move it to the key that the chart reads.",
	}
	if len(k.meant) > len(k.prefix) && slices.Equal(k.meant[:len(k.prefix)], k.prefix) {
		found.Help = fmt.Sprintf("Did you mean %s?", shownPath(k.meant[len(k.prefix):]))
	}
	return found
}

func shownPath(steps []string) string {
	return source.Clip(strings.ReplaceAll(strings.Join(steps, "."), "."+usage.Any, "[]"), 200)
}

// amongValues is a place whose neighbours may be passwords.
func amongValues(at source.Span) source.Span {
	if at.Origin != nil {
		at.Origin = &source.Origin{File: at.File(), Privacy: max(source.Private, at.Origin.Privacy)}
	}
	return at
}

// unusedKeys takes the values that lie under a prefix.
func (r *release) unusedKeys(root *value.Node, prefix []string) []unusedKey {
	outline := r.chart.outline()
	keys := outline.unusedBelow(root, prefix, outline.Top().At(prefix))
	if len(keys) == 0 {
		return nil
	}
	// What an alias repeats may be read at another of its places.
	uses := map[string]int{}
	root.Walk(func(node *value.Node) bool {
		if node.Key() != "" {
			uses[node.KeySpan().String()+node.Key()]++
		}
		return true
	})
	return slices.DeleteFunc(keys, func(key unusedKey) bool {
		return uses[key.node.KeySpan().String()+key.node.Key()] > 1 || r.holdsAnchor(key.node) || !r.isUsers(key.node)
	})
}

func (o *outline) unusedBelow(node *value.Node, steps []string, readers usage.Readers) (keys []unusedKey) {
	if readers.Whole || readers.IsOnlyTested() {
		return nil
	}
	for item := range node.Items() {
		keys = append(keys, o.unusedBelow(item, append(slices.Clip(steps), usage.Any), readers.Below(usage.Any))...)
	}
	for name, field := range node.Fields() {
		path := append(slices.Clip(steps), name)
		switch below := readers.Below(name); {
		case below.IsRead():
			keys = append(keys, o.unusedBelow(field, path, below)...)
		case !value.HasPlaceholder(name):
			keys = append(keys, unusedKey{node: field, path: path, meant: o.meantBy(path, node)})
		}
	}
	return keys
}

// meantBy looks for a key that is read and not set: a near miss, or the same name one level up or down.
func (o *outline) meantBy(steps []string, holder *value.Node) []string {
	parent, name := steps[:len(steps)-1], steps[len(steps)-1]
	readers := o.Top().At(parent)
	unset := slices.DeleteFunc(readers.Names(), func(other string) bool {
		return holder.Get(other) != nil || !readers.Below(other).IsReadByTemplate()
	})
	if nearest, found := nearmiss.Nearest(name, unset); found {
		return append(slices.Clip(parent), nearest)
	}
	above := parent[:max(0, len(parent)-1)]
	if len(parent) > 0 && slices.Contains(o.Top().At(above).Names(), name) {
		return append(slices.Clip(above), name)
	}
	for _, sibling := range readers.Names() {
		if sibling != usage.Any && slices.Contains(readers.Below(sibling).Names(), name) {
			return append(slices.Clip(parent), sibling, name)
		}
	}
	return nil
}

var anchor = lazy.Regexp(`(^|[:\[{,-])\s*&[\w-]`)

// holdsAnchor reports whether a key may be there only to be repeated by aliases.
func (r *Reader) holdsAnchor(root *value.Node) (found bool) {
	root.Walk(func(node *value.Node) bool {
		at := node.KeySpan()
		text := r.splitFile(at.File()).lines
		found = found || at.Line > 0 && at.Line <= len(text) && anchor().MatchString(text[at.Line-1])
		return !found
	})
	return found
}

// excuser knows what one release shows about the findings on the values of others.
type excuser struct {
	*release
	mentions             func() []string
	mayHaveMoreTemplates func() bool
}

// givenMentions lists the paths that templates inside the given values read, from any chart's values.
func (r *release) givenMentions() (paths []string) {
	for _, root := range r.overrides() {
		for _, text := range templatesIn(root) {
			for _, steps := range usage.Mentions(text) {
				for _, m := range r.chart.outline().members {
					paths = append(paths, usage.Dotted(slices.Concat(m.prefix, steps)))
				}
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (e *excuser) excuses(found finding.Finding, sameChart bool) bool {
	switch {
	case !sameChart:
		return found.Rule == finding.UnusedValue && e.readsKeyAt(found.At)
	case found.Rule == finding.UndefinedValue:
		return e.gives(found.Target)
	case strings.HasPrefix(found.Target+".", usage.Global+".") && e.Role == Installed && e.gives(found.Target):
		return true
	}
	return e.mayHaveMoreTemplates() || slices.ContainsFunc(e.mentions(), func(mention string) bool {
		return mention == "" || strings.HasPrefix(mention+".", found.Target+".") || strings.HasPrefix(found.Target, mention+".")
	})
}

// gives reports whether the given values have a path, which is written as --set takes it.
func (r *release) gives(dotted string) bool {
	steps := parameterStep().FindAllString(dotted, -1)
	for i, step := range steps {
		steps[i] = strings.ReplaceAll(step, `\`, "")
	}
	return slices.ContainsFunc(r.overrides(), func(root *value.Node) bool { return follow(root, steps) != nil })
}

// readsKeyAt is for a file that several charts are given, of which each takes its part.
func (r *release) readsKeyAt(at source.Span) bool {
	var reads func(node *value.Node, readers usage.Readers) bool
	reads = func(node *value.Node, readers usage.Readers) bool {
		if !readers.IsRead() {
			return false
		}
		found := node.Key() != "" && node.KeySpan().Compare(at) == 0
		for name, field := range node.Fields() {
			found = found || reads(field, readers.Below(name))
		}
		for item := range node.Items() {
			found = found || reads(item, readers.Below(usage.Any))
		}
		return found
	}
	return slices.ContainsFunc(r.overrides(), func(root *value.Node) bool { return reads(root, r.chart.outline().Top()) })
}
