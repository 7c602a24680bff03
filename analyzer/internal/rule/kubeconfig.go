package rule

import (
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// ReportIn records a fault whose place is a node of a kubeconfig.
func (p *Pass) ReportIn(config *object.Kubeconfig, fault Fault) {
	p.findings = append(p.findings, fault.FindingIn(config, p.rule.ID, p.rule.Severity))
}

// ReportFlaw records what the reader of a kubeconfig found.
func (p *Pass) ReportFlaw(config *object.Kubeconfig, flaw object.Flaw) {
	found := Fault{Severity: flaw.Severity, Message: flaw.Message, Help: flaw.Help}.inside(config, flaw.Path, p.rule.ID, p.rule.Severity)
	found.At = flaw.At
	p.findings = append(p.findings, found)
}

// FindingIn is Finding for a fault whose place is a node of a kubeconfig.
func (f Fault) FindingIn(config *object.Kubeconfig, id string, usual finding.Severity) finding.Finding {
	found := f.inside(config, config.Root.PathTo(f.At), id, usual)
	if found.At = f.At.Span(); f.OnKey {
		found.At = f.At.KeySpan()
	}
	return found
}

// inside gives a finding the path of the carrier, followed by the path within the kubeconfig.
func (f Fault) inside(config *object.Kubeconfig, inner value.Path, id string, usual finding.Severity) finding.Finding {
	f.Object, f.Resource, f.At = config.Holder, config.Provider, config.Carrier
	found := f.Finding(id, usual)
	if found.Path.Exact == "" {
		found.Path = inner
	} else if inner.Exact != "" {
		found.Path = value.Path{Exact: found.Path.Exact + "." + inner.Exact, Stable: found.Path.Stable + "." + inner.Stable}
	}
	return found
}
