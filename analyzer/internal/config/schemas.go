package config

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/catalogue"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// schemaLocation reads one entry of the key schemas. A path is relative to the file itself.
func (d *decoder) schemaLocation(node *value.Node) string {
	location, err := catalogue.ParseLocation(d.text(node))
	switch {
	case err != nil:
		d.fail(node.Span(), "%v", err)
		return ""
	case location.IsRemote():
		return string(location)
	case !filepath.IsAbs(string(location)):
		location = catalogue.Location(filepath.Join(filepath.Dir(d.file), string(location)))
	}
	if !d.refuseOutside(node, location.Folder()) && !d.files.Has(location.Folder()) {
		d.fail(node.Span(), "the folder of %q does not exist", node)
	}
	return string(location)
}

// FindCatalogues sets Catalogues, once Files is set: the folders under --crds that are one, then Schemas or the default.
func (s *Settings) FindCatalogues() error {
	for _, folder := range s.CRDs {
		if catalogue.IsFolder(s.Files, folder) {
			s.catalogueFolders = append(s.catalogueFolders, folder)
		}
	}
	written := slices.Concat(s.catalogueFolders, s.Schemas)
	if len(s.Schemas) == 0 && !s.schemasByKey {
		written = append(written, catalogue.Default)
	}
	for _, text := range written {
		location, err := catalogue.ParseLocation(text)
		if err == nil && !location.IsRemote() {
			_, err = s.Files.Stat(location.Folder())
		}
		if err != nil {
			return fmt.Errorf("--schema-location: %w", err)
		}
		s.Catalogues = append(s.Catalogues, location)
	}
	return nil
}

// IsCatalogue reports whether a path of CRDs is a catalogue's folder.
func (s *Settings) IsCatalogue(root string) bool { return slices.Contains(s.catalogueFolders, root) }

// IsCatalogueEntry reports whether a file below a path of CRDs is a schema, which is read only if its kind is used.
func (s *Settings) IsCatalogueEntry(root, file string) bool {
	return s.IsCatalogue(root) && catalogue.IsEntry(root, file)
}
