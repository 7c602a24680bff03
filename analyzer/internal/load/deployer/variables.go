package deployer

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// variables are those of a Flux Kustomization's postBuild.
type variables struct {
	deployer *object.Object
	// values holds the definition of each. That of a Secret stays unknown, since it would be printed.
	values map[string]*value.Node
	// sources are the ConfigMaps and Secrets that the input has.
	sources []*value.Node
	// complete means that no further variable exists.
	complete bool
	// ownText is the deployer's spec, if it is built itself. The Kustomization that builds it may fill in what that leaves open.
	ownText string
}

func (f *Follower) variablesOf(o *object.Object, holder *Holder) *variables {
	postBuild := o.Get("spec", "postBuild")
	v := &variables{deployer: o, values: map[string]*value.Node{}}
	v.complete = !holder.Provisional && !postBuild.Get("substituteFrom").IsUnknown()
	if o.Unit != nil && o.Unit.Built {
		v.ownText = build.JSON(o.Get("spec"))
	}
	for reference := range postBuild.Get("substituteFrom").Items() {
		from, asApplied := f.settings(o, holder, reference)
		v.complete = v.complete && asApplied && !isFilledLater(from)
		if from != nil {
			v.sources = append(v.sources, from.Root)
			v.add(from.Get("data"))
			v.add(from.Get("stringData"))
		}
	}
	v.add(postBuild.Get("substitute"))
	return v
}

func (v *variables) add(pairs *value.Node) {
	v.complete = v.complete && !pairs.IsUnknown()
	for name, content := range pairs.Fields() {
		v.values[name] = content
		v.complete = v.complete && !value.HasPlaceholder(name)
	}
}

// isFilledLater reports whether a controller or a person adds keys to the ConfigMap or Secret in the cluster.
func isFilledLater(o *object.Object) bool {
	isAnnotated := func(key string) bool { return o.Annotation(key).IsSet() }
	return o.Get("data").Len()+o.Get("stringData").Len() == 0 || o.FluxSetting("ssa") != "" ||
		slices.ContainsFunc(registry.FillingAnnotations(), isAnnotated)
}

// areApplied reports whether Flux surely substitutes. With no variable at all it does not, unless it is told to.
func (v *variables) areApplied() bool {
	return len(v.values) > 0 || v.deployer.Get("spec", "postBuild", "substituteStrategy").Str() == "Always"
}

// isUnset reports whether nothing gives a value to a variable that the sources lack.
func (v *variables) isUnset(name string) bool {
	return v.complete && !strings.Contains(v.ownText, "${"+name+"}") && !strings.Contains(v.ownText, "${"+name+":")
}

// isInline reports whether the deployer itself states the variable.
func (v *variables) isInline(name string) bool {
	return v.deployer.Get("spec", "postBuild", "substitute", name).IsSet()
}
