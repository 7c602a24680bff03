package catalogue

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
)

const (
	// layout is how the public catalogues name their files.
	layout = "{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"
	// Default is the word for the catalogue that is used where the user names none.
	Default    = "default"
	defaultURL = "https://raw.githubusercontent.com/datreeio/CRDs-catalog/main"
)

// variable is the only action that a location may hold. A full template could be made to run for ever by a pull request.
var variable = lazy.Regexp(`\{\{\s*\.(\w+)\s*\}\}`)

// Location is a URL or a path of the disk, in the template syntax of kubeconform's -schema-location.
type Location string

// ParseLocation takes text without a variable as the top folder of a catalogue.
func ParseLocation(text string) (Location, error) {
	if text == Default {
		text = defaultURL
	}
	if !strings.Contains(text, "{{") {
		text = strings.TrimSuffix(text, "/") + "/" + layout
	}
	known := variables(Kind{}, "")
	for _, match := range variable().FindAllStringSubmatch(text, -1) {
		if _, isKnown := known[match[1]]; !isKnown {
			return "", fmt.Errorf("there is no variable %q: use Group, ResourceKind, ResourceAPIVersion, KindSuffix, "+
				"StrictSuffix or NormalizedKubernetesVersion", match[1])
		}
	}
	location := Location(text)
	_, afterVariable, _ := strings.Cut(text, "{{")
	switch {
	case strings.Contains(variable().ReplaceAllString(text, ""), "{{"):
		return "", fmt.Errorf("%q may hold only variables, such as {{.Group}}", text)
	case strings.Contains(text, "://") && !location.IsRemote():
		return "", fmt.Errorf("%q is neither a path nor an http or https URL", text)
	case strings.Contains(afterVariable, ".."):
		return "", fmt.Errorf("%q may not hold .. after a variable", text)
	}
	return location, nil
}

// IsRemote reports whether the catalogue's files must be fetched.
func (l Location) IsRemote() bool {
	return strings.HasPrefix(string(l), "https://") || strings.HasPrefix(string(l), "http://")
}

// Folder holds all the files of a local catalogue.
func (l Location) Folder() string {
	fixed, _, _ := strings.Cut(string(l), "{{")
	return filepath.Dir(fixed + "_")
}

func (l Location) fill(values map[string]string) string {
	return variable().ReplaceAllStringFunc(string(l), func(action string) string {
		return values[variable().FindStringSubmatch(action)[1]]
	})
}

// variables are those of kubeconform under -strict, since klint always reports unknown fields.
func variables(kind Kind, kubernetesVersion string) map[string]string {
	release := "master"
	if minor := minorVersion().FindString(kubernetesVersion); minor != "" {
		release = "v" + minor + ".0"
	}
	firstLabel, _, _ := strings.Cut(kind.Group, ".")
	return map[string]string{
		"Group":                       kind.Group,
		"ResourceKind":                strings.ToLower(kind.Kind),
		"ResourceAPIVersion":          kind.Version,
		"KindSuffix":                  "-" + firstLabel + "-" + kind.Version,
		"StrictSuffix":                "-strict",
		"NormalizedKubernetesVersion": release,
	}
}

var minorVersion = lazy.Regexp(`\d+\.\d+`)
