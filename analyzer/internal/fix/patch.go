package fix

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// Patch is the file's change as a unified diff. A patch cannot mask anything, so it has less context where a line may not be shown.
func (f File) Patch() (string, error) {
	if source.IsUTF16(f.Before) {
		return "", fmt.Errorf("left %s out of the patch: a patch cannot hold UTF-16, and --fix without --diff can edit it", f.Name)
	}
	before, after := strings.SplitAfter(f.Before, "\n"), strings.SplitAfter(f.After, "\n")
	context := udiff.DefaultContextLines
	var edits []udiff.Edit
	offset := 0
	for i, line := range before {
		if line != after[i] {
			edits = append(edits, udiff.Edit{Start: offset, End: offset + len(line), New: after[i]})
			context = min(context, f.safeContext(before, i))
		}
		offset += len(line)
	}
	if context < 0 || source.Printable(f.Name) != f.Name {
		return "", fmt.Errorf("left %s out of the patch: it would show a secret or a control character, "+
			"and --fix without --diff can edit it", f.Name)
	}
	name := f.Name
	if strings.Contains(name, " ") {
		// Without a tab after it, patch ends a name at its first space.
		name += "\t"
	}
	return udiff.ToUnified("a/"+name, "b/"+name, f.Before, edits, context)
}

// safeContext is how many lines on each side of one may be shown. It is -1 if not even that one may.
func (f File) safeContext(lines []string, center int) int {
	for distance := range udiff.DefaultContextLines + 1 {
		for _, i := range []int{center - distance, center + distance} {
			if i >= 0 && i < len(lines) && (f.IsSecret(i+1) || isObeyed(lines[i])) {
				return distance - 1
			}
		}
	}
	return udiff.DefaultContextLines
}

// isObeyed reports whether a terminal or a CI runner would take a part of the line as a command.
func isObeyed(line string) bool {
	line = strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(line, source.ByteOrderMark), "\t", " "))
	return source.Printable(line) != line || strings.HasPrefix(line, "::")
}
