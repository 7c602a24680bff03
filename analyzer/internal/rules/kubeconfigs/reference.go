package kubeconfigs

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var reference = &rule.Rule{
	ID:       "kubeconfig-reference",
	Severity: finding.Error,
	Summary:  "A context, cluster or user of a kubeconfig that is named but undefined, or defined twice.",
	Check:    each(checkReferences),
}

// names holds the names that one section of a kubeconfig defines.
type names struct {
	section object.Section
	first   map[string]*value.Node
	// shown leaves out the names that must not be printed.
	shown []string
	typos *nearmiss.Index
	// open means that an unknown value may stand for any name.
	open bool
}

func checkReferences(s subject) {
	contexts, clusters, users := s.index(object.Contexts), s.index(object.Clusters), s.index(object.Users)
	s.checkOverride(s.Context, contexts)
	s.checkOverride(s.Cluster, clusters)

	if current := object.Given(s.Root.Get("current-context")); current != nil {
		s.resolve("current-context", current, contexts, unlessOverridden(finding.Error, s.Context))
	} else if object.Given(s.Context) == nil && len(contexts.first) > 0 && contexts.first[""] == nil {
		s.reportNoCurrentContext(contexts)
	}
	for _, context := range s.entries[object.Contexts] {
		if cluster := object.Given(context.Settings.Get("cluster")); cluster != nil {
			s.resolve(describe(context), cluster, clusters, unlessOverridden(context.Reach, s.Cluster))
		} else if clusters.first[""] == nil && !clusters.open && object.Given(s.Cluster) == nil {
			severity := context.Reach
			if len(clusters.first) == 0 {
				// In a pod, a context with only a namespace adds to the in-cluster settings.
				severity = finding.Note
			}
			s.report(
				severity,
				cmp.Or(context.Settings, context.Item),
				describe(context)+" names no cluster, so it has no server to talk to",
				clusters.choices(),
			)
		}
		if user := object.Given(context.Settings.Get("user")); user != nil {
			s.resolve(describe(context), user, users, context.Reach)
		}
	}
}

func unlessOverridden(reach finding.Severity, override *value.Node) finding.Severity {
	if object.Given(override) != nil {
		return min(reach, finding.Warning)
	}
	return reach
}

// index collects a section's names, and reports those that are defined twice.
func (s subject) index(section object.Section) *names {
	defined := &names{section: section, first: map[string]*value.Node{}, open: s.Root.Get(section.ListKey()).IsUnknown()}
	for _, entry := range s.entries[section] {
		at := cmp.Or(entry.Name, entry.Item)
		switch first := defined.first[entry.Name.Text()]; {
		case entry.Name.IsUnknown():
			defined.open = true
		case first != nil:
			s.pass.ReportIn(s.Kubeconfig, rule.Fault{
				At: at, Message: fmt.Sprintf("the kubeconfig does not load: %s is defined twice", describe(entry)),
				Help:    "Rename one of them, along with what refers to it, or remove it.",
				Related: []source.Related{{Message: "the first one", At: first.Span()}},
			})
		default:
			defined.first[entry.Name.Text()] = at
			if entry.Name != nil && !entry.Name.IsSecret() {
				defined.shown = append(defined.shown, entry.Name.Text())
			}
		}
	}
	return defined
}

func (n *names) lacks(name *value.Node) bool {
	return name.Str() != "" && !n.open && n.first[name.Str()] == nil
}

// advice says what to write instead, and whether that is a near miss of the name.
func (n *names) advice(name string) (help string, nearMiss bool) {
	if n.typos == nil {
		n.typos = nearmiss.NewIndex(n.shown)
	}
	if typos := n.typos.Typos(name); len(typos) > 0 {
		return fmt.Sprintf("Did you mean %q?", typos[0]), true
	}
	return n.choices(), false
}

func (n *names) choices() string {
	const most = 5
	if len(n.shown) == 0 {
		return fmt.Sprintf("Define the %s under %s.", n.section, n.section.ListKey())
	}
	quoted := slices.Clone(n.shown[:min(len(n.shown), most)])
	for i := range quoted {
		quoted[i] = strconv.Quote(quoted[i])
	}
	if len(n.shown) > most {
		quoted = append(quoted, "…")
	}
	return fmt.Sprintf("Name a %s that the kubeconfig defines: %s.", n.section, strings.Join(quoted, ", "))
}

func (s subject) resolve(referrer string, name *value.Node, defined *names, most finding.Severity) {
	if !defined.lacks(name) {
		return
	}
	help, nearMiss := defined.advice(name.Str())
	var severity finding.Severity
	switch {
	case defined.section == object.Users && s.reader() == crossplane:
		// Crossplane can inject an identity of its own.
		severity = finding.Note
	case s.Carrier != nil || nearMiss || s.pass.Settings.Complete:
		severity = finding.Error
	case len(defined.first) > 0:
		severity = finding.Warning
	case s.around.defines(defined.section, name.Str()):
		return
	default:
		severity = finding.Note
		help += " It may also come from another file that KUBECONFIG lists."
	}
	message := fmt.Sprintf("%s names %s %q, which the kubeconfig does not define", referrer, defined.section, name)
	if defined.section == object.Users {
		message += ", so clients send no credentials"
	}
	s.report(min(severity, most), name, message, help)
}

func (s subject) checkOverride(name *value.Node, defined *names) {
	if defined.lacks(name) {
		help, _ := defined.advice(name.Str())
		s.pass.Report(rule.Fault{
			Resource: s.Provider, At: name, Help: help,
			Message: fmt.Sprintf("the provider selects %s %q, which its kubeconfig does not define", defined.section, name),
		})
	}
}

func (s subject) reportNoCurrentContext(contexts *names) {
	help := "Set current-context. " + contexts.choices()
	if reader := s.reader(); reader != "" {
		s.report(
			finding.Error,
			s.Root,
			fmt.Sprintf("the kubeconfig in %s has no current-context, so %s finds no cluster in it", s.Holder, reader),
			help,
		)
		return
	}
	s.report(finding.Note, s.Root, "the kubeconfig has no current-context, so it works only where a context is chosen", help)
}
