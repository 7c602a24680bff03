package deployer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/gotemplate"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/remote"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var (
	helmRepository = kinds.GroupKind{Group: gitRepository.Group, Kind: "HelmRepository"}
	ociRepository  = kinds.GroupKind{Group: gitRepository.Group, Kind: "OCIRepository"}
)

// open returns the copy of a remote source as a checkout. At is the deployer's line that names it.
func (f *Follower) open(holder *Holder, from remote.Source, at source.Span) (checkout, error) {
	if !build.IsFetchable(from) {
		return checkout{}, unknownAddress
	}
	open := f.Open
	if holder.Exploring {
		open = f.Peek
	}
	copied, err := open(from)
	in := checkout{root: copied.Dir, doubt: doubtOf(tree.Refs{}, "", holder), copy: &copied, namedAt: at}
	if in.doubt == "" && !copied.IsVendored && (from.IsRange || !versionOrHash().MatchString(from.Version)) {
		in.doubt = "the source may have changed since it was fetched"
	}
	return in, err
}

// adopt tells the plans of a remote source where they come from.
func (c checkout) adopt(result Result) Result {
	if c.copy == nil {
		return result
	}
	for _, plan := range result.Plans {
		c.copy.Adopt(plan, c.namedAt)
	}
	result.MayApply = nil
	return result
}

// unavailable is notAtHand with the reason why a source could not be opened.
func unavailable(o *object.Object, err error) Result {
	if why, isObstacle := errors.AsType[obstacle](err); isObstacle {
		return notAtHand(o, why)
	}
	note := notRendered(o, "it "+err.Error())
	note.Help = build.FetchIt
	return Refused(o, note)
}

// fluxRemote opens what a reference of a Flux object names. Chart is the settings of its chart, if it has any.
func (f *Follower) fluxRemote(o *object.Object, holder *Holder, reference, chart *value.Node) (artifact, error) {
	kind := kinds.GroupKind{Group: gitRepository.Group, Kind: reference.Get("kind").Str()}
	definitions := f.definitions(o, holder, keyOf(kind, reference, o))
	if len(definitions) == 0 {
		return artifact{}, obstacle("the input does not define " + titleOf(reference))
	}
	from := fluxSource(definitions[0], chart)
	if slices.ContainsFunc(definitions, func(other *object.Object) bool { return fluxSource(other, chart) != from }) {
		return artifact{}, obstacle("the input defines " + titleOf(reference) + " in several ways")
	}
	in, err := f.open(holder, from, cmp.Or(chart.Get("chart"), reference.Get("name"), reference).Span())
	return artifact{checkout: in, definition: definitions[0]}, err
}

// titleOf is what messages call the source that a reference names.
func titleOf(reference *value.Node) string {
	return fmt.Sprintf("%s %q", reference.Get("kind"), reference.Get("name"))
}

// fluxSource follows the specifications of source-controller, which say what wins in a ref. It is zero if unknown.
func fluxSource(definition *object.Object, chart *value.Node) (from remote.Source) {
	spec := definition.Get("spec")
	url := spec.Get("url").Text()
	ref := func(key string) string { return gotemplate.TextOf(spec.Get("ref", key)) }
	if !isKnown(spec.Get("url"), spec.Get("ref"), chart.Get("chart"), chart.Get("version")) {
		return from
	}
	switch definition.GroupKind {
	case helmRepository:
		from, _ = build.ChartSource(url, chart.Get("chart").Text(), gotemplate.TextOf(chart.Get("version")))
	case ociRepository:
		from = remote.Source{
			Kind: remote.Artifact, URL: url, Version: cmp.Or(ref("digest"), ref("semver"), ref("tag"), "latest"),
			IsRange: ref("digest") == "" && ref("semver") != "", MediaType: spec.Get("layerSelector", "mediaType").Text(),
		}
		if from.IsRange {
			from.Filter = ref("semverFilter")
		}
	case gitRepository:
		exact := cmp.Or(ref("commit"), ref("name"))
		from = remote.Source{
			Kind: remote.Git, URL: url, Version: cmp.Or(exact, ref("semver"), ref("tag"), ref("branch"), "master"),
			IsRange: exact == "" && ref("semver") != "",
		}
	}
	from.Insecure = spec.Get("insecure").IsTrue()
	return from
}

func isKnown(settings ...*value.Node) bool {
	known := true
	for _, setting := range settings {
		setting.Walk(func(node *value.Node) bool {
			known = known && !node.IsUnknown()
			return known
		})
	}
	return known
}

// argoRemote opens a source of an Application, or the repository of a git generator.
func (f *Follower) argoRemote(holder *Holder, from, version *value.Node) (checkout, error) {
	if !isKnown(from.Get("repoURL"), version, from.Get("chart")) {
		return checkout{}, unknownAddress
	}
	url := from.Get("repoURL").Text()
	revision := gotemplate.TextOf(version)
	isRange := strings.ContainsAny(revision, "*^~<>=| ") || strings.HasSuffix(revision, ".x")
	named := remote.Source{Kind: remote.Git, URL: url, Version: revision, IsRange: isRange}
	switch chart := from.Get("chart").Text(); {
	case strings.HasPrefix(url, "oci://") && (chart == "" || strings.HasSuffix(url, "/"+chart)):
		named.Kind = remote.Artifact
	case chart != "" && !strings.Contains(url, "://"):
		named, _ = build.ChartSource("oci://"+url, chart, revision)
	case chart != "":
		named, _ = build.ChartSource(url, chart, revision)
	case revision == "HEAD":
		named.Version = ""
	}
	return f.open(holder, named, cmp.Or(from.Get("chart"), from.Get("repoURL")).Span())
}
