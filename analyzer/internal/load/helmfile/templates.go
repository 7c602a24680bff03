package helmfile

import (
	"errors"
	"path"

	"github.com/klint-dev/klint/analyzer/internal/load/gotemplate"
)

// engineIn runs the templates of a folder. They read files from there, and may include what its files _*.tpl define.
func (s *state) engineIn(dir string) *gotemplate.Engine {
	if s.engines[dir] == nil {
		var helpers []string
		for _, helper := range s.glob(dir, "_*.tpl") {
			text, _ := s.text(helper)
			helpers = append(helpers, text)
		}
		s.engines[dir] = gotemplate.ForHelmfile(&s.budget, folder{state: s, dir: dir}, helpers)
	}
	return s.engines[dir]
}

// folder is where the paths of a template start.
type folder struct {
	*state
	dir string
}

// ReadFile implements gotemplate.Files.
func (f folder) ReadFile(written string) (string, error) {
	name, _, err := f.locate(f.dir, written)
	if err != nil {
		return "", err
	}
	text, isText := f.text(name)
	if !isText {
		return "", gotemplate.ErrUndecided
	}
	return text, nil
}

// ReadDir implements gotemplate.Files.
func (f folder) ReadDir(written string) (paths []string, err error) {
	dir, _, err := f.locate(f.dir, written)
	if err != nil {
		return nil, err
	}
	entries, err := f.Tree.ReadDir(dir)
	if err != nil {
		return nil, gotemplate.ErrUndecided
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			paths = append(paths, path.Join(written, entry.Name()))
		}
	}
	return paths, nil
}

// Is implements gotemplate.Files.
func (f folder) Is(written string, isFolder bool) (bool, error) {
	_, mode, err := f.locate(f.dir, written)
	if errors.Is(err, gotemplate.ErrUndecided) {
		return false, err
	}
	return err == nil && mode.IsDir() == isFolder, nil
}
