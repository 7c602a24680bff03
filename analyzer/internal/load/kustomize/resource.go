package kustomize

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// resourceFile is a file under resources. Its objects are only read: a build's objects are parsed from its output.
type resourceFile struct {
	objects []*object.Object
	// tagged is the text that Kustomize is given, and slim the same without the schemas of CRDs.
	tagged, slim string
	// faults stop a build, and unreadable says why it must go on without the file.
	faults     []finding.Finding
	unreadable string
}

func (r *Reader) resource(name string) *resourceFile {
	return r.resources.Get(name, func() *resourceFile {
		raw, err := r.Text(name)
		if err != nil {
			return &resourceFile{unreadable: "which cannot be read: " + build.Reason(err)}
		}
		if !build.IsText(raw) && !manifest.LooksLikeObject(raw) {
			return &resourceFile{unreadable: "which is encrypted"}
		}
		content := manifest.ReadApplied(build.Parse(name, raw))
		switch content.Skipped {
		case manifest.Template:
			return &resourceFile{unreadable: "which is a template of another tool"}
		case manifest.Encrypted:
			return &resourceFile{unreadable: "which is encrypted"}
		}
		for i := range content.Faults {
			content.Faults[i].Severity = finding.Error
		}
		content.Faults = append(content.Faults, encodingFaults(name, raw)...)
		text := source.Decode(raw)
		return &resourceFile{
			objects: content.Objects, faults: content.Faults,
			tagged: tag(name, text, content.Objects), slim: tag(name, withoutSchemas(text, content.Objects), content.Objects),
		}
	})
}

func sourceTag(file string, index int) string { return file + "#" + strconv.Itoa(index) }

// tag puts a field before the kind of each object, by which it is known again in the output.
// Kustomize's own origin annotation names no document, and slows a build down.
func tag(file, text string, objects []*object.Object) string {
	var tagged strings.Builder
	done, reader := 0, cursor{text: text, line: 1, column: 1}
	for i, o := range objects {
		start, kind := o.Root.ValueSpan(), o.Get("kind").KeySpan()
		if !reader.seek(start) {
			continue
		}
		flow := text[reader.offset] == '{'
		if !flow && strings.ContainsRune("&!*", rune(text[reader.offset])) {
			// After an anchor or a tag, the style of the map is not told by its first character.
			continue
		}
		if !reader.seek(kind) ||
			!slices.ContainsFunc(
				[]string{`kind`, `"kind"`, `'kind'`},
				func(key string) bool { return strings.HasPrefix(text[reader.offset:], key) },
			) {
			continue
		}
		separator := ", "
		if !flow {
			if strings.Trim(text[reader.lineStart:reader.offset], " -") != "" {
				continue
			}
			separator = "\n" + strings.Repeat(" ", kind.Column-1)
		}
		tagged.WriteString(text[done:reader.offset] + strconv.Quote(render.SourceKey) + ": " + strconv.Quote(sourceTag(file, i)) + separator)
		done = reader.offset
	}
	return tagged.String() + text[done:]
}

// cursor turns positions into offsets, moving only forwards.
type cursor struct {
	text                            string
	line, column, offset, lineStart int
}

func (c *cursor) seek(at source.Span) bool {
	for c.offset < len(c.text) && (c.line < at.Line || c.line == at.Line && c.column < at.Column) {
		r, size := utf8.DecodeRuneInString(c.text[c.offset:])
		if c.offset, c.column = c.offset+size, c.column+1; r == '\n' {
			c.line, c.column, c.lineStart = c.line+1, 1, c.offset
		}
	}
	return c.offset < len(c.text) && c.line == at.Line && c.column == at.Column
}
