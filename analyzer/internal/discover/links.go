package discover

import (
	"errors"
	"path"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// followLinks adds each link to a regular file that is not listed under another name.
func (w *walker) followLinks() {
	var added []string
	seen, replaced := map[string]bool{}, map[string]bool{}
	slices.Sort(w.links)
	for _, link := range w.links {
		if !w.admitLink(link) {
			continue
		}
		target, err := w.tree.Resolve(link)
		switch {
		case err != nil:
			target = link
		case w.listed(link) && Covers(w.paths, target), w.listed(link) && seen[target]:
			replaced[link] = true
		case w.listed(target) && Covers(w.paths, link) && !Covers(w.paths, target):
			replaced[target] = true
		case w.listed(target) && path.Ext(target) == path.Ext(link):
			continue
		}
		if !seen[target] && !w.listed(link) {
			added = append(added, link)
		}
		seen[target] = true
	}
	w.listing.Files = slices.DeleteFunc(w.listing.Files, func(name string) bool { return replaced[name] })
	w.listing.Files = append(w.listing.Files, added...)
	slices.Sort(w.listing.Files)
}

// admitLink reports whether a link leads to a file that may be read, and otherwise lists it as skipped.
func (w *walker) admitLink(link string) bool {
	info, err := w.tree.Stat(link)
	switch {
	case err == nil && info.IsDir():
		w.skip(link, "a link to a folder, which only builds follow")
	case errors.Is(err, tree.ErrOutside), err == nil && w.tree.Escapes(link):
		w.listing.Skipped = append(w.listing.Skipped, finding.Skip{
			File: link, Reason: "a link that leads outside the repository; name it to check it", Loud: isInputName(link),
		})
	case err != nil:
		w.skip(link, "a broken link")
	case !info.Mode().IsRegular():
		w.skip(link, notRegular)
	default:
		return true
	}
	return false
}
