package render

import (
	"bytes"
	"path"
	"strconv"
	"strings"
	"text/template/parse"
)

// Helm's engine does not say which line of a template wrote which text. So each line of a
// template's own text gets its number, between two characters that Unicode keeps for such use.
const (
	markStart = "\uFDD0"
	markEnd   = "\uFDD1"
)

// markLines leaves defined templates alone, as functions work on their text.
func markLines(name string, template []byte) []byte {
	if strings.HasPrefix(path.Base(name), "_") {
		return template
	}
	return withMarks(string(template))
}

var withMarks = keepRecent(512, func(text string) []byte {
	template := []byte(text)
	tree := parse.New("")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", map[string]*parse.Tree{}); err != nil {
		return template
	}
	marked := make([]byte, 0, len(template)*3/2)
	done, line := 0, 1
	eachText(tree.Root, func(text *parse.TextNode) {
		offset := int(text.Pos)
		for part := range bytes.Lines(text.Text) {
			// A mark stands after the indentation, so that {{- and -}} trim what they trimmed before.
			if content := bytes.TrimLeft(part, " \t\r\n"); len(content) > 0 {
				at := offset + len(part) - len(content)
				line += bytes.Count(template[done:at], []byte("\n"))
				marked = append(append(marked, template[done:at]...), markStart+strconv.Itoa(line)+markEnd...)
				done = at
			}
			offset += len(part)
		}
	})
	return append(marked, template[done:]...)
})

func eachText(list *parse.ListNode, visit func(*parse.TextNode)) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch node := node.(type) {
		case *parse.TextNode:
			visit(node)
		case *parse.IfNode:
			branch = node.BranchNode
		case *parse.RangeNode:
			branch = node.BranchNode
		case *parse.WithNode:
			branch = node.BranchNode
		}
		eachText(branch.List, visit)
		eachText(branch.ElseList, visit)
	}
}

// readMarks returns the text without marks, and the first mark of each line.
func readMarks(marked string) (string, []int32) {
	var text strings.Builder
	text.Grow(len(marked))
	var lines []int32
	for line := range strings.Lines(marked) {
		var first int64
		for {
			before, rest, _ := strings.Cut(line, markStart)
			number, after, found := strings.Cut(rest, markEnd)
			if !found {
				break
			}
			if first == 0 {
				first, _ = strconv.ParseInt(number, 10, 32)
			}
			text.WriteString(before)
			line = after
		}
		text.WriteString(line)
		lines = append(lines, int32(first))
	}
	return text.String(), lines
}
