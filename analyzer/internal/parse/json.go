package parse

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

type jsonOutcome uint8

const (
	jsonFinal jsonOutcome = iota
	// jsonMayBeYAML is a failure that flow-style YAML, or a trailing comma, would explain.
	jsonMayBeYAML
)

// JSON reads the JSON values of a state file, which may be larger than a manifest document. All
// its lines are private.
func JSON(file, text string) []Document {
	documents, _ := readJSON(Document{Text: text, Line: 1, Origin: &source.Origin{File: file, Privacy: source.Private}})
	return documents
}

var errTooDeep = errors.New("too deep")

type jsonReader struct {
	text    string
	origin  *source.Origin
	decoder *jsontext.Decoder
	// base is the offset in text at which the decoder started.
	base int
	// offset, line and column are a cursor that only moves forward.
	offset, line, column int
	stack                []value.Node
	faults               []finding.Finding
}

// readJSON reads values in a row. After a broken one it goes on at the next line that opens an object.
func readJSON(whole Document) ([]Document, jsonOutcome) {
	r := jsonReader{text: whole.Text, origin: whole.Origin, line: whole.Line, column: 1}
	var documents []Document
	outcome := jsonFinal
	for r.restart(0); r.nextToken() < len(r.text); {
		start := r.nextToken()
		document := Document{Line: r.span(start, start).Line, Origin: r.origin}
		root, err := r.read(1)
		end := r.base + int(r.decoder.InputOffset())
		if err == nil {
			document.Root = &root
		} else {
			if !errors.Is(err, errTooDeep) && !errors.Is(err, io.ErrUnexpectedEOF) {
				outcome = jsonMayBeYAML
			}
			r.faults = []finding.Finding{r.explain(err)}
			end = r.nextObjectLine(start)
			r.restart(end)
		}
		document.Text, document.Faults, r.faults = r.text[start:end], r.faults, nil
		documents = append(documents, document)
	}
	return documents, outcome
}

func (r *jsonReader) restart(offset int) {
	r.base, r.stack = offset, r.stack[:0]
	r.decoder = jsontext.NewDecoder(strings.NewReader(r.text[offset:]), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func (r *jsonReader) nextObjectLine(start int) int {
	from := max(start, r.offset-1)
	if next := strings.Index(r.text[from:], "\n{"); next >= 0 {
		return from + next + 1
	}
	return len(r.text)
}

// nextToken is the offset at which the decoder's next token starts.
func (r *jsonReader) nextToken() int {
	offset := r.base + int(r.decoder.InputOffset())
	for ; offset < len(r.text); offset++ {
		switch r.text[offset] {
		case ' ', '\t', '\r', '\n':
		case ',', ':':
			if r.decoder.StackDepth() == 0 {
				return offset
			}
		default:
			return offset
		}
	}
	return offset
}

func (r *jsonReader) span(start, end int) source.Span {
	passed := r.text[r.offset:max(start, r.offset)]
	r.offset += len(passed)
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		r.line, r.column, passed = r.line+strings.Count(passed, "\n"), 1, passed[last+1:]
	}
	r.column += utf8.RuneCountInString(passed)
	return source.Span{Origin: r.origin, Line: r.line, Column: r.column, Width: utf8.RuneCountInString(r.text[start:end])}
}

// token reads one token, and returns it as written.
func (r *jsonReader) token() (jsontext.Token, string, source.Span, error) {
	start := r.nextToken()
	token, err := r.decoder.ReadToken()
	if err != nil {
		return token, "", source.Span{}, err
	}
	end := r.base + int(r.decoder.InputOffset())
	return token, r.text[start:end], r.span(start, end), nil
}

func unquote(token jsontext.Token, written string) string {
	if strings.IndexByte(written, '\\') < 0 {
		return written[1 : len(written)-1]
	}
	return token.String()
}

func (r *jsonReader) read(depth int) (value.Node, error) {
	token, written, at, err := r.token()
	if err != nil {
		return value.Node{}, err
	}
	switch written[0] {
	case '{', '[':
		return r.readCollection(written[0] == '{', at, depth)
	case '"':
		return value.NewString(unquote(token, written), at), nil
	case 'n':
		return value.NewScalar(value.Null, written, at), nil
	case 't', 'f':
		return value.NewScalar(value.Bool, written, at), nil
	}
	if _, err := strconv.ParseInt(written, 10, 64); err == nil {
		return value.NewScalar(value.Int, written, at), nil
	}
	return value.NewScalar(value.Float, written, at), nil
}

func (r *jsonReader) readCollection(isMap bool, at source.Span, depth int) (value.Node, error) {
	if depth > source.MaxDepth {
		return value.Node{}, errTooDeep
	}
	first := len(r.stack)
	for next := r.decoder.PeekKind(); next != '}' && next != ']'; next = r.decoder.PeekKind() {
		child, err := r.readChild(isMap, depth+1)
		if err != nil {
			return value.Node{}, err
		}
		r.stack = append(r.stack, child)
	}
	if _, err := r.decoder.ReadToken(); err != nil {
		return value.Node{}, err
	}
	children := slices.Clone(r.stack[first:])
	r.stack = r.stack[:first]
	if isMap {
		return value.NewMap(dropRepeats(children, &r.faults), at), nil
	}
	return value.NewList(children, at), nil
}

func (r *jsonReader) readChild(hasKey bool, depth int) (value.Node, error) {
	if !hasKey {
		return r.read(depth)
	}
	token, written, at, err := r.token()
	if err != nil {
		return value.Node{}, err
	}
	key := unquote(token, written)
	content, err := r.read(depth)
	return value.Field(key, at, content), err
}

func (r *jsonReader) explain(err error) finding.Finding {
	if mayHoldSecrets(r.text[r.base:]) {
		r.origin.Privacy = max(r.origin.Privacy, source.Private)
	}
	if errors.Is(err, errTooDeep) {
		return depthFault(r.span(r.offset, r.offset))
	}
	syntactic, located := errors.AsType[*jsontext.SyntacticError](err)
	if !located || errors.Is(err, io.ErrUnexpectedEOF) {
		end := max(r.offset, len(strings.TrimRight(r.text, whiteSpace)))
		return syntaxFault(
			r.span(end, end),
			"the JSON ends before it is complete",
			"The file may have been cut short: write or download it again.",
		)
	}
	offset := min(max(r.offset, r.base+int(syntactic.ByteOffset)), len(r.text)-1)
	// The library's text quotes input, so only its closing "(expecting ...)" is kept.
	message := "this is not valid JSON"
	if _, expected, ok := strings.Cut(syntactic.Err.Error(), "(expecting "); ok {
		message += ": expected " + strings.TrimSuffix(expected, ")")
	}
	return syntaxFault(r.span(offset, offset+1), message, "Look for a missing comma, quote or bracket here or on the line before.")
}
