package object

import (
	"cmp"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Fault is what a rule or a reader says of one place.
type Fault struct {
	// Severity is the rule's own if zero.
	Severity finding.Severity
	// Object, or else Resource, is what has the fault. A fault of a file has neither.
	Object   *Object
	Resource *Resource
	// At is the faulty value, or the parent of an absent one. OnKey blames its key.
	At    *value.Node
	OnKey bool
	// Span is the place inside the text that At holds, if that is known.
	Span source.Span
	// Message says what will go wrong, and Help what to change. Format nodes, not their text, so that secrets stay hidden.
	Message, Help string
	Related       []source.Related
	// Target tells several faults of one field apart.
	Target string
	// Missing and Fix are as in a finding.
	Missing bool
	Fix     *finding.Fix
}

// Finding locates the fault, under a rule's id and usual severity.
func (f Fault) Finding(id string, usual finding.Severity) finding.Finding {
	found := finding.Finding{
		Rule: id, Severity: cmp.Or(f.Severity, usual), Message: f.Message, Help: f.Help,
		At: f.At.Span(), Related: f.Related, Target: f.Target, Missing: f.Missing, Fix: f.Fix,
	}
	if f.OnKey {
		found.At = f.At.KeySpan()
	}
	found.At = cmp.Or(f.Span, found.At)
	resource := f.Resource
	if f.Object != nil {
		found.Object, found.Root, resource = f.Object.ID(), f.Object.Root, f.Object.Resource
		if f.At == nil || f.At == f.Object.Root && found.At.Width <= 1 {
			found.At = cmp.Or(f.Object.Get("apiVersion"), f.Object.Root).KeySpan()
		}
	} else if resource != nil {
		found.Object, found.Root = resource.Address, resource.Entry
	}
	found.Path = found.Root.PathTo(f.At)
	if resource != nil && resource.Program != nil {
		found.Related = append(found.Related[:len(found.Related):len(found.Related)], *resource.Program)
	}
	return found
}

// FindingIn is Finding for a fault whose place is a node of a kubeconfig.
func (f Fault) FindingIn(config *Kubeconfig, id string, usual finding.Severity) finding.Finding {
	found := f.Inside(config, config.Root.PathTo(f.At), id, usual)
	if found.At = f.At.Span(); f.OnKey {
		found.At = f.At.KeySpan()
	}
	return found
}

// Inside gives a finding the path of the carrier, followed by the path within the kubeconfig.
func (f Fault) Inside(config *Kubeconfig, inner value.Path, id string, usual finding.Severity) finding.Finding {
	f.Object, f.Resource, f.At = config.Holder, config.Provider, config.Carrier
	found := f.Finding(id, usual)
	if found.Path.Exact == "" {
		found.Path = inner
	} else if inner.Exact != "" {
		found.Path = value.Path{Exact: found.Path.Exact + "." + inner.Exact, Stable: found.Path.Stable + "." + inner.Stable}
	}
	return found
}
