package terraform

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/terraform/language"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// variableFiles finds the files that give each root its variables.
type variableFiles struct {
	Folders
	// byFolder holds the files of the walk under the nearest folder with configuration, or under "" if they lie in none.
	byFolder map[string][]string
	read     lazy.Map[string, *language.VariableFile]
}

func newVariableFiles(folders Folders) *variableFiles {
	v := &variableFiles{Folders: folders, byFolder: map[string][]string{}}
	for _, name := range folders.Files {
		// A file such as terraform.tfvars.example shows that the real one is kept elsewhere.
		if strings.Contains(path.Base(name), ".tfvars") {
			v.byFolder[v.folderOf(name)] = append(v.byFolder[v.folderOf(name)], name)
		}
	}
	return v
}

func (v *variableFiles) folderOf(name string) string {
	for dir := name; dir != "." && dir != "/" && !strings.HasSuffix(dir, ".."); {
		dir = path.Dir(dir)
		if _, found := slices.BinarySearch(v.Dirs, dir); found {
			return dir
		}
	}
	return ""
}

func (v *variableFiles) file(name string) *language.VariableFile {
	return v.read.Get(name, func() *language.VariableFile { return language.ReadVariableFile(v.Tree, name) })
}

// of decides a root's variables. It also returns the files that a plan could load, and is not known to.
func (v *variableFiles) of(root *language.Module, hasState bool) (variables language.Variables, unloaded []*language.VariableFile) {
	variables.Loaded = v.automatic(root.Dir)
	isRoot := root.IsRoot || hasState || len(variables.Loaded) > 0
	// A file that the user names is for the root that it lies in, and else for all.
	named := slices.DeleteFunc(slices.Clone(v.Named), func(file *language.VariableFile) bool {
		folder := v.folderOf(file.Name)
		return folder != root.Dir && (folder != "" && file.Concerns(v.Module(folder)) || !isRoot)
	})
	variables.Loaded = append(variables.Loaded, named...)
	for _, name := range slices.Concat(v.byFolder[root.Dir], v.byFolder[""]) {
		isLoaded := slices.ContainsFunc(variables.Loaded, func(file *language.VariableFile) bool { return file.Name == name })
		if !isLoaded && (tree.Within(name, root.Dir) || v.file(name).Concerns(root)) {
			unloaded = append(unloaded, v.file(name))
		}
	}
	if len(named) == 0 {
		variables.Alternatives = unloaded
	}
	// Terragrunt passes inputs of its own, and makes the module incomplete.
	variables.GuessDefaults = isRoot && len(unloaded) == 0 && !root.Incomplete
	return variables, unloaded
}

// automatic lists the folder itself, since Terraform also loads a file that git ignores.
func (v *variableFiles) automatic(dir string) (files []*language.VariableFile) {
	entries, _ := v.Tree.ReadDir(dir)
	for _, entry := range entries {
		if name := path.Join(dir, entry.Name()); language.LoadOrder(name) > 0 && !entry.IsDir() && !v.Tree.Escapes(name) {
			files = append(files, v.file(name))
		}
	}
	slices.SortStableFunc(files, func(a, b *language.VariableFile) int {
		return cmp.Or(cmp.Compare(language.LoadOrder(a.Name), language.LoadOrder(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	return files
}

// addVariableFiles tells a unit of the files that decided its variables.
func addVariableFiles(unit *object.Unit, loaded, unloaded []*language.VariableFile) {
	for _, file := range loaded {
		if file.Fault != nil {
			unit.Faults = append(unit.Faults, *file.Fault)
		}
		if file.Unreadable && file.Fault == nil {
			unloaded = append(slices.Clip(unloaded), file)
			continue
		}
		unit.Stack.VariableFiles = append(unit.Stack.VariableFiles, file.Name)
		unit.Files = append(unit.Files, file.Name)
	}
	for _, file := range unloaded {
		unit.Stack.VariableFiles = append(unit.Stack.VariableFiles, file.Name)
		unit.OtherInputs = append(unit.OtherInputs, file.Name)
	}
}
