package release

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/gotemplate"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// The resources by which Terraform and Pulumi install a chart, and whose objects they do not list.
const (
	terraformType = "helm_release"
	pulumiType    = "kubernetes:helm.sh/v3:Release"
)

// Of returns the release that a resource of a unit installs, or nil if it is no release.
func Of(charts *helm.Reader, unit *object.Unit, resource *object.Resource) *Release {
	if resource.Data || resource.Type != terraformType && resource.Type != pulumiType {
		return nil
	}
	r := &Release{Title: "the release " + resource.Name, At: resource.At.Span()}
	r.Files = []string{r.At.File()}
	if resource.Type == terraformType {
		r.readTerraform(charts, unit, resource)
	} else {
		r.readPulumi(charts, unit, resource)
	}
	r.Name = r.Dir + " by " + resource.Address
	if resource.Type == pulumiType {
		r.Name = r.Dir + " by release " + resource.Name
	}
	return r
}

// nameOf is empty for a setting that is not given. One that is unknown or secret gives a placeholder.
func nameOf(setting *value.Node) string {
	if !setting.IsSet() || setting.Kind() == value.String && setting.Text() == "" {
		return ""
	}
	return cmp.Or(setting.InClear(), gotemplate.Unknown)
}

func (r *Release) readTerraform(charts *helm.Reader, unit *object.Unit, resource *object.Resource) {
	inputs := resource.Inputs
	r.Release = nameOf(inputs.Get("name"))
	r.Namespace = cmp.Or(nameOf(inputs.Get("namespace")), "default")
	texts := resource.Values
	if texts == nil {
		texts = slices.Collect(inputs.Get("values").Items())
	}
	for _, text := range texts {
		r.addText(text)
	}
	for _, key := range []string{"values", "set", "set_list", "set_sensitive", "set_wo"} {
		if inputs.Get(key).IsUnknown() {
			r.Unrendered = UnknownValues
		}
		for setting := range inputs.Get(key).Items() {
			if key != "values" {
				r.Set(setting.Get("name"), setting.Get("value"), slices.Contains([]string{"string", "literal"}, setting.Get("type").Str()))
			}
		}
	}
	if postrender := inputs.Get("postrender"); postrender.Len() > 0 || postrender.IsUnknown() {
		r.Unrendered = PostRendered
	}

	isConfiguration := unit.Format == object.TerraformConfig
	repository, chart := inputs.Get("repository"), inputs.Get("chart")
	// A state may have recorded the objects themselves.
	if !isConfiguration && inputs.Get("manifest").Str() != "" || repository.IsUnknown() {
		return
	}
	if strings.Contains(repository.Str(), ":") || strings.Contains(chart.Str(), "://") {
		r.OpenRemote(charts, repository.Str(), chart.Str(), chart, inputs.Get("version"))
		return
	}
	// A state says nothing of the folder in which Terraform ran.
	if !isConfiguration && resource.Program == nil {
		return
	}
	root, _, _ := strings.Cut("/"+unit.Dir+"/", "/terraform.tfstate.d/")
	written := chart.Str()
	if repository.Str() != "" {
		written = repository.Str() + "/" + written
	}
	name, err := r.findChart(charts, path.Clean(strings.Trim(root, "/")), written)
	// A module without a provider may be called from another folder, where the path then starts.
	isRoot := resource.Through != nil && resource.Through.Resource.At != nil
	isPath := strings.HasPrefix(written, "./") || strings.HasPrefix(written, "../")
	switch {
	case !isConfiguration:
		r.requireVersion(charts, inputs.Get("version"))
	case errors.Is(err, fs.ErrNotExist) && isPath && isRoot && !resource.Conditional && !charts.LeftOut(name):
		fault := build.Failure(chart.Span(), fmt.Sprintf("the chart %q does not exist, so %s cannot be installed", chart, r.Title),
			"Correct the path, which starts at the folder of the root module.")
		fault.Missing = true
		r.Stop(fault)
	}
}

// addText adds one entry of a helm_release's values.
func (r *Release) addText(text *value.Node) {
	if text.Kind() != value.String {
		r.AddValues(text, false)
		return
	}
	if file := text.Span().File(); !slices.Contains(r.Files, file) {
		r.Files = append(r.Files, file)
	}
	// The provider reads only the first document.
	documents := parse.Embedded(text, text.Text())
	if len(documents) == 0 {
		return
	}
	switch root := documents[0].Root; {
	case documents[0].Braces || root == nil && value.HasPlaceholder(text.Text()):
		r.Unrendered = UnknownValues
	case root == nil:
		fault := documents[0].Faults[len(documents[0].Faults)-1]
		r.Stop(build.Failure(fault.At, "the values of "+r.Title+" are broken YAML: "+fault.Message, fault.Help))
	case root.Kind() == value.Map || root.IsUnknown():
		if text.IsSecret() {
			root.MarkSecret()
		}
		r.AddValues(root, false)
	case root.IsSet():
		r.Stop(build.Failure(root.ValueSpan(), "this entry of values is no YAML map, so "+r.Title+" cannot be installed",
			"The list takes the text of each file, not its name: write file(\"${path.module}/NAME\")."))
	}
}

func (r *Release) readPulumi(charts *helm.Reader, unit *object.Unit, resource *object.Resource) {
	inputs := resource.Inputs
	r.Release = cmp.Or(nameOf(inputs.Get("name")), nameOf(resource.Outputs.Get("name")))
	r.Namespace = cmp.Or(nameOf(inputs.Get("namespace")), nameOf(resource.Outputs.Get("namespace")), gotemplate.Unknown)
	// They already include those of valueYamlFiles.
	r.AddValues(inputs.Get("values"), false)
	if inputs.Get("postrender").Text() != "" {
		r.Unrendered = PostRendered
	}
	// A saved plan may show only the inputs that change.
	if unit.Format == object.PulumiPlan {
		return
	}
	repository, chart := nameOf(inputs.Get("repositoryOpts", "repo")), inputs.Get("chart")
	if repository != "" || strings.Contains(chart.Str(), "://") {
		r.OpenRemote(charts, repository, chart.Str(), chart, cmp.Or(inputs.Get("version"), resource.Outputs.Get("version")))
		return
	}
	for dir := unit.Dir; ; dir = path.Dir(dir) {
		for _, project := range []string{"Pulumi.yaml", "Pulumi.yml"} {
			if _, _, err := charts.Find(dir, project); err == nil {
				_, _ = r.findChart(charts, dir, inputs.Get("chart").Str())
				r.requireVersion(charts, cmp.Or(inputs.Get("version"), resource.Outputs.Get("version")))
				return
			}
		}
		if dir == path.Dir(dir) {
			return
		}
	}
}

// findChart sets the release's folder if the path leads to a chart of the repository.
func (r *Release) findChart(charts *helm.Reader, from, written string) (name string, err error) {
	if written == "" || strings.Contains(written, ":") {
		return "", nil
	}
	name, _, err = charts.Find(from, written)
	if err == nil && charts.Has(name) {
		r.Dir = name
	}
	return name, err
}

// requireVersion takes the chart as not at hand if a state records another version, of which today's proves nothing.
func (r *Release) requireVersion(charts *helm.Reader, recorded *value.Node) {
	if r.Dir == "" || recorded.Str() == "" {
		return
	}
	name, _, _ := charts.Find(r.Dir, helm.FileName)
	for _, document := range charts.Documents(name) {
		if document.Root.Get("version").Text() != recorded.Str() {
			r.Dir = ""
		}
	}
}
