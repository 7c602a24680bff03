package manifest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// ReadCRDs reads the CustomResourceDefinitions in the files and folders of --crds. Each path must hold one,
// or be a catalogue.
func ReadCRDs(settings *config.Settings) ([]*object.Object, error) {
	var r crdReader
	for _, root := range settings.CRDs {
		before := len(r.crds)
		if err := r.readAll(settings, root); err != nil {
			return nil, fmt.Errorf("--crds: %w", err)
		}
		if len(r.crds) == before && !settings.IsCatalogue(root) {
			return nil, fmt.Errorf("--crds: %s holds no CustomResourceDefinition", root)
		}
	}
	return r.crds, nil
}

// crdReader collects CRDs.
type crdReader struct{ crds []*object.Object }

// readAll reads a file, or the manifests below a folder.
func (r *crdReader) readAll(settings *config.Settings, root string) error {
	files := settings.Files
	found, err := files.Files(root, func(file string) bool {
		if !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(file))) {
			return false
		}
		if settings.IsCatalogueEntry(root, file) {
			return false
		}
		info, err := files.Stat(file)
		return err == nil && info.Mode().IsRegular()
	})
	if err != nil {
		return err
	}
	for _, file := range found {
		if err := r.read(files, file, file == root); err != nil {
			return err
		}
	}
	return nil
}

func (r *crdReader) read(files tree.Overlay, file string, named bool) error {
	raw, err := files.Read(file, source.MaxManifestBytes)
	if err != nil {
		return err
	}
	text := source.Decode(raw)
	if !strings.Contains(text, kinds.CRD.Kind) {
		return nil
	}
	content := Read(parse.Documents(filepath.ToSlash(file), text), named)
	if len(content.Unread) > 0 && len(content.Faults) > 0 {
		broken := content.Faults[len(content.Faults)-1]
		return fmt.Errorf("%s: %s", broken.At, broken.Message)
	}
	isOther := func(o *object.Object) bool { return o.GroupKind != kinds.CRD }
	r.crds = append(r.crds, slices.DeleteFunc(content.Objects, isOther)...)
	return nil
}
