package pulumi

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

const (
	urnPrefix      = "urn:pulumi:"
	providerPrefix = "pulumi:providers:"
	stackType      = "pulumi:pulumi:Stack"
)

// stack is a unit in the making. Each format lists its entries, and build does the rest.
type stack struct {
	unit    *object.Unit
	entries []*entry
	// config holds the stack's settings, where a preview shows them.
	config *value.Node

	byURN map[string]*object.Resource
	// providers are found by URN, and in a stored state also by URN and id.
	providers map[string]*object.Provider
	// namespaces holds each provider's namespace for objects that name none; empty if it is unknown.
	namespaces map[*object.Provider]string
}

// fate is what becomes of an entry.
type fate uint8

const (
	stays fate = iota
	// retired entries are only bookkeeping: neither checked nor targets.
	retired
	// deleted entries are removed by the previewed update.
	deleted
	// abandoned entries leave the stack, but not the cluster.
	abandoned
)

// entry is a resource, with what else its format tells of it.
type entry struct {
	*object.Resource
	fate fate
	// creating is true for a replacement too.
	creating bool
	// replaces is the entry that a replacement takes the place of.
	replaces *entry
	// inputsPartial means that a plan shows only the inputs that change.
	inputsPartial bool
}

// add lists a record that has the fields of a stored resource.
func (s *stack) add(urn, record, inputs, outputs *value.Node) *entry {
	e := &entry{Resource: s.newResource(urn, record)}
	e.Inputs, e.Outputs = inputs, outputs
	s.entries = append(s.entries, e)
	return e
}

func (s *stack) newResource(urn, record *value.Node) *object.Resource {
	urnType, name := splitURN(urn.Text())
	provider, _ := splitReference(record.Get("provider").Text())
	return &object.Resource{
		Address: urn.Text(), Type: cmp.Or(record.Get("type").Text(), urnType), Name: name, Provider: provider,
		Entry: record, At: cmp.Or(urn, record), Data: record.Get("external").IsTrue(), Program: s.program(record), Step: &object.Step{},
	}
}

// splitURN reads urn:pulumi:STACK::PROJECT::PARENTTYPE$TYPE::NAME, whose name may hold anything.
func splitURN(urn string) (typeToken, name string) {
	parts := strings.SplitN(urn, "::", 4)
	if len(parts) < 4 {
		return "", urn
	}
	return parts[2][strings.LastIndexByte(parts[2], '$')+1:], parts[3]
}

// splitReference reads a provider's URN::ID. It returns no URN for any other text.
func splitReference(reference string) (urn, id string) {
	urn, id, _ = cutLast(reference, "::")
	if typeToken, _ := splitURN(urn); !strings.HasPrefix(urn, urnPrefix) || !strings.HasPrefix(typeToken, providerPrefix) {
		return "", ""
	}
	return urn, id
}

func cutLast(text, separator string) (before, after string, found bool) {
	if at := strings.LastIndex(text, separator); at >= 0 {
		return text[:at], text[at+len(separator):], true
	}
	return "", text, false
}

func (s *stack) build() {
	for _, e := range s.entries {
		decode(e.Inputs)
		decode(e.Outputs)
		if e.fate == stays {
			s.findStringified(e)
			s.byURN[e.Address] = e.Resource
			s.unit.Resources = append(s.unit.Resources, e.Resource)
		}
	}
	for _, e := range s.entries {
		if strings.HasPrefix(e.Type, providerPrefix) {
			s.addProvider(e)
		}
	}
	for _, e := range s.entries {
		s.resolveProvider(e)
		s.link(e)
		if e.Type == stackType {
			s.findOutputCredentials(e)
		}
		if !s.addObjects(e) {
			e.Inputs.TakeLiterally()
			hideEmbedded(e)
		}
	}
	if s.unit.Format != object.PulumiState {
		for _, e := range s.entries {
			s.addEarlier(e)
		}
		s.weighUpdate()
	}
}

// weighUpdate applies what a preview or a plan tells of the time between two states.
func (s *stack) weighUpdate() {
	for _, e := range s.entries {
		switch {
		case e.creating && e.Type == releaseType:
			// A new release may make again what the update deletes.
			namespace := s.releaseNamespace(e)
			s.unit.Deleted = slices.DeleteFunc(s.unit.Deleted, func(o *object.Object) bool { return namespace == "" || o.Namespace == namespace })
		case !e.creating && e.Object != nil && e.Object.PodTemplate() == nil:
			// What exists already keeps no pod waiting, whatever it depends on.
			e.Step = &object.Step{}
		}
	}
}

func (s *stack) link(e *entry) {
	for urn := range e.Entry.Get("dependencies").Items() {
		if other := s.byURN[urn.Text()]; other != nil {
			e.Step.After = append(e.Step.After, other.Step)
		}
	}
	// A child is registered with its parent's URN, which a custom resource has only once it is ready.
	if parent := s.byURN[e.Entry.Get("parent").Text()]; parent != nil && parent.Entry.Get("custom").IsTrue() {
		e.Step.After = append(e.Step.After, parent.Step)
	}
	for urn := range e.Entry.Get("propertyDependencies", "metadata").Items() {
		if other := s.byURN[urn.Text()]; other != nil {
			e.MetadataFrom = append(e.MetadataFrom, other)
		}
	}
}

// markPartial records, once, that the input does not show all of the stack.
func (s *stack) markPartial(what string, at *value.Node) {
	if !slices.ContainsFunc(s.unit.PossibleCreators, func(creator object.PossibleCreator) bool { return creator.Partial }) {
		s.unit.PossibleCreators = append(s.unit.PossibleCreators, object.PossibleCreator{What: what, At: at.Span(), Partial: true})
	}
}

// program finds the innermost frame of the author's own code.
func (s *stack) program(record *value.Node) *source.Related {
	if found := s.ownPosition(record); found != nil {
		return found
	}
	for frame := range record.Get("stackTrace").Items() {
		if found := s.ownPosition(frame); found != nil {
			return found
		}
	}
	return nil
}

var libraryFolders = []string{"node_modules/", "site-packages/", "pkg/mod/", "vendor/"}

// ownPosition reads project:///FILE#LINE,COLUMN. The project is taken to be where the file lies.
func (s *stack) ownPosition(holder *value.Node) *source.Related {
	position, inProject := strings.CutPrefix(holder.Get("sourcePosition").Text(), "project:///")
	file, place, _ := cutLast(position, "#")
	lineText, columnText, _ := strings.Cut(place, ",")
	line, _ := strconv.Atoi(lineText)
	column, _ := strconv.Atoi(columnText)
	if !inProject || file == "" || line < 1 || strings.HasPrefix(file, "../") ||
		slices.ContainsFunc(libraryFolders, func(folder string) bool { return strings.Contains(file, folder) }) {
		return nil
	}
	project, _, _ := strings.Cut(s.unit.Dir+"/", ".pulumi/")
	origin := &source.Origin{File: path.Join(project, file), Privacy: source.Hidden}
	return &source.Related{Message: "the resource", At: source.Span{Origin: origin, Line: line, Column: max(column, 1)}}
}
