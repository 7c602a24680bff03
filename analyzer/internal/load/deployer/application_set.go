package deployer

import (
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/appset"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// applicationSet follows each Application that the set makes. All whose source is not at hand share one note.
func (f *Follower) applicationSet(set *object.Object, holder *Holder) Result {
	expansion := appset.Expand(f.generatorInput(set, holder), set)
	result := Result{Faults: expansion.Faults, Applications: map[*build.Plan]*object.Object{}}
	for i, fault := range result.Faults {
		if holder.Provisional && (fault.Missing || fault.Rule == finding.RenderFailed) {
			result.Faults[i].Severity = finding.Note
		}
	}
	// The Applications are evidence of which repository a URL is.
	objects := slices.Clone(holder.Objects)
	for _, made := range expansion.Applications {
		objects = append(objects, made.Object)
	}
	certain := &Holder{Objects: objects, Provisional: holder.Provisional, Cluster: holder.Cluster, Inventory: holder.Inventory}
	certain.Exploring = holder.Exploring
	possible := &Holder{Objects: objects, Provisional: true, isUncertain: true, Cluster: holder.Cluster, Inventory: holder.Inventory}
	possible.Exploring = holder.Exploring
	// The set has one note for all its sources that are not at hand.
	var unrendered []finding.Finding
	if expansion.InPart && !slices.ContainsFunc(result.Faults, isError) {
		unrendered = []finding.Finding{notRendered(set, "klint cannot work out all of its Applications")}
	}
	for _, made := range expansion.Applications {
		madeIn := certain
		if made.Possible {
			madeIn = possible
		} else {
			result.Generated = append(result.Generated, made.Object)
		}
		part := f.Follow(made.Object, madeIn)
		result.addPlans(part.Plans, made)
		result.addCreators(part.Creators, set)
		result.MayApply = append(result.MayApply, f.unknownPaths(set, made.Get("spec"), madeIn)...)
		for _, fault := range part.Faults {
			why, isUnrendered := strings.CutPrefix(fault.Message, notRendered(made.Object, "").Message)
			switch {
			case isUnrendered && fault.Help == pipeItIn:
				unrendered = []finding.Finding{notRendered(set, why)}
			case isUnrendered && why == "it "+build.ErrNotFetched.Error():
				unrendered = unavailable(set, build.ErrNotFetched).Faults
			default:
				result.addFault(fault, set)
			}
		}
	}
	if expansion.InPart {
		result.MayApply = append(result.MayApply, f.unknownPaths(set, set.Get("spec", "template", "spec"), holder)...)
		result.addCreators([]object.PossibleCreator{creatorOf(set)}, set)
	}
	result.Faults = append(result.Faults, unrendered...)
	return result
}

func isError(fault finding.Finding) bool { return fault.Severity == finding.Error }

func (f *Follower) generatorInput(set *object.Object, holder *Holder) appset.Input {
	return appset.Input{
		Workspace: f.Workspace,
		Files:     f.Files,
		Repository: func(generator *value.Node) (string, bool) {
			first := generator.Get("directories").Index(0).Get("path")
			if first == nil {
				first = generator.Get("files").Index(0).Get("path")
			}
			// The folder before the first wildcard is a path that the set takes from the repository.
			start, _, _ := strings.Cut(first.Str(), "*")
			written := value.NewString(path.Dir(start), first.Span())
			here, isHere := f.checkoutOf(set, holder, f.argoGitSource(set, generator.Get("repoURL"), generator.Get("revision")), &written)
			if !isHere && generator.Get("directories").Len() > 0 {
				copied, err := f.argoRemote(holder, generator, generator.Get("revision"))
				return copied.root, err == nil
			}
			// Where the root lies below git's top folder, the patterns may match what klint does not see.
			return here.root, isHere && f.refsOf(here.root).Prefix == ""
		},
		Clusters: func() []*object.Object {
			all := slices.Concat(holder.Objects, f.survey(f.rootOf(set)).objects)
			return slices.DeleteFunc(all, func(o *object.Object) bool { return !appset.IsCluster(o) })
		},
	}
}

func (r *Result) addPlans(plans []*build.Plan, made appset.Application) {
	for _, plan := range plans {
		plan.Settings = append(slices.Clip(plan.Settings), made.Parameters)
		if made.Possible {
			plan.Variant += " possible"
			plan.Then(noteMissing)
		}
		plan.Then(func(unit *object.Unit) {
			unit.SecretSources = append(unit.SecretSources, func(secrets *secret.Collector) { secrets.Values(made.Parameters) })
			// A fault of the template's line reads alike for all its Applications, and so is reported once.
			for i, fault := range unit.Faults {
				unit.Faults[i].Message = strings.ReplaceAll(fault.Message, made.String(), "an Application of "+made.MadeBy.String())
			}
		})
		r.Plans = append(r.Plans, plan)
		r.Applications[plan] = made.Object
	}
}

// noteMissing is for a build that may never be applied, where what it lacks proves nothing.
func noteMissing(unit *object.Unit) {
	for i, fault := range unit.Faults {
		if fault.Missing {
			unit.Faults[i].Severity = finding.Note
		}
	}
}

// addCreators keeps one creator for each namespace and cluster, in the name of the set.
func (r *Result) addCreators(creators []object.PossibleCreator, set *object.Object) {
	own := creatorOf(set)
	for _, creator := range creators {
		creator.What, creator.At = own.What, own.At
		isRepeated := slices.ContainsFunc(r.Creators, func(other object.PossibleCreator) bool {
			sameCluster := other.Cluster != nil && creator.Cluster != nil && *other.Cluster == *creator.Cluster
			return other.Namespace == creator.Namespace && sameCluster
		})
		if !isRepeated {
			r.Creators = append(r.Creators, creator)
		}
	}
}

// addFault gives one line one finding, however many Applications repeat it.
func (r *Result) addFault(fault finding.Finding, set *object.Object) {
	isRepeated := slices.ContainsFunc(r.Faults, func(other finding.Finding) bool {
		return other.At.Compare(fault.At) == 0 && other.Severity >= fault.Severity
	})
	if !isRepeated {
		fault.Object, fault.Root, fault.Path = set.ID(), set.Root, value.Path{}
		r.Faults = append(r.Faults, fault)
	}
}

// unknownPaths lists those paths of an Application's spec that are known only in part, and may lie in this repository.
func (f *Follower) unknownPaths(set *object.Object, spec *value.Node, holder *Holder) (patterns []string) {
	for _, from := range argoSources(spec) {
		written := from.Get("path")
		if !written.IsUnknown() || written.Text() == "" {
			continue
		}
		start, _, _ := strings.Cut(value.Fill(written.Text(), "\x00"), "\x00")
		known := from.With(value.Field("path", written.KeySpan(), value.NewString(path.Dir(start), written.Span())))
		_, isHere := f.argoCheckout(set, holder, known)
		// With no known folder in the path, and no remote to compare, nothing shows that it is another repository.
		root := f.rootOf(set)
		if isHere || from.Get("repoURL").IsUnknown() || path.Dir(start) == "." && len(f.refsOf(root).Remotes) == 0 {
			patterns = append(patterns, path.Join(root, f.fromRoot(root, written.Text())))
		}
	}
	return patterns
}
