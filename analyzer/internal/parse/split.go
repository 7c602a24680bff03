package parse

import (
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// piece is the text between two separators. Each is decoded alone, so that one broken document
// does not stop the decoder and anchors do not leak from one to the next.
type piece struct {
	text    string
	line    int
	refusal *refusal
}

// refusal is valid YAML that kubectl refuses or misreads. The objects are checked all the same.
type refusal struct {
	line, width   int
	message, help string
}

func (r *refusal) finding(origin *source.Origin) finding.Finding {
	return syntaxFault(source.Span{Origin: origin, Line: r.line, Column: 1, Width: r.width}, r.message, r.help)
}

type splitter struct {
	text       string
	pieces     []piece
	current    piece
	start      int
	hasContent bool
	// blanked is how many bytes of the current piece are its separator.
	blanked int
	// endedAt is the line of a "..." that no separator has followed yet.
	endedAt int
	// conflictEnd is the offset at which the latest merge conflict closes, or -1 once none is left to close.
	conflictEnd int
}

func split(text string) []piece {
	oldMac := strings.Contains(text, "\r") && !strings.Contains(strings.TrimRight(text, "\n"), "\n")
	if oldMac {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	s := splitter{text: text, current: piece{line: 1}}
	offset, number := 0, 0
	for line := range strings.Lines(text) {
		number++
		if !s.inConflict(line, offset) {
			s.read(line, offset, number)
		}
		offset += len(line)
	}
	s.cut(len(text), len(text), number)
	if oldMac && len(s.pieces) > 1 {
		s.pieces[1].refusal = &refusal{
			s.pieces[1].line,
			0,
			"the lines of this file end in a lone carriage return, so kubectl silently drops all but its first document",
			"Save the file with LF or CRLF line ends.",
		}
	}
	return s.pieces
}

// inConflict keeps a merge conflict in one piece, whatever separators its two sides hold, since it is one fault.
func (s *splitter) inConflict(line string, offset int) bool {
	if offset < s.conflictEnd {
		return true
	}
	if s.conflictEnd >= 0 && strings.HasPrefix(line, conflictStart) {
		if s.conflictEnd = strings.Index(s.text[offset:], "\n>>>>>>>"); s.conflictEnd >= 0 {
			s.conflictEnd += offset
		}
	}
	return false
}

const conflictStart = "<<<<<<<"

func (s *splitter) read(line string, offset, number int) {
	if s.hasContent && line[0] != '-' && line[0] != '.' && line[0] != source.ByteOrderMark[0] {
		return
	}
	next := offset + len(line)
	if unmarked, marked := strings.CutPrefix(line, source.ByteOrderMark); marked && (!s.hasContent || strings.HasPrefix(unmarked, "---")) {
		s.cut(offset, offset+len(source.ByteOrderMark), number)
		line, offset = unmarked, s.start
	}
	switch {
	case isMarker(line, "---"):
		s.endedAt = 0
		if isEmpty(line[3:]) {
			s.cut(offset, next, number+1)
			return
		}
		s.cut(offset, offset, number)
		s.hasContent, s.blanked = true, 3
		s.refuse(number, 3, "kubectl refuses content on the line of a document separator", "Move what follows --- to a line of its own.")
	case isMarker(line, "...") && isEmpty(line[3:]):
		s.cut(offset, next, number+1)
		s.endedAt = number
	case s.hasContent || isEmpty(line):
	case strings.HasPrefix(line, "%YAML ") || strings.HasPrefix(line, "%TAG "):
		s.cut(offset, next, number+1)
		s.refuse(number, len(strings.TrimSpace(line)), "kubectl refuses a YAML directive", "Remove this line.")
	default:
		s.hasContent = true
		if s.endedAt != 0 && len(s.pieces) > 0 {
			s.refuse(s.endedAt, 3, "kubectl silently drops a document that follows ... without a separator", "Write --- between the documents.")
		}
		s.endedAt = 0
	}
}

// cut ends the current piece at end, and starts the next one at start, which is on the given line.
func (s *splitter) cut(end, start, line int) {
	if s.hasContent {
		s.current.text = s.text[s.start:end]
		if s.blanked > 0 {
			s.current.text = strings.Repeat(" ", s.blanked) + s.current.text[s.blanked:]
		}
		s.pieces = append(s.pieces, s.current)
		s.current.refusal = nil
	}
	s.start, s.current.line, s.hasContent, s.blanked = start, line, false, 0
}

func (s *splitter) refuse(line, width int, message, help string) {
	if s.current.refusal == nil {
		s.current.refusal = &refusal{line, width, message, help}
	}
}

func isMarker(line, marker string) bool {
	rest, ok := strings.CutPrefix(line, marker)
	return ok && (rest == "" || strings.ContainsRune(whiteSpace+"#", rune(rest[0])))
}

func isEmpty(line string) bool {
	line = strings.TrimLeft(line, whiteSpace)
	return line == "" || line[0] == '#'
}
