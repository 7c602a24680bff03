package tree

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
)

// Snapshot is a tree whose files come from git. Some of its names may be left to the disk.
type Snapshot struct {
	disk  *Disk
	blobs map[string]blob
	// onDisk reports whether a name that is no blob stands as it does on the disk.
	onDisk func(name string) bool
	// changed holds the names that differ on the other side of the change.
	changed map[string]bool
	// folders gives the paths in each folder that leads to a blob.
	folders func() map[string][]string
}

func (r *Repository) snapshot(blobs map[string]blob, onDisk func(string) bool) *Snapshot {
	return &Snapshot{disk: r.disk, blobs: blobs, onDisk: onDisk, folders: sync.OnceValue(func() map[string][]string {
		folders := map[string][]string{".": nil}
		for name := range blobs {
			for known := false; !known; {
				folder := "."
				if end := strings.LastIndexByte(name, '/'); end >= 0 {
					folder = name[:end]
				}
				_, known = folders[folder]
				folders[folder], name = append(folders[folder], name), folder
			}
		}
		return folders
	})}
}

// kindOf does not follow a link.
func (s *Snapshot) kindOf(name string) (fs.FileMode, error) {
	stored, isBlob := s.blobs[name]
	_, isFolder := s.folders()[name]
	switch {
	case isFolder || stored.mode == submoduleMode:
		return fs.ModeDir, nil
	case stored.mode == linkMode:
		return fs.ModeSymlink, nil
	case isBlob:
		return 0, nil
	case !s.onDisk(name):
		return 0, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	info, err := os.Lstat(s.disk.path(name))
	if err != nil {
		return 0, err
	}
	return info.Mode().Type(), nil
}

func (s *Snapshot) readLink(name string) (string, error) {
	if stored, isBlob := s.blobs[name]; isBlob {
		target, _, err := stored.repository.read(stored.hash)
		return target, err
	}
	target, err := os.Readlink(s.disk.path(name))
	return filepath.ToSlash(target), err
}

// follow resolves the links in a name, one step at a time.
func (s *Snapshot) follow(name string) (string, fs.FileMode, error) {
	// Git holds nothing below a link.
	if s.blobs[name].isRegular() {
		return name, 0, nil
	}
	if _, isFolder := s.folders()[name]; isFolder {
		return name, fs.ModeDir, nil
	}
	const mostLinks = 40
	reached, kind, links := ".", fs.ModeDir, 0
	for steps := strings.Split(name, "/"); len(steps) > 0; {
		next := path.Join(reached, steps[0])
		if steps = steps[1:]; next == ".." || path.IsAbs(name) || IsGitData(reached) {
			return "", 0, ErrOutside
		}
		found, err := s.kindOf(next)
		if err != nil {
			return "", 0, err
		}
		if found != fs.ModeSymlink {
			reached, kind = next, found
			continue
		}
		if name, err = s.readLink(next); err != nil {
			return "", 0, err
		}
		if links++; links > mostLinks {
			return "", 0, errors.New("too many links")
		}
		steps = append(strings.Split(name, "/"), steps...)
	}
	return reached, kind, nil
}

// Resolve implements Tree.
func (s *Snapshot) Resolve(name string) (string, error) {
	target, _, err := s.follow(name)
	if errors.Is(err, ErrOutside) && s.onDisk(name) {
		return s.disk.Resolve(name)
	}
	if err == nil && !s.disk.withinRoots(target) {
		return "", ErrOutside
	}
	return target, err
}

// Checkout implements Tree.
func (s *Snapshot) Checkout() Tree { return s.disk }

// locate returns nil for what is left to the disk.
func (s *Snapshot) locate(name string) (target string, found *entry, err error) {
	target, kind, err := s.follow(name)
	_, isBlob := s.blobs[target]
	switch {
	case errors.Is(err, ErrOutside) && s.onDisk(name):
		return name, nil, nil
	case err != nil || !isBlob && !kind.IsDir():
		return target, nil, err
	}
	return target, &entry{snapshot: s, path: target, kind: kind}, nil
}

// Stat implements fs.StatFS.
func (s *Snapshot) Stat(name string) (fs.FileInfo, error) {
	switch target, found, err := s.locate(name); {
	case err != nil:
		return nil, err
	case found == nil:
		return s.disk.Stat(target)
	default:
		return found, nil
	}
}

// Open implements fs.FS.
func (s *Snapshot) Open(name string) (fs.File, error) {
	target, found, err := s.locate(name)
	switch {
	case err != nil:
		return nil, err
	case found == nil:
		return s.disk.Open(target)
	case found.IsDir():
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("is a directory")}
	}
	content, size, err := s.content(target)
	if err != nil {
		return nil, err
	}
	found.size = &size
	return openBlob{strings.NewReader(content), content, found}, nil
}

// ReadDir implements fs.ReadDirFS.
func (s *Snapshot) ReadDir(name string) ([]fs.DirEntry, error) {
	folder, found, err := s.locate(name)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return s.disk.ReadDir(folder)
	}
	if !found.IsDir() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("not a directory")}
	}
	stored := s.folders()[folder]
	entries := make([]fs.DirEntry, 0, len(stored))
	for _, name := range stored {
		kind, _ := s.kindOf(name)
		entries = append(entries, &entry{snapshot: s, path: name, kind: kind})
	}
	if s.onDisk(folder) {
		// The folder may be gone from the disk, and still hold blobs.
		listed, _ := s.disk.ReadDir(folder)
		for _, child := range listed {
			if s.onDisk(path.Join(folder, child.Name())) {
				entries = append(entries, child)
			}
		}
	}
	// Of two entries with one name, git's comes first and stays.
	return sortedOnce(entries), nil
}
