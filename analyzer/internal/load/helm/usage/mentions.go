package usage

import (
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
)

// Text that no template is seen to run may still reach tpl, so each path that it spells out counts as read.

var mention = lazy.Regexp(`\.Values\b((?:\.\w+)*)(?:\s+\\?"([^"\\]+)\\?")?`)

// Mentions lists the paths into the values that a text spells out. An empty one stands for all values.
func Mentions(text string) (paths [][]string) {
	if !strings.Contains(text, ".Values") || !strings.Contains(text, "{{") {
		return nil
	}
	for _, match := range mention().FindAllStringSubmatch(text, -1) {
		switch {
		case match[1] != "":
			paths = append(paths, strings.Split(match[1][1:], "."))
		case match[2] != "":
			paths = append(paths, []string{match[2]})
		default:
			paths = append(paths, nil)
		}
	}
	return paths
}

func (w *walker) readMentions(chart *Key, text string) {
	for _, path := range Mentions(text) {
		w.readKey(w.keyAt(chart, path))
	}
}

func (w *walker) readUnreached(chart Chart) {
	values := w.keyAt(w.Values, chart.Prefix)
	for _, path := range chart.ReadByOthers {
		w.readKey(w.keyAt(values, path))
	}
	for _, text := range chart.Texts {
		w.readMentions(values, text)
	}
	for _, file := range chart.Files {
		for name, tree := range file.Trees {
			if name != TopTree && !w.called[name] {
				w.readUncalled(values, tree.Root.String())
			}
		}
	}
}

// readUncalled passes over a read of all values, which libraries have in helpers that few charts call.
func (w *walker) readUncalled(chart *Key, text string) {
	for _, path := range Mentions(text) {
		if len(path) > 0 {
			w.readKey(w.keyAt(chart, path))
		}
	}
}
