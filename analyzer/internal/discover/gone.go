package discover

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// LocateEvenIfGone is Locate for the paths of a change, which only git may still hold.
func LocateEvenIfGone(dir string, paths []string) (*Workspace, error) {
	standing, gone := slices.Clone(paths), make([]string, len(paths))
	for i := range standing {
		for isGone(dir, standing[i]) && standing[i] != filepath.Dir(standing[i]) {
			name := filepath.Clean(standing[i])
			standing[i], gone[i] = filepath.Dir(name), filepath.Join(filepath.Base(name), gone[i])
		}
	}
	w, err := Locate(dir, standing)
	if err != nil || slices.Equal(standing, paths) {
		return w, err
	}
	var named []string
	for i := range standing {
		one, err := Locate(dir, standing[i:i+1])
		if err != nil {
			return nil, err
		}
		for _, name := range one.Paths {
			named = append(named, filepath.Join(one.Base, filepath.FromSlash(name), gone[i]))
		}
	}
	w.Paths, err = outermost(w.Base, named, false)
	return w, err
}

func isGone(dir, path string) bool {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// RealPath makes a path absolute and follows its links, as far as it exists.
func RealPath(file string) string {
	file, _ = filepath.Abs(file)
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		return resolved
	}
	if folder := filepath.Dir(file); folder != file {
		return filepath.Join(RealPath(folder), filepath.Base(file))
	}
	return file
}
