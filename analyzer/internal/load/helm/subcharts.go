package helm

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/helm/usage"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// outline is a chart with its dependencies, as its templates see the values.
type outline struct {
	*usage.Usage
	// members starts with the top chart.
	members []member
	// ofAbsent leads to the values of each dependency that is not at hand, and switches to their conditions.
	ofAbsent, switches [][]string
}

// member is the top chart, or a dependency under one of its names.
type member struct {
	// folder is the start of the names of its files, and prefix leads to its values.
	folder           string
	prefix           []string
	defaults, schema *value.Node
	// isRepeat marks a further alias of a chart.
	isLibrary, isRepeat bool
}

// maxMembers bounds the dependencies, which aliases of aliases multiply.
const maxMembers = 500

// outliner makes the outline of one chart.
type outliner struct {
	*Reader
	outline
	chart *chart
	// unpacked holds the files of archives, and names lists those together with the chart's own.
	unpacked map[string]string
	names    []string
	charts   []usage.Chart
}

func (r *Reader) newOutline(c *chart) *outline {
	o := &outliner{Reader: r, chart: c, unpacked: map[string]string{}}
	for inside, name := range c.files {
		if r.isPart(c, inside) {
			o.names = append(o.names, inside)
			if isArchivedDependency(inside) {
				o.unpack(inside, name)
			}
		}
	}
	o.names = slices.AppendSeq(o.names, maps.Keys(o.unpacked))
	slices.Sort(o.names)
	o.add("", usage.Chart{})
	o.Usage = usage.Of(o.charts)
	return &o.outline
}

func isArchivedDependency(inside string) bool {
	return path.Ext(inside) == ".tgz" && path.Base(path.Dir(inside)) == "charts"
}

func (o *outliner) unpack(inside, name string) {
	packed, _ := o.Text(name)
	// The render reports an archive that cannot be read.
	files, _ := archive.LoadArchiveFiles(strings.NewReader(packed))
	for _, file := range files {
		o.unpacked[inside+"/"+file.Name] = string(file.Data)
	}
}

func (o *outliner) text(inside string) string {
	if name := o.chart.files[inside]; name != "" {
		text, _ := o.Text(name)
		return source.Decode(text)
	}
	return o.unpacked[inside]
}

func (o *outliner) document(inside string) *value.Node {
	if name := o.chart.files[inside]; name != "" {
		return o.root(name)
	}
	for _, document := range build.Parse(inside, o.unpacked[inside]) {
		return document.Root
	}
	return nil
}

// add takes the chart in a folder, and then its dependencies.
func (o *outliner) add(folder string, current usage.Chart) {
	own := member{
		folder: folder, prefix: current.Prefix, isLibrary: o.document(folder+FileName).Get("type").Str() == "library",
		defaults: o.document(folder + "values.yaml"), schema: o.document(folder + "values.schema.json"),
	}
	own.isRepeat = slices.ContainsFunc(o.members, func(other member) bool { return other.folder == folder })
	current.IsRepeat = own.isRepeat
	// The parent of a chart may switch it by enabled, and Helm itself reads tags and exports.
	current.ReadByOthers = [][]string{{"enabled"}, {"tags"}, {"exports"}}
	subcharts := o.addFiles(own, &current)
	position := len(o.charts)
	o.members = append(o.members, own)
	o.charts = append(o.charts, current)
	entries := slices.Collect(o.document(folder + FileName).Get("dependencies").Items())
	entries = slices.AppendSeq(entries, o.document(folder+"requirements.yaml").Get("dependencies").Items())
	for _, name := range slices.Sorted(maps.Keys(subcharts)) {
		if !slices.ContainsFunc(entries, func(entry *value.Node) bool { return entry.Get("name").Text() == name }) {
			o.add(subcharts[name], dependencyOf(current, name))
		}
	}
	for _, entry := range entries {
		read := o.addDependency(current, entry, subcharts[entry.Get("name").Text()])
		o.charts[position].ReadByOthers = append(o.charts[position].ReadByOthers, read...)
	}
}

// addFiles returns the folder of each subchart by its name.
func (o *outliner) addFiles(own member, current *usage.Chart) map[string]string {
	subcharts := map[string]string{}
	for _, name := range o.names {
		inside, isOwn := strings.CutPrefix(name, own.folder)
		switch top := topOf(inside); {
		case !isOwn, top == "crds", inside == "values.schema.json":
		case top == "charts":
			if strings.Count(inside, "/") == 2 && path.Base(inside) == FileName {
				subcharts[o.document(name).Get("name").Text()] = path.Dir(name) + "/"
			}
		case top == "templates":
			current.Files = append(current.Files, o.templateFile(name))
		case inside == "values.yaml":
			current.Texts = append(current.Texts, templatesIn(own.defaults)...)
		default:
			current.Texts = append(current.Texts, o.text(name))
		}
	}
	return subcharts
}

func (o *outliner) templateFile(inside string) usage.File {
	if name := o.chart.files[inside]; name != "" {
		parsed := o.parsed(name)
		return usage.File{Name: inside, Text: parsed.text, Trees: parsed.trees}
	}
	return usage.File{Name: inside, Text: o.unpacked[inside], Trees: usage.Parse(o.unpacked[inside])}
}

// templatesIn lists the keys and texts of some values that tpl would fill in.
func templatesIn(root *value.Node) (texts []string) {
	root.Walk(func(node *value.Node) bool {
		for _, text := range []string{node.Key(), node.Text()} {
			if strings.Contains(text, "{{") {
				texts = append(texts, text)
			}
		}
		return true
	})
	return texts
}

func dependencyOf(parent usage.Chart, key string) usage.Chart {
	return usage.Chart{Prefix: append(slices.Clip(parent.Prefix), key), Switches: slices.Clip(parent.Switches)}
}

// addDependency takes an empty folder for one that is not at hand. It returns the parent's values that Helm,
// or such a dependency, may read.
func (o *outliner) addDependency(parent usage.Chart, entry *value.Node, folder string) (read [][]string) {
	key := cmp.Or(entry.Get("alias"), entry.Get("name")).Text()
	for condition := range strings.SplitSeq(entry.Get("condition").Text(), ",") {
		if condition != "" {
			read = append(read, strings.Split(strings.TrimSpace(condition), "."))
		}
	}
	if folder == "" || len(o.members) >= maxMembers {
		for _, steps := range read {
			o.switches = append(o.switches, slices.Concat(parent.Prefix, steps))
		}
		o.ofAbsent = append(o.ofAbsent, append(slices.Clip(parent.Prefix), key))
		return append(read, []string{key}, []string{usage.Global})
	}
	dependency := dependencyOf(parent, key)
	if len(read) == 1 && follow(o.defaultsAt(parent.Prefix), read[0]).IsFalse() {
		dependency.Switches = append(dependency.Switches, slices.Concat(parent.Prefix, read[0]))
	}
	o.add(folder, dependency)
	for imported := range entry.Get("import-values").Items() {
		if child := imported.Get("child").Text(); child != "" {
			read = append(read, append([]string{key}, strings.Split(strings.Trim(child, "."), ".")...))
		}
	}
	return read
}

func (o *outline) defaultsAt(prefix []string) *value.Node {
	for _, m := range o.members {
		if slices.Equal(m.prefix, prefix) {
			return m.defaults
		}
	}
	return nil
}

// within returns the path from a member's values, if a path from the top chart's leads there.
func (m member) within(steps []string) ([]string, bool) {
	if len(steps) > 0 && steps[0] == usage.Global {
		return steps, true
	}
	if hasPrefix(steps, m.prefix) {
		return steps[len(m.prefix):], true
	}
	return nil, false
}

func hasPrefix(steps, prefix []string) bool {
	return len(steps) >= len(prefix) && slices.Equal(steps[:len(prefix)], prefix)
}

func isBelowAny(steps []string, prefixes [][]string) bool {
	return slices.ContainsFunc(prefixes, func(prefix []string) bool { return hasPrefix(steps, prefix) })
}

// schemaAt returns the part of a values schema that describes a path.
func (o *outline) schemaAt(steps []string) *value.Node {
	for _, m := range o.members {
		inside, isWithin := m.within(steps)
		schema := m.schema
		for _, step := range inside {
			if step == usage.Any {
				schema = schema.Get("items")
			} else {
				schema = schema.Get("properties", step)
			}
		}
		if isWithin && schema != nil {
			return schema
		}
	}
	return nil
}
