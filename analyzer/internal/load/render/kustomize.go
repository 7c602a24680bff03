package render

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// SourceKey is a top-level field by which an object is recognised after a build, whatever it is then called.
const SourceKey = "klintSource"

// Mount is the folder under which Kustomize sees, and its messages name, a job's files.
const Mount = "/klint-tree"

func buildKustomization(job *Job) Result {
	release, err := openAPI.acquire(job)
	if err != nil {
		return refused(err)
	}
	defer release()

	files, err := mount(job.Files)
	if err != nil {
		return refused(err)
	}
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	built, err := krusty.MakeKustomizer(options).Run(files, filepath.Join(files.root, job.Dir))
	if err != nil {
		return refused(errors.New(strings.ReplaceAll(err.Error(), files.root, Mount)))
	}
	var result Result
	for _, resource := range built.Resources() {
		tag, err := resource.Pipe(yaml.Clear(SourceKey))
		if err != nil {
			return refused(err)
		}
		text, err := resource.MarshalJSON()
		if err != nil {
			return refused(err)
		}
		result.Outputs = append(result.Outputs, Output{Source: yaml.GetValue(tag), Text: string(text)})
	}
	return result
}

// mounted shows a job's files to Kustomize, which only resolves and reads. Kustomize's own file
// system in memory answers the rest; it cannot hold the files, as it refuses many names.
type mounted struct {
	filesys.FileSystem
	root    string
	files   map[string]string
	folders map[string]bool
}

func mount(files map[string]string) (*mounted, error) {
	folders := map[string]bool{}
	for name := range files {
		for folder := path.Dir(name); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	root, err := filepath.Abs(Mount)
	return &mounted{filesys.MakeFsInMemory(), root, files, folders}, err
}

func (m *mounted) name(absolute string) string {
	relative, err := filepath.Rel(m.root, absolute)
	if err != nil {
		return ".."
	}
	return filepath.ToSlash(relative)
}

func (m *mounted) ReadFile(absolute string) ([]byte, error) {
	if text, found := m.files[m.name(absolute)]; found {
		return []byte(text), nil
	}
	return nil, &fs.PathError{Op: "read", Path: absolute, Err: fs.ErrNotExist}
}

func (m *mounted) CleanedAbs(absolute string) (filesys.ConfirmedDir, string, error) {
	absolute = filepath.Clean(absolute)
	if m.folders[m.name(absolute)] {
		return filesys.ConfirmedDir(absolute), "", nil
	}
	if _, found := m.files[m.name(absolute)]; found {
		return filesys.ConfirmedDir(filepath.Dir(absolute)), filepath.Base(absolute), nil
	}
	return "", "", &fs.PathError{Op: "resolve", Path: absolute, Err: fs.ErrNotExist}
}
