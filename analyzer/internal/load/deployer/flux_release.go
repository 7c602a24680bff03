package deployer

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/gotemplate"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/load/release"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// maxReleaseName is Helm's limit.
const maxReleaseName = 53

// helmRelease follows a chart that is at hand, if all of its values are known.
func (f *Follower) helmRelease(o *object.Object, holder *Holder) Result {
	spec := o.Get("spec")
	owner, chart := f.chartSpec(o, holder)
	reference := cmp.Or(chart.Get("sourceRef"), spec.Get("chartRef"))
	if kind := reference.Get("kind").Str(); kind == helmRepository.Kind || kind == ociRepository.Kind {
		from, err := f.fluxRemote(owner, holder, reference, chart)
		if err != nil {
			return unavailable(o, err)
		}
		// The paths of valuesFiles start at the chart.
		if from.root, err = f.Helm.ChartIn(*from.copy); err != nil {
			return unavailable(o, err)
		}
		from.namedAt = cmp.Or(spec.Get("chartRef", "name").Span(), from.namedAt)
		return from.adopt(f.fluxChart(o, holder, from, chart, from.root))
	}
	from, err := f.artifactOf(owner, holder, reference, chart.Get("chart"))
	if err != nil {
		return unavailable(o, err)
	}
	entry := cmp.Or(chart.Get("chart"), spec.Get("chartRef", "name"))
	from.namedAt = cmp.Or(spec.Get("chartRef", "name"), entry, reference).Span()
	dir, otherwise := f.folder(o, from.checkout, entry, from.path)
	if otherwise != nil {
		return from.adopt(*otherwise)
	}
	if !f.Helm.Has(dir) {
		return from.adopt(f.lacks(o, from.checkout, entry, dir, helm.FileName))
	}
	result := f.fluxChart(o, holder, from, chart, dir)
	result.MayApply = []string{dir}
	return from.adopt(result)
}

func (f *Follower) fluxChart(o *object.Object, holder *Holder, from artifact, chart *value.Node, dir string) Result {
	spec := o.Get("spec")
	install := fluxInstall(o, dir)
	install.Whole = !holder.Provisional
	if otherwise := f.addValuesFiles(o, from.checkout, chart, &install); otherwise != nil {
		return *otherwise
	}
	carriers, allKnown := f.addValuesFrom(o, holder, &install)
	if !allKnown {
		return notAtHand(o, "its valuesFrom has values that are secret or not in the input")
	}
	edits, areKnown := postRenderEdits(spec.Get("postRenderers"))
	if !areKnown {
		return notAtHand(o, "klint cannot repeat what its postRenderers do")
	}
	install.Values = append(install.Values, inlineValues(spec.Get("values"))...)
	plan := f.Helm.Plan(install)
	if len(edits) > 0 {
		plan = f.Kustomize.PostRender(install, spec.Get("postRenderers"), edits)
	}
	standForChart(o, plan)
	plan.Settings = append(slices.Clip(carriers), chart)
	if from.copy != nil {
		plan.Settings = append(plan.Settings, from.definition.Root)
	}
	plan.Then(func(unit *object.Unit) {
		release.KeepUnknown(unit, carriers)
		for _, built := range unit.Objects {
			if install.Namespace != "" {
				built.SetNamespace(install.Namespace, false)
			}
			addMetadata(built, spec.Get("commonMetadata"))
		}
	})
	return planned(plan)
}

// postRenderEdits gives a release's post-renderers as the fields of one kustomization. It reports false
// for those of older APIs, and where the order of images and patches would be lost.
func postRenderEdits(renderers *value.Node) (edits []value.Node, areKnown bool) {
	var patches, images []value.Node
	for renderer := range renderers.Items() {
		settings := renderer.Get("kustomize")
		if settings.Kind() != value.Map || settings.Without("patches", "images").Len() > 0 || len(images) > 0 {
			return nil, false
		}
		for patch := range settings.Get("patches").Items() {
			patches = append(patches, *patch)
		}
		for image := range settings.Get("images").Items() {
			images = append(images, *image)
		}
	}
	if len(patches) > 0 {
		edits = append(edits, listOf("patches", patches, renderers.Span()))
	}
	if len(images) > 0 {
		edits = append(edits, listOf("images", images, renderers.Span()))
	}
	return edits, true
}

// chartSpec finds the settings of a release's chart, in the release itself or in the HelmChart that it names.
func (f *Follower) chartSpec(o *object.Object, holder *Holder) (owner *object.Object, spec *value.Node) {
	if reference := o.Get("spec", "chartRef"); reference.Get("kind").Str() == helmChart.Kind {
		if charts := f.definitions(o, holder, keyOf(helmChart, reference, o)); len(charts) == 1 {
			return charts[0], charts[0].Get("spec")
		}
	}
	return o, o.Get("spec", "chart", "spec")
}

func fluxInstall(o *object.Object, dir string) helm.Install {
	spec := o.Get("spec")
	target := spec.Get("targetNamespace").Text()
	install := helm.Install{
		Name:       unitName(o, dir),
		Dir:        dir,
		Release:    cmp.Or(spec.Get("releaseName").Text(), strings.TrimPrefix(target+"-"+o.Name, "-")),
		Namespace:  target,
		SkipSchema: spec.Get("install", "disableSchemaValidation").IsTrue() || spec.Get("upgrade", "disableSchemaValidation").IsTrue(),
	}
	if target == "" && !o.NamespaceGuessed {
		install.Namespace = o.Namespace
	}
	if len(install.Release) > maxReleaseName && !value.HasPlaceholder(install.Release) {
		// This is how helm-controller shortens a name.
		digest := sha256.Sum256([]byte(install.Release))
		install.Release = fmt.Sprintf("%s-%x", install.Release[:40], digest[:6])
	}
	return install
}

// addValuesFiles adds the files that take the place of the chart's values.yaml.
func (f *Follower) addValuesFiles(o *object.Object, in checkout, chart *value.Node, install *helm.Install) (otherwise *Result) {
	for entry := range chart.Get("valuesFiles").Items() {
		name, mode, err := f.find(in, entry.Text())
		switch {
		case err == nil && !mode.IsDir():
			install.Values = append(install.Values, helm.Values{File: name})
			install.WithoutDefaults = true
		case !isFinal(entry) || !errors.Is(err, fs.ErrNotExist):
			return new(notAtHand(o, unknownValuesFile))
		case !chart.Get("ignoreMissingValuesFiles").IsTrue():
			return new(f.absent(o, in, absence{
				entry: entry, name: name, what: fmt.Sprintf("the values file %q", entry), effect: "Flux cannot build the chart",
				help: "Correct the path, which starts at the root of the repository, or set ignoreMissingValuesFiles.",
			}))
		}
	}
	return nil
}

// addValuesFrom adds the values of ConfigMaps. Those of a Secret stay unknown, since they would be printed.
// A targetPath confines what is unknown to one value.
func (f *Follower) addValuesFrom(o *object.Object, holder *Holder, install *helm.Install) (carriers []*value.Node, allKnown bool) {
	for reference := range o.Get("spec", "valuesFrom").Items() {
		from, _ := f.settings(o, holder, reference)
		carrier := from.Get("data", cmp.Or(reference.Get("valuesKey").Str(), "values.yaml"))
		if carrier.Text() == "" || from.GroupKind != kinds.ConfigMap {
			if reference.Get("targetPath").Str() == "" {
				return nil, false
			}
			carrier = new(gotemplate.WithText(reference.Get("targetPath"), gotemplate.Unknown, nil))
		}
		carriers = append(carriers, carrier)
		if target := reference.Get("targetPath").Text(); target != "" {
			install.Parameters = append(install.Parameters, helm.Parameter{Name: target, Value: carrier})
		} else {
			install.Values = append(install.Values, embeddedValues(carrier))
		}
	}
	return carriers, true
}

// lacks is for a folder without the file that the deployer's tool starts from.
func (f *Follower) lacks(o *object.Object, in checkout, entry *value.Node, dir, file string) Result {
	return f.absent(o, in, absence{
		entry: cmp.Or(entry, o.Root), name: dir + "/" + file, what: fmt.Sprintf("the %s of %q", file, dir),
		effect: o.String() + " applies nothing", help: "Correct the path, or add the file.",
	})
}

// standForChart lets a release that cannot be rendered stand for what it would make.
func standForChart(o *object.Object, plan *build.Plan) {
	plan.Then(func(unit *object.Unit) {
		unit.SecretSources = append(unit.SecretSources, secretsOf([]*value.Node{o.Get("metadata")}))
		if len(unit.Objects) == 0 && len(unit.Faults) > 0 {
			unit.PossibleCreators = append(unit.PossibleCreators, creatorOf(o))
		}
	})
}

func inlineValues(values *value.Node) []helm.Values {
	if values.Kind() != value.Map {
		return nil
	}
	return []helm.Values{{Text: build.JSON(values), Root: values}}
}

func embeddedValues(carrier *value.Node) helm.Values {
	values := helm.Values{Text: carrier.Text()}
	for _, document := range parse.Embedded(carrier, carrier.Text()) {
		values.Root = document.Root
	}
	return values
}
