package references

import (
	"cmp"
	"fmt"
	"path"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var duplicateObject = rule.Rule{
	ID: "duplicate-object", Severity: finding.Error,
	Summary: "One object defined twice among those that are applied together.",
	Check: func(pass *rule.Pass) {
		reportInitialNamespaces(pass)
		var copies [][2]*object.Object
		shared := map[[2]string]int{}
		firsts := firstCopies{}
		for o := range pass.Objects() {
			isUndecided := o.NameUnknown && !value.IsSymbolic(o.Name) || o.NamespaceUnknown && o.Namespace == ""
			if isUndecided || len(pass.Graph.Copies(o.Key())) < 2 {
				continue
			}
			// A copy in the same file is preferred, since no reader chooses between those.
			inFile := firsts.add(place{o.Key(), o.Span().File(), true}, o)
			inUnit := firsts.add(place{key: o.Key()}, o)
			if earlier := cmp.Or(inFile, inUnit); earlier != nil {
				copies = append(copies, [2]*object.Object{earlier, o})
				shared[filesOf(earlier, o)]++
			}
		}
		for _, pair := range copies {
			reportCopy(pass, pair[0], pair[1], shared[filesOf(pair[0], pair[1])] >= sharedByBundles)
		}
	},
}

// sharedByBundles is how many objects two files must share to count as whole installations, of which a user picks one.
const sharedByBundles = 5

func filesOf(a, b *object.Object) [2]string { return [2]string{a.Span().File(), b.Span().File()} }

// place is an object's key within one file, or within the whole unit.
type place struct {
	key    object.Key
	file   string
	inFile bool
}

// firstCopies holds, for each place, the first copy that goes through each provider.
type firstCopies map[place][]*object.Object

// add records a copy, and returns the first earlier one that goes to the same cluster, or nil.
func (f firstCopies) add(at place, o *object.Object) *object.Object {
	var first *object.Object
	for _, earlier := range f[at] {
		if first == nil && earlier.Cluster.Relate(o.Cluster) == object.SameCluster {
			first = earlier
		}
		if earlier.Cluster == o.Cluster {
			return first
		}
	}
	f[at] = append(f[at], o)
	return first
}

func reportCopy(pass *rule.Pass, first, second *object.Object, inBundles bool) {
	fault := rule.Fault{
		Object:  second,
		At:      second.Get("metadata", "name"),
		Related: []source.Related{{Message: "the first definition", At: first.Span()}},
		Message: fmt.Sprintf("%s is defined twice, so whichever is applied last silently replaces the other", second),
		Help:    "Rename one of them, or remove it.",
	}
	firstFile, secondFile := first.Span().File(), second.Span().File()
	fault.Missing = !pass.Unit.Built
	equal := first.Root.Equal(second.Root)
	switch {
	case second.Resource != nil:
		one, other := first.Resource.Address, second.Resource.Address
		if pass.Unit.Format.IsPulumi() && first.Resource.Name != second.Resource.Name {
			one = first.Resource.Name
			other = second.Resource.Name
		}
		fault.Message = fmt.Sprintf("%s is managed by two resources, %s and %s, so one fails or undoes the other", second, one, other)
		fault.Help = "Rename one of the objects, or keep one resource and refer to it."
	case pass.Unit.Built && pass.Unit.Format == object.Kustomize && pass.Unit.Standing.Level != object.Deployed &&
		first.Get("apiVersion").Text() != second.Get("apiVersion").Text():
		// Kustomize builds this and kubectl applies it, as with the samples of an operator.
		fault.Severity = finding.Note
	case pass.Unit.Built:
		fault.Message = fmt.Sprintf("%s is defined twice in one build, which cannot be applied", second)
	case path.Dir(firstFile) != path.Dir(secondFile):
		// Only Namespaces and CRDs can be in two folders of one unit, and folders commonly repeat those.
		return
	case equal:
		fault.Severity = finding.Note
		fault.Help = "That is harmless while the copies stay equal; keep one to be safe."
		fault.Message = fmt.Sprintf("%s is defined twice, with the same content", second)
	case firstFile != secondFile && (inBundles || len(pass.Graph.Copies(second.Key())) > 2 || areAlternativeCopies(first, second)):
		// A slip makes one copy too many, and a choice of variants often more.
		fault.Severity = finding.Note
		fault.Help = "That is fine if the files are alternatives, of which only one is applied."
	}
	pass.Report(fault)
}

// areAlternativeCopies takes the signs that a reader picks one of two files: their names begin alike, a namespace
// is still to be chosen, each StorageClass is for another platform, or a script applies each by its name.
func areAlternativeCopies(a, b *object.Object) bool {
	return firstWord(a.Span().File()) == firstWord(b.Span().File()) || a.NamespaceGuessed != b.NamespaceGuessed ||
		a.GroupKind == kinds.StorageClass && !a.Get("provisioner").Equal(b.Get("provisioner")) ||
		areAppliedApart(a, b)
}

func areAppliedApart(a, b *object.Object) bool {
	first, second := a.Unit.Appliers[a.Span().File()], b.Unit.Appliers[b.Span().File()]
	return first != "" && second != ""
}

func firstWord(file string) string {
	if words := nearmiss.Words(path.Base(file)); len(words) > 0 {
		return words[0]
	}
	return file
}
