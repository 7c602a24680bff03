package build

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/remote"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var (
	scpAddress = lazy.Regexp(`^[\w.-]+@[\w.-]+:[^:]`)
	// schemes are those by which each kind of source can be had.
	schemes = [...][]string{
		remote.Chart: {"https", "http", "oci"}, remote.Artifact: {"oci"},
		remote.Git: {"https", "http", "ssh"}, remote.File: {"https", "http"},
	}
)

// IsFetchable reports whether a source has an address of its kind, and nothing that is still to be filled in.
func IsFetchable(from remote.Source) bool {
	for _, text := range []string{from.URL, from.Version} {
		if value.HasPlaceholder(text) || value.HasFillInMarker(text) {
			return false
		}
	}
	if from.Kind == remote.Git && scpAddress().MatchString(from.URL) {
		return true
	}
	parsed, err := url.Parse(from.URL)
	return err == nil && parsed.Host != "" && slices.Contains(schemes[from.Kind], parsed.Scheme)
}

// ChartSource names a chart as Helm's command takes it: by a repository and a name, or by an address alone.
func ChartSource(repository, name, version string) (remote.Source, bool) {
	from := remote.Source{Kind: remote.Chart, URL: strings.TrimRight(repository, "/") + "/" + name, Version: version}
	switch {
	case strings.HasPrefix(name, "oci://"):
		from.URL = name
		if image, tag, hasTag := strings.Cut(path.Base(name), ":"); hasTag && !strings.Contains(image, "@") {
			from.URL = strings.TrimSuffix(name, ":"+tag)
			from.Version = tag
		} else if image, sum, hasDigest := strings.Cut(path.Base(name), "@"); hasDigest {
			from = remote.Source{Kind: remote.Artifact, URL: strings.TrimSuffix(name, path.Base(name)) + image, Version: sum}
		}
	case strings.Contains(name, "://"):
		from = remote.Source{Kind: remote.File, URL: name}
	}
	return from, name != "" && IsFetchable(from)
}
