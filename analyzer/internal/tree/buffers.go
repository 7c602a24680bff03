package tree

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Buffers hold content that stands in for files, such as an editor's unsaved text. The keys are absolute paths without links.
// The files need not exist.
type Buffers map[string]string

// With returns the same folder, with the buffers in place of their files. The watch, if any, is told of all else that is read.
func (d *Disk) With(buffers Buffers, watch *Watch) *Disk {
	with := &Disk{base: d.base, roots: d.roots, named: d.named, watch: watch, buffers: map[string]buffer{}}
	for file, text := range buffers {
		if name, err := filepath.Rel(d.base, file); err == nil && filepath.IsLocal(name) {
			onDisk, _ := os.Stat(file)
			with.buffers[filepath.ToSlash(name)] = buffer{text, onDisk}
		}
	}
	return with
}

type buffer struct {
	text string
	// onDisk is nil for a file that was never saved.
	onDisk fs.FileInfo
}

// buffered returns the buffer for a name, which may also lead to its file through a link.
func (d *Disk) buffered(name string) (file openBlob, found bool) {
	if len(d.buffers) == 0 {
		return file, false
	}
	held, found := d.buffers[name]
	if !found {
		held, found = d.linkedBuffer(name)
	}
	return openBlob{strings.NewReader(held.text), held.text, &entry{path: name, size: new(int64(len(held.text)))}}, found
}

func (d *Disk) linkedBuffer(name string) (buffer, bool) {
	info, err := os.Stat(d.path(name))
	for _, held := range d.buffers {
		if err == nil && held.onDisk != nil && os.SameFile(held.onDisk, info) {
			return held, true
		}
	}
	return buffer{}, false
}

// unsavedIn lists what buffers that were never saved put into a folder.
func (d *Disk) unsavedIn(folder string) (entries []fs.DirEntry) {
	for name, held := range d.buffers {
		if held.onDisk != nil || name == folder || !Within(name, folder) {
			continue
		}
		child := &entry{path: name, size: new(int64(len(held.text)))}
		for path.Dir(child.path) != folder {
			child.path = path.Dir(child.path)
			child.kind = fs.ModeDir
		}
		entries = append(entries, child)
	}
	return entries
}

// sortedOnce sorts entries by name. Of two with one name, the first stays.
func sortedOnce(entries []fs.DirEntry) []fs.DirEntry {
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() })
}
