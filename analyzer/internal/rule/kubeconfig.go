package rule

import "github.com/klint-dev/klint/analyzer/internal/object"

// ReportIn records a fault whose place is a node of a kubeconfig.
func (p *Pass) ReportIn(config *object.Kubeconfig, fault Fault) {
	p.findings = append(p.findings, fault.FindingIn(config, p.rule.ID, p.rule.Severity))
}

// ReportFlaw records what the reader of a kubeconfig found.
func (p *Pass) ReportFlaw(config *object.Kubeconfig, flaw object.Flaw) {
	found := Fault{Severity: flaw.Severity, Message: flaw.Message, Help: flaw.Help}.Inside(config, flaw.Path, p.rule.ID, p.rule.Severity)
	found.At = flaw.At
	p.findings = append(p.findings, found)
}
