package config

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// Digest stands for all that steers a run: the flags, the configuration, and the content of the
// policies, data, CRDs and values that they name. It leaves out which paths the user named.
func (s *Settings) Digest() (string, error) {
	hash := sha256.New()
	// What the JSON lacks follows from the text of the configuration.
	if err := json.NewEncoder(hash).Encode(s); err != nil {
		return "", err
	}
	_, _ = fmt.Fprintf(hash, "%q %q\n", s.root, s.text)
	for _, root := range slices.Concat(s.Policies, s.Data, s.CRDs, s.Values, s.VarFiles) {
		files, err := s.Files.Files(root, func(file string) bool { return steersRuns(file) && !s.IsCatalogueEntry(root, file) })
		if err != nil {
			return "", err
		}
		for _, file := range files {
			content, err := s.Files.Read(file, source.MaxManifestBytes)
			if err != nil {
				// Its reader decides whether that ends the run.
				content = err.Error()
			}
			_, _ = fmt.Fprintf(hash, "%q %d\n%s", file, len(content), content)
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

func steersRuns(file string) bool {
	return slices.Contains([]string{".rego", ".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(file)))
}

// SameConfiguration reports whether two trees of one run have the same configuration file.
func (s *Settings) SameConfiguration(other *Settings) bool {
	return s.text == other.text && s.root == other.root
}
