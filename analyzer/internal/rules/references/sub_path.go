package references

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// checkSubPaths finds the mounts of a file that their volume does not have. The kubelet makes an empty folder for them.
func checkSubPaths(pass *rule.Pass, workload *object.Object, known keySets) {
	spec := workload.PodTemplate().Get("spec")
	for volume := range spec.Get("volumes").Items() {
		subPaths := graph.SubPaths(spec, volume)
		if len(subPaths) == 0 {
			continue
		}
		content, isKnown := contentOf(volume, pass.Graph.ReferencesOf(workload), known)
		for _, subPath := range subPaths {
			if !isKnown || !graph.IsKnown(subPath) || content.has(subPath.Str()) {
				continue
			}
			pass.Report(rule.Fault{
				Object: workload, At: subPath, Related: content.related, Help: suggestKey(&content.files, subPath.Str()),
				Message: fmt.Sprintf(
					"%s mounts the subPath %q of volume %q, which has no such file, so the container gets an empty folder",
					workload, subPath, volume.Get("name"),
				),
			})
		}
	}
}

// volumeContent is the files of a volume that is made of ConfigMaps and Secrets.
type volumeContent struct {
	files   keySet
	related []source.Related
}

func (c *volumeContent) has(subPath string) bool {
	subPath = path.Clean(subPath)
	// The kubelet keeps the files under ..data, and the API server refuses a path that leaves the volume.
	if c.files.keys[subPath] || subPath == "." || strings.HasPrefix(subPath, "..") || path.IsAbs(subPath) {
		return true
	}
	isInside := func(file string) bool { return strings.HasPrefix(file, subPath+"/") }
	return slices.ContainsFunc(slices.Collect(maps.Keys(c.files.keys)), isInside)
}

func contentOf(volume *value.Node, references []*graph.Reference, known keySets) (content *volumeContent, isKnown bool) {
	content = &volumeContent{files: keySet{keys: map[string]bool{}}}
	holders := []*value.Node{volume.Get("configMap"), volume.Get("secret")}
	for projected := range volume.Get("projected", "sources").Items() {
		if !projected.Get("configMap").IsSet() && !projected.Get("secret").IsSet() {
			return nil, false
		}
		holders = append(holders, projected.Get("configMap"), projected.Get("secret"))
	}
	for _, holder := range holders {
		i := slices.IndexFunc(references, func(ref *graph.Reference) bool { return ref.Holder == holder })
		if holder != nil && (i < 0 || !content.add(references[i], known)) {
			return nil, false
		}
	}
	return content, len(content.files.keys) > 0
}

// add takes the files of one source, and reports whether they are known.
func (c *volumeContent) add(ref *graph.Reference, known keySets) bool {
	if items := ref.Holder.Get("items"); items.Len() > 0 || items.IsUnknown() {
		for item := range items.Items() {
			if !isFinalText(item.Get("path")) {
				return false
			}
			c.files.keys[path.Clean(item.Get("path").Str())] = true
		}
		return items.Kind() == value.List
	}
	if len(ref.Targets) == 0 || ref.Optional {
		return false
	}
	set := known.of(ref)
	maps.Copy(c.files.keys, set.keys)
	c.files.secrets = set.secrets
	c.related = append(c.related, ref.Targets[0].Related())
	return !set.open && len(set.keys) > 0
}
