package gotemplate

import (
	"bytes"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/value"
)

// maxReads bounds the values that are remembered for one line.
const maxReads = 16

// output is a template's text, and where each of its lines came from.
type output struct {
	text   strings.Builder
	budget *Budget
	// textLines gives the first line of each literal text of the template, by the address of its first byte.
	textLines map[*byte]int
	// action is the line of the action that writes next, and pending holds what was read since the last write.
	action  int
	pending []*value.Node

	// writers and read tell, for each line, the template's line that wrote it and the values that went into it.
	writers []int
	read    [][]*value.Node
}

func (o *output) String() string { return o.text.String() }

func (o *output) addText(text []byte, line int) {
	if o.textLines == nil {
		o.textLines = map[*byte]int{}
	}
	if len(text) > 0 {
		o.textLines[&text[0]] = line
	}
}

func (o *output) noteRead(setting *value.Node) {
	// A map that was only passed through on the way to this value is not what the template read.
	if last := len(o.pending) - 1; last >= 0 && o.pending[last].Get(setting.Key()) == setting {
		o.pending = o.pending[:last]
	}
	if len(o.pending) < maxReads {
		o.pending = append(o.pending, setting)
	}
}

func (o *output) Write(text []byte) (int, error) {
	if o.text.Len()+len(text) > maxText {
		return 0, o.budget.exhaust()
	}
	if len(text) == 0 {
		return 0, nil
	}
	if len(o.writers) == 0 {
		o.addLine()
	}
	line, isLiteral := o.textLines[&text[0]]
	read := slices.Clip(o.pending)
	o.pending = nil
	if isLiteral {
		read = nil
	} else {
		line = o.action
	}
	for piece := range bytes.Lines(text) {
		last := len(o.writers) - 1
		if o.writers[last] == 0 && len(bytes.TrimSpace(piece)) > 0 {
			o.writers[last] = line
		}
		if o.read[last] == nil {
			o.read[last] = read
		} else if len(o.read[last]) < maxReads {
			o.read[last] = append(o.read[last], read...)
		}
		if piece[len(piece)-1] == '\n' {
			o.addLine()
		}
		if isLiteral {
			line++
		}
	}
	o.text.Write(text)
	return len(text), o.budget.spend(stepCost + len(text))
}

func (o *output) addLine() {
	o.writers = append(o.writers, 0)
	o.read = append(o.read, nil)
}
