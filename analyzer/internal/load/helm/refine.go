package helm

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// refine corrects a finding on a rendered object by what the trace shows: it becomes a note if it only follows from
// a gap, and it moves to the user's own line if a value of theirs causes it.
func (r *release) refine(found *finding.Finding) {
	if found.Root == nil || found.Severity == finding.Note {
		return
	}
	node, _ := found.Root.Find(found.Path.Exact)
	if found.Path.Exact == "" {
		node = found.Root
	}
	at := r.templateLineOf(found.At)
	if at.file == "" {
		r.leadOutOfArchive(found, node)
		return
	}
	t := r.template(render.Output{Source: r.chart.nameOf(at.file)})
	site := site{template: t, trace: r.trace(), at: at, node: node, isRoot: node == found.Root}
	if cause := site.gap(found); cause != noGap {
		found.Severity = finding.Note
		found.Help = cause.help()
		return
	}
	site.lead(found)
}

func (g gap) help() string {
	switch g {
	case fromCluster:
		return "That is fine if the cluster has what the template reads with lookup."
	case fromDependency:
		return "That is fine if a dependency that is not at hand has a default for it. To check, run `helm dependency build` first."
	}
	return "That is fine if the installer sets the values that the chart leaves empty. " + passValues
}

// templateLineOf finds the line of a template that wrote a value, also if the value stands where it was set.
func (r *release) templateLineOf(at source.Span) templateLine {
	if at.Origin != nil && at.Origin.Also != nil && at.Origin.Also.Message == usedHere {
		at = at.Origin.Also.At
	}
	if !strings.Contains("/"+r.chart.nameOf(at.File()), "/templates/") {
		return templateLine{}
	}
	return templateLine{at.File(), at.Line}
}

// nameOf is Helm's name for a file of the tree, or empty if the chart does not have it.
func (c *chart) nameOf(file string) (first string) {
	for inside, name := range c.files {
		if name == file && (first == "" || inside < first) {
			first = inside
		}
	}
	return first
}

// site is the value that a finding blames, with the line of the template at which it stands.
type site struct {
	*template
	*trace
	at     templateLine
	node   *value.Node
	isRoot bool
}

// unknownField is the one rule that blames a key, whatever its value.
const unknownField = "unknown-field"

// keyWithoutValue is what an empty value leaves in JSON. Within quotes, or in YAML, it breaks nothing.
var keyWithoutValue = lazy.Regexp(`":\s*[,}]`)

func (s site) gap(found *finding.Finding) (strongest gap) {
	if found.Rule == unknownField || found.Rule == finding.DuplicateKey {
		return noGap
	}
	isIncompleteJSON := found.Rule == "embedded-syntax" && keyWithoutValue().MatchString(s.node.Text())
	for _, printed := range s.printed[s.at.file] {
		if s.node.Len() == 0 && s.shows(printed) || isIncompleteJSON && s.isInBlockText(printed.line) {
			strongest = max(strongest, printed.gap)
		}
	}
	for _, block := range s.skipped[s.at.file] {
		if s.mayComplete(block, found) {
			strongest = max(strongest, block.gap)
		}
	}
	for _, blocks := range s.skipped {
		for _, block := range blocks {
			if s.mayMakeTarget(block, found) {
				strongest = max(strongest, block.gap)
			}
		}
	}
	return strongest
}

// mayMakeTarget reports whether a block that was skipped would write the object or the key that a reference asks for.
func (s site) mayMakeTarget(block skippedBlock, found *finding.Finding) bool {
	if found.Rule == "missing-key" && slices.Contains(outerKeys(block.text), s.node.Str()) {
		return true
	}
	// An absent target with a near miss is an error, and is a slip whatever else the chart may make.
	kind, _, isKey := strings.Cut(found.Target, "/")
	return isKey && found.Severity == finding.Warning && strings.Contains(block.text, "kind: "+kind+"\n")
}

// shows reports whether an action's output is in the value. What a function writes stands at the key above it.
func (s site) shows(printed printedValue) bool {
	isOwnLine := printed.line == s.at.number
	switch {
	case printed.key == s.node.Key() && printed.key != "":
		return isOwnLine || !s.writesKey() && s.parentOf(printed.line, s.insertedAt(printed.line)) == s.at.number
	case printed.key == "" || s.node.Key() == "":
		return isOwnLine || (s.writesKey() || s.node.Key() == "") && s.parentOf(printed.line, s.insertedAt(printed.line)) == s.at.number
	}
	return false
}

// isInBlockText reports whether a line of the template is part of the block of text that the value's line opens.
func (s site) isInBlockText(number int) bool {
	opening := s.line(s.at.number)
	for below := s.at.number + 1; below <= number; below++ {
		if line := s.line(below); isContent(line) && depthOf(line) <= depthOf(opening) {
			return false
		}
	}
	return number > s.at.number && blockText().MatchString(opening)
}

// writesKey reports whether the value's key is the template's own text.
func (s site) writesKey() bool {
	return s.node.Key() != "" && strings.Contains(s.line(s.at.number), s.node.Key()+":")
}

var blockKey = lazy.Regexp(`^[ -]*["']?([\w./-]+)["']?:(?:\s|$)`)

// outerKeys lists the keys that a piece of a template writes at its own depth.
func outerKeys(text string) (keys []string) {
	depth := -1
	for line := range strings.Lines(text) {
		match := blockKey().FindStringSubmatch(line)
		if match != nil && depth < 0 {
			depth = depthOf(line)
		}
		if match != nil && depthOf(line) <= depth {
			keys = append(keys, match[1])
		}
	}
	return keys
}

// mayComplete reports whether a block that was skipped would write what the value lacks.
func (s site) mayComplete(block skippedBlock, found *finding.Finding) bool {
	indent := indentOf(block.text)
	if block.inHelper || !strings.HasPrefix(block.text, "\n") && !strings.HasPrefix(block.text, "{{") {
		// The block's own text does not start a line.
		indent = s.insertedAt(block.line)
	}
	parent := s.parentOf(block.line, indent)
	isInside := parent == s.at.number || block.inHelper && block.line == s.at.number || parent == 0 && s.isRoot
	if isBlank(s.node) {
		return isInside || block.line == s.at.number
	}
	if !isInside || s.node.Len() == 0 {
		return false
	}
	// The server's error starts with the name of its field.
	words := strings.FieldsFunc(found.Target, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	keys := outerKeys(block.text)
	if slices.ContainsFunc(keys, func(key string) bool { return s.node.Get(key) == nil && slices.Contains(words, key) }) {
		return true
	}
	// A function may write any key, and an error that names no field of the map asks for one of several.
	isAlternatives := len(words) > 0 && words[0] == s.node.Key()
	asksForMore := strings.Contains(found.Target, " Required value ") || strings.Contains(found.Target, " must validate ")
	return asksForMore && (len(keys) == 0 || isAlternatives)
}

var indentCall = lazy.Regexp(`\bn?indent (\d+)`)

// indentOf is the depth at which a piece of a template writes its first line. An item counts as deeper than
// its list's key, which may stand at the same column.
func indentOf(text string) int {
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " ")
		if match := indentCall().FindStringSubmatch(content); match != nil && strings.HasPrefix(content, "{{") {
			depth, _ := strconv.Atoi(match[1])
			return depth
		}
		if isContent(content) || strings.HasPrefix(content, "{{") && outputAction().MatchString(content) {
			return depthOf(line)
		}
	}
	return 0
}

func (t *template) insertedAt(number int) int { return indentOf(t.line(number)) }

func isContent(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && !strings.HasPrefix(line, "{{") && !strings.HasPrefix(line, "#")
}

func depthOf(line string) int {
	content := strings.TrimLeft(line, " ")
	if strings.HasPrefix(content, "- ") {
		return len(line) - len(content) + 1
	}
	return len(line) - len(content)
}

// parentOf finds the line of the key or the item that holds what is written at a depth, or 0 for the object itself.
func (t *template) parentOf(number, depth int) int {
	isNearest := true
	for above := number - 1; above > 0; above-- {
		line := t.line(above)
		if !isContent(line) {
			continue
		}
		opens := strings.HasSuffix(line, ":") || blockText().MatchString(line)
		isItem := strings.HasPrefix(strings.TrimLeft(line, " "), "- ")
		// A function may write a list at the very column of its key.
		if depthOf(line) < depth && (opens || isItem) || depthOf(line) == depth && opens && isNearest {
			return above
		}
		isNearest = false
	}
	return 0
}

var blockText = lazy.Regexp(`: [|>][-+\d]*$`)

// lead moves a finding to the one line of the user's that gave its value.
func (s site) lead(found *finding.Finding) {
	inTemplate := found.At.File() == s.at.file
	blamesKey := found.Rule == unknownField
	if blamesKey && s.writesKey() && !inTemplate {
		// The value is the user's, but the key is not.
		moveTo(found, found.At.Origin.Also.At, setHere)
	}
	if !inTemplate || blamesKey && s.writesKey() || !blamesKey && s.node.Text() == "" {
		return
	}
	var settings []*value.Node
	for _, printed := range s.printed[s.at.file] {
		fits := printed.written.Text() != "" && strings.Contains(s.node.Text(), printed.written.Text())
		if blamesKey {
			fits = printed.written.Key() == s.node.Key()
		}
		if fits && s.shows(printed) && !slices.Contains(settings, printed.written) {
			settings = append(settings, printed.written)
		}
	}
	// A part of a longer text may be right, and the template's own part wrong.
	if len(settings) == 1 && (blamesKey || settings[0].Text() == s.node.Text()) {
		moveToSetting(found, settings[0])
	}
}

// leadOutOfArchive has no template to go by, so it looks for the very value among those of the dependency.
func (r *release) leadOutOfArchive(found *finding.Finding, node *value.Node) {
	blamesKey := found.Rule == unknownField
	var settings []*value.Node
	for key, entry := range r.chart.dependencies {
		if entry.Span().Compare(found.At) != 0 || !blamesKey && node.Text() == "" {
			continue
		}
		for _, root := range append(r.overrides(), r.defaults()) {
			root.Get(key).Walk(func(setting *value.Node) bool {
				sameKey := setting.Key() == node.Key()
				if blamesKey && sameKey || !blamesKey && setting.Equal(node) && (sameKey || node.Kind() == value.String) {
					settings = append(settings, setting)
				}
				return true
			})
		}
	}
	if len(settings) == 1 {
		moveToSetting(found, settings[0])
	}
}

func moveToSetting(found *finding.Finding, setting *value.Node) {
	if setting.Origin() == nil {
		return
	}
	if found.Rule == unknownField {
		moveTo(found, setting.KeySpan(), usedHere)
	} else {
		moveTo(found, setting.Span(), usedHere)
	}
}

// moveTo keeps the former place as the second one, so that a suppression there still holds.
func moveTo(found *finding.Finding, at source.Span, formerRole string) {
	former := found.At
	former.Origin = &source.Origin{File: former.File(), Privacy: former.Origin.Privacy}
	at.Secret = at.Secret || former.Secret
	// Any line of a values file may be the neighbour of a password.
	privacy := max(source.Private, at.Origin.Privacy)
	at.Origin = &source.Origin{File: at.File(), Privacy: privacy, Also: &source.Related{Message: formerRole, At: former}}
	found.At = at
}
