package fetch

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/remote"
)

var (
	commitID    = lazy.Regexp(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	finalDigest = lazy.Regexp(`(?:^|@)(sha(?:256|512):[0-9a-f]+)$`)
)

// isPinned reports whether a source always stands for the same content, so that one fetch is enough.
func isPinned(source remote.Source) bool {
	switch {
	case source.Kind == remote.File:
		return false
	case strings.HasPrefix(source.URL, "@") || strings.HasPrefix(source.URL, "alias:"):
		// The user may give the name to another repository.
		return false
	case source.Kind == remote.Git:
		return commitID().MatchString(source.Version)
	}
	return isExact(source.Version) || finalDigest().MatchString(source.Version) || finalDigest().MatchString(source.URL)
}

// isExact is false for 1.2, which is a range as a chart's version and moves as a tag.
func isExact(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(versionOfTag(version), "v"))
	return err == nil
}

// versionOfTag undoes what Helm does to a version's plus, which an OCI tag cannot hold.
func versionOfTag(tag string) string { return strings.ReplaceAll(tag, "_", "+") }

// choose picks as Helm does: an equal string, or else the highest version in the range.
func choose(offered []string, wanted, filter string) (string, error) {
	if wanted != "" && slices.Contains(offered, wanted) {
		return wanted, nil
	}
	wanted = cmp.Or(wanted, "*")
	constraint, err := semver.NewConstraint(wanted)
	if err != nil {
		return "", fmt.Errorf("%q is neither one of its versions nor a range", wanted)
	}
	narrowed, err := regexp.Compile(filter)
	if err != nil {
		return "", fmt.Errorf("the filter of its tags is no regular expression: %w", err)
	}
	var chosen string
	var highest *semver.Version
	for _, name := range offered {
		version, err := semver.NewVersion(versionOfTag(name))
		if err != nil || !narrowed.MatchString(name) || !constraint.Check(version) {
			continue
		}
		if highest == nil || version.GreaterThan(highest) {
			chosen = name
			highest = version
		}
	}
	if highest == nil {
		return "", fmt.Errorf("none of its %d versions matches %s", len(offered), wanted)
	}
	return chosen, nil
}
