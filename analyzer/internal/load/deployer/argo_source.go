package deployer

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/load/kustomize"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// argoSource plans one source of an Application.
func (f *Follower) argoSource(o *object.Object, holder *Holder, from *value.Node) Result {
	here, err := f.argoAtHand(o, holder, from)
	if err != nil {
		return f.remoteChart(o, holder, from, err)
	}
	isWholeArtifact := strings.HasPrefix(from.Get("repoURL").Text(), "oci://") && path.Clean(from.Get("path").Text()) == "."
	if here.copy != nil && (isWholeArtifact || from.Get("chart").Text() != "") {
		dir, err := f.Helm.ChartIn(*here.copy)
		if err == nil {
			here.root = dir
			return here.adopt(f.argoChart(o, holder, here, from, dir))
		}
		if from.Get("chart").Text() != "" {
			return f.remoteChart(o, holder, from, err)
		}
	}
	if !from.Get("path").IsSet() {
		return f.remoteChart(o, holder, from, obstacle("it names neither a path nor a chart"))
	}
	return here.adopt(f.argoFolder(o, holder, here, from))
}

// argoAtHand returns this repository if a source names it, and else the copy of the source.
func (f *Follower) argoAtHand(o *object.Object, holder *Holder, from *value.Node) (checkout, error) {
	if here, isHere := f.argoCheckout(o, holder, from); isHere {
		return here, nil
	}
	return f.argoRemote(holder, from, from.Get("targetRevision"))
}

func (f *Follower) argoFolder(o *object.Object, holder *Holder, here checkout, from *value.Node) Result {
	entry := from.Get("path")
	dir, otherwise := f.folder(o, here, entry, entry.Str())
	if otherwise != nil {
		return *otherwise
	}
	from, overrides, otherwise := f.withOverrides(o, from, dir)
	if otherwise != nil {
		return *otherwise
	}
	result := f.argoTool(o, holder, here, from, dir)
	for _, plan := range result.Plans {
		plan.Settings = overrides
	}
	result.MayApply = []string{dir}
	return result
}

func (f *Follower) argoCheckout(o *object.Object, holder *Holder, from *value.Node) (checkout, bool) {
	if from.Get("chart").Text() != "" {
		return checkout{}, false
	}
	return f.checkoutOf(o, holder, f.argoGitSource(o, from.Get("repoURL"), from.Get("targetRevision")), from.Get("path"))
}

// argoTool takes the tool that the source has settings for, or else the one that the folder's files show.
func (f *Follower) argoTool(o *object.Object, holder *Holder, here checkout, from *value.Node, dir string) Result {
	tools := slices.DeleteFunc([]string{"helm", "kustomize", "directory"}, func(key string) bool { return isZero(from.Get(key)) })
	isTool := func(name string, shown bool) bool { return slices.Contains(tools, name) || len(tools) == 0 && shown }
	switch {
	case from.Get("plugin").IsSet():
		return notAtHand(o, "it needs a plugin, and klint runs none")
	case len(tools) > 1:
		message := fmt.Sprintf("the source has settings for both %s and %s, so %s applies nothing", tools[0], tools[1], o)
		return failed(o, dir, build.Failure(from.Get(tools[1]).Span(), message, "Keep the settings of one tool."))
	case isTool("kustomize", f.Kustomize.Has(dir)):
		if !f.Kustomize.Has(dir) {
			return f.lacks(o, here, from.Get("path"), dir, "kustomization.yaml")
		}
		return planned(f.Kustomize.Extend(unitName(o, dir), dir, from.Get("path").Span(), f.argoEdits(dir, from.Get("kustomize"))))
	case isTool("helm", f.Helm.Has(dir)):
		if !f.Helm.Has(dir) {
			return f.lacks(o, here, from.Get("path"), dir, helm.FileName)
		}
		return f.argoChart(o, holder, here, from, dir)
	}
	return f.argoDirectory(o, dir, from.Get("directory"))
}

// isZero reports whether settings say nothing, so that Argo CD drops them.
func isZero(settings *value.Node) bool {
	zero := true
	settings.Walk(func(node *value.Node) bool {
		zero = zero && (!node.IsSet() || node.IsFalse() || node.Text() == "")
		return zero
	})
	return zero
}

// withOverrides merges the folder's .argocd-source files into the source. They cannot change where it lies.
func (f *Follower) withOverrides(o *object.Object, from *value.Node, dir string) (merged *value.Node, files []*value.Node, _ *Result) {
	merged = from
	for _, file := range []string{".argocd-source.yaml", ".argocd-source-" + o.Name + ".yaml"} {
		name, mode, err := f.Find(dir, file)
		if err != nil || mode.IsDir() {
			continue
		}
		for _, document := range f.Documents(name) {
			if document.Root == nil || document.Root.IsSet() && document.Root.Kind() != value.Map {
				fault := build.Failure(source.Start(name), "this file is no YAML map, so Argo CD cannot render the folder",
					"Write it as the source of an Application, with helm or kustomize at the top.")
				return nil, nil, new(failed(o, dir, fault))
			}
			if document.Root.IsSet() {
				merged = mergePatch(merged, document.Root.Without("repoURL", "path", "chart", "targetRevision"))
				files = append(files, document.Root)
			}
		}
	}
	return merged, files, nil
}

// mergePatch follows RFC 7386: maps merge, null removes a key, and all else replaces.
func mergePatch(base, patch *value.Node) *value.Node {
	if base.Kind() != value.Map || patch.Kind() != value.Map {
		return patch
	}
	for key, field := range patch.Fields() {
		if field.IsSet() {
			base = base.With(*mergePatch(base.Get(key), field))
		} else {
			base = base.Without(key)
		}
	}
	return base
}

// argoEdits are what Argo CD's `kustomize edit` commands do to the folder's kustomization.
func (f *Follower) argoEdits(dir string, settings *value.Node) []value.Node {
	edits := changes(settings, "namespace", "namePrefix", "nameSuffix", "commonAnnotations", "patches")
	edits = append(edits, f.components(dir, settings)...)
	if labels := settings.Get("commonLabels"); labels.Len() > 0 && settings.Get("labelWithoutSelector").IsTrue() {
		fields := slices.Concat(change("pairs", labels), change("includeTemplates", settings.Get("labelIncludeTemplates")))
		edits = append(edits, listOf("labels", []value.Node{value.NewMap(fields, labels.Span())}, labels.Span()))
	} else {
		edits = append(edits, change("commonLabels", labels)...)
	}
	var images, replicas []value.Node
	for image := range settings.Get("images").Items() {
		images = append(images, imageEdit(image))
	}
	for replica := range settings.Get("replicas").Items() {
		// Argo CD takes the count as a number or as text.
		count := replica.Get("count")
		if _, err := strconv.Atoi(count.Text()); err == nil {
			number := value.NewScalar(value.Int, count.Text(), count.ValueSpan())
			replicas = append(replicas, *replica.With(value.Field("count", count.KeySpan(), number)))
		}
	}
	if len(images) > 0 {
		edits = append(edits, listOf("images", images, settings.Get("images").Span()))
	}
	if len(replicas) > 0 {
		edits = append(edits, listOf("replicas", replicas, settings.Get("replicas").Span()))
	}
	return edits
}

// imageEdit reads [OLD=]NAME[:TAG][@DIGEST].
func imageEdit(entry *value.Node) value.Node {
	var fields []value.Node
	add := func(key, text string) {
		if text != "" && text != "*" {
			fields = append(fields, value.Field(key, source.Span{}, value.NewString(text, entry.Span())))
		}
	}
	old, image, renames := strings.Cut(entry.Text(), "=")
	if !renames {
		image = old
	}
	image, digest, _ := strings.Cut(image, "@")
	if colon := strings.LastIndexByte(image, ':'); colon > strings.LastIndexByte(image, '/') {
		add("newTag", image[colon+1:])
		image = image[:colon]
	}
	add("digest", digest)
	if renames {
		add("name", old)
		add("newName", image)
	} else {
		add("name", image)
	}
	return value.NewMap(fields, entry.Span())
}

const skipMarker = "+argocd:skip-file-rendering"

// argoDirectory plans plain files, which are applied as they stand.
func (f *Follower) argoDirectory(o *object.Object, dir string, settings *value.Node) Result {
	plan := &build.Plan{Name: unitName(o, dir), Dir: dir, Format: object.Manifest}
	var result Result
	for _, name := range f.deployedBelow(dir) {
		inside := tree.Relative(name, dir)
		switch {
		case strings.Contains(inside, "/") && !settings.Get("recurse").IsTrue():
		case !argoMatches(cmp.Or(settings.Get("include").Str(), "*"), inside), argoMatches(settings.Get("exclude").Str(), inside):
		case kustomize.IsFileName(name) && f.Kustomize.Has(path.Dir(name)) || path.Base(name) == helm.FileName:
			// Patches and templates cannot be applied as they stand, so something else must be at work.
			return notAtHand(o, "it takes a kustomization or a chart as plain files, which only a plugin could apply")
		case hasExtension(name, ".jsonnet"):
			result = notAtHand(o, "it has Jsonnet, which klint does not evaluate")
		case hasExtension(name, ".yaml", ".yml", ".json") && f.isManifest(name):
			plan.Files = append(plan.Files, name)
		}
	}
	if len(plan.Files) == 0 {
		return notAtHand(o, "it selects no manifest that klint can read")
	}
	plan.Fill = func(_ context.Context, unit *object.Unit) {
		for _, name := range plan.Files {
			text, _ := f.Text(name)
			if strings.Contains(text, skipMarker) {
				continue
			}
			content := manifest.ReadApplied(build.Parse(name, text))
			unit.Add(content.Objects...)
			unit.Faults = append(unit.Faults, content.Faults...)
			unit.Unread = append(unit.Unread, content.Unread...)
		}
	}
	result.Plans = []*build.Plan{plan}
	return result
}

// argoMatches follows Argo CD's globs, in which * crosses folders.
func argoMatches(glob, name string) bool {
	flatten := strings.NewReplacer("/", "\x01")
	matched, _ := doublestar.Match(flatten.Replace(glob), flatten.Replace(name))
	return matched
}
