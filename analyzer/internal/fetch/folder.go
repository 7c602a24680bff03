package fetch

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// folderWriter lays out the files of an archive or a commit. It makes only regular files, so that no later entry and
// no reader can be led out of the folder.
type folderWriter struct {
	folder       string
	bytes, limit int64
	entries      int
	links        []link
	// folders holds those that the entries imply, each of which takes room on the disk too.
	folders map[string]bool
}

const maxDepth = 64

// link has both its ends as paths from the top of the folder.
type link struct{ name, target string }

// admit counts an entry against the limits before it is read, and returns its clean name.
func (w *folderWriter) admit(name string, size int64) (string, error) {
	// Helm takes a backslash for a separator too.
	slashed := strings.ReplaceAll(name, `\`, "/")
	if !filepath.IsLocal(slashed) || slices.Contains(strings.Split(slashed, "/"), "..") {
		return "", fmt.Errorf("the entry %q leads out of it", name)
	}
	if strings.Count(slashed, "/") > maxDepth {
		return "", fmt.Errorf("an entry lies more than %d folders deep", maxDepth)
	}
	if w.folders == nil {
		w.folders = map[string]bool{}
	}
	for folder := path.Dir(path.Clean(slashed)); folder != "." && !w.folders[folder]; folder = path.Dir(folder) {
		w.folders[folder] = true
	}
	w.entries++
	if w.entries+len(w.folders) > maxEntries {
		return "", fmt.Errorf("it has more than %d entries", maxEntries)
	}
	if size < 0 || size > w.limit-w.bytes {
		return "", errTooLarge(w.limit)
	}
	w.bytes += size
	return path.Clean(name), nil
}

func (w *folderWriter) addFile(name string, size int64, content io.Reader) error {
	name, err := w.admit(name, size)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(w.onDisk(name)), 0o700); err != nil {
		return err
	}
	return writeFile(w.onDisk(name), content)
}

// addLink drops a link that leads out of the folder, or to a folder that holds the link itself.
func (w *folderWriter) addLink(name, target string) error {
	name, err := w.admit(name, 0)
	if err != nil {
		return err
	}
	fromTop := path.Join(path.Dir(name), target)
	if !path.IsAbs(target) && filepath.IsLocal(fromTop) && fromTop != "." && !strings.HasPrefix(name+"/", fromTop+"/") {
		w.links = append(w.links, link{name, fromTop})
	}
	return nil
}

// finish puts a copy of its target in the place of each link. A link to a link, or to a folder with one, waits for a later pass.
func (w *folderWriter) finish() error {
	const maxChain = 8
	pending := w.links
	for pass := range maxChain {
		holdsLink := map[string]bool{}
		for _, one := range pending {
			for folder := path.Dir(one.name); folder != "."; folder = path.Dir(folder) {
				holdsLink[folder] = true
			}
		}
		var waiting []link
		for _, one := range pending {
			isIncomplete := pass < maxChain-1 && holdsLink[one.target]
			if _, err := os.Stat(w.onDisk(one.target)); err != nil || isIncomplete {
				waiting = append(waiting, one)
			} else if err := w.copyTarget(one); err != nil {
				return err
			}
		}
		pending = waiting
	}
	return os.MkdirAll(w.folder, 0o700)
}

func (w *folderWriter) copyTarget(one link) error {
	files := os.DirFS(w.folder)
	return fs.WalkDir(files, one.target, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		file, err := files.Open(name)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		return w.addFile(one.name+strings.TrimPrefix(name, one.target), info.Size(), file)
	})
}

func (w *folderWriter) onDisk(name string) string {
	return filepath.Join(w.folder, filepath.FromSlash(name))
}

func writeFile(name string, content io.Reader) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
