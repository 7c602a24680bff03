package load

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/helmfile"
	"github.com/klint-dev/klint/analyzer/internal/load/release"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/standing"
)

// releaseEntry makes the build of a release whose chart is at hand. Root is the file that leads to it.
func releaseEntry(r *release.Release, plan *build.Plan, root string) *entry {
	declaredIn := slices.Compact([]string{root, r.At.File()})
	plan.Files = slices.DeleteFunc(plan.Files, func(name string) bool { return slices.Contains(declaredIn, name) })
	identity := []string{r.At.String(), r.Release, r.Namespace, r.Unrendered}
	for _, settings := range plan.Settings {
		identity = append(identity, build.JSON(settings))
	}
	for _, fault := range r.Faults {
		identity = append(identity, fault.Message)
	}
	return &entry{Plan: plan, identity: strings.Join(identity, "\x00"), deployerFiles: declaredIn}
}

// followStacks plans the Helm releases of Terraform's and Pulumi's units, and gives each other one its note.
func (c *catalog) followStacks(units []*object.Unit) (holders []*entry) {
	for _, unit := range units {
		holder := &entry{}
		for _, resource := range unit.Resources {
			r := release.Of(c.Helm, unit, resource)
			switch {
			case r == nil, resource.Shadowed && (unit.Format != object.TerraformConfig || !r.IsRendered() && !r.Stopped):
				// Another view of the stack has the release too.
			case r.Dir != "":
				holder.replacedWith = cmp.Or(holder.replacedWith, r.At.File())
				e := releaseEntry(r, planInStack(r.Plan(c.Helm), resource), holder.replacedWith)
				e.deployerFiles = append(e.deployerFiles, unit.Stack.VariableFiles...)
				e.identity += strconv.FormatBool(resource.Guessed)
				holder.releases = append(holder.releases, e)
				dropStandIns(unit, resource)
			default:
				faults := r.Faults
				if !r.Stopped {
					faults = slices.Concat(faults, []finding.Finding{r.RemoteNote()}, c.Helm.CheckWithoutChart(r.Values))
				}
				for _, fault := range faults {
					about := object.Fault{Resource: resource, At: resource.At}.Finding(fault.Rule, fault.Severity)
					fault.Object, fault.Root, fault.Path = about.Object, about.Root, about.Path
					unit.Faults = append(unit.Faults, fault)
				}
			}
		}
		if len(holder.releases) > 0 {
			holders = append(holders, holder)
		}
	}
	return holders
}

// planInStack puts a release's objects into the cluster of its provider.
func planInStack(plan *build.Plan, resource *object.Resource) *build.Plan {
	if resource.Guessed {
		plan.Then(func(unit *object.Unit) { unit.Guesses.Used |= object.GuessedVariables })
	}
	if resource.Through != nil {
		plan.Then(func(unit *object.Unit) {
			for _, o := range unit.Objects {
				o.Cluster = resource.Through.Cluster
			}
		})
	}
	return plan
}

// dropStandIns removes what stood for the objects of a release that now has a build of its own.
func dropStandIns(unit *object.Unit, resource *object.Resource) {
	unit.Objects = slices.DeleteFunc(unit.Objects, func(o *object.Object) bool {
		return o.Resource == resource && o.Role == object.Opaque && o.GroupKind != kinds.Namespace
	})
	// The instances of one block share their place, so each takes one creator away.
	own := slices.IndexFunc(unit.PossibleCreators, func(creator object.PossibleCreator) bool {
		return creator.At.Compare(resource.At.Span()) == 0 && (unit.Format.IsPulumi() || creator.What == resource.Address)
	})
	if own >= 0 {
		unit.PossibleCreators = slices.Delete(unit.PossibleCreators, own, own+1)
	}
}

// followHelmfiles plans the releases of the helmfiles among the files. Each helmfile becomes a unit, and the files
// that it reads are no longer read by themselves.
func (c *catalog) followHelmfiles(ctx context.Context, files []*file) (holders []*entry, err error) {
	var names []string
	for _, f := range files {
		if f.isHelmfile {
			names = append(names, f.name)
		}
	}
	reader := &helmfile.Reader{Workspace: c.Workspace, Helm: c.Helm, Kustomize: c.Kustomize}
	all, err := parallel.Map(ctx, names, reader.Read)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	units, isRead := map[string][]*object.Unit{}, map[string]bool{}
	for _, root := range helmfile.Roots(all) {
		unit, holder := c.helmfileUnit(root)
		units[root.Name] = []*object.Unit{unit}
		if len(holder.releases) > 0 {
			holders = append(holders, holder)
		}
		for _, name := range root.Patches {
			c.switchedOff[name] = standing.Patch
		}
		for _, dir := range root.SwitchedOff {
			c.switchedOff[dir] = standing.NotInstalled
		}
		for _, name := range root.Files {
			isRead[name] = true
		}
	}
	for i, f := range files {
		if isRead[f.name] && len(f.manifest.Objects)+len(f.units) == 0 {
			files[i] = &file{name: f.name, named: f.named, units: units[f.name]}
		}
	}
	return holders, nil
}

// helmfileUnit returns the unit that holds a helmfile's own faults and what its remote charts may make,
// and the holder of the builds of its local charts.
func (c *catalog) helmfileUnit(root *helmfile.Helmfile) (*object.Unit, *entry) {
	unit := &object.Unit{
		Name: root.Name, Dir: path.Dir(root.Name), Format: object.Manifest,
		Files: root.Files, OtherInputs: root.Absent, Faults: root.Faults,
	}
	holder := &entry{replacedWith: root.Name}
	unit.SecretSources = append(unit.SecretSources, func(secrets *secret.Collector) {
		for _, values := range root.StateValues {
			secrets.Values(values)
		}
	})
	noted := map[string]bool{}
	for _, r := range root.Releases {
		unit.SecretSources = append(unit.SecretSources, r.CollectSecrets)
		if r.Namespace != "" {
			// Helmfile passes --create-namespace by default.
			unit.Generated = append(unit.Generated, object.NewOpaque("v1", kinds.Namespace.Kind, "", r.Namespace, r.At))
		}
		if r.Build != nil {
			e := releaseEntry(&r.Release, r.Build, root.Name)
			e.cluster = r.Cluster()
			holder.releases = append(holder.releases, e)
		}
		if r.Build == nil || r.MakesMore {
			creator := r.Creator()
			creator.Cluster = new(r.Cluster())
			unit.PossibleCreators = append(unit.PossibleCreators, creator)
		}
		if r.Build == nil {
			unit.Faults = append(unit.Faults, c.Helm.CheckWithoutChart(r.Values)...)
			unit.Releases = append(unit.Releases, c.Helm.WithoutChart(r.Values))
		}
		if place := r.At.String() + r.ID; r.Build == nil && !r.Stopped && !noted[place] {
			noted[place] = true
			note := r.RemoteNote()
			note.Object = "release " + r.ID
			unit.Faults = append(unit.Faults, note)
		}
	}
	return unit, holder
}
