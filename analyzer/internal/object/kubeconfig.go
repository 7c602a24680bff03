package object

import (
	"cmp"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Kubeconfig is one kubeconfig: a file, the value of a Secret or ConfigMap, or a provider's input.
type Kubeconfig struct {
	// Root holds an unknown value wherever a flaw lost one, so that no rule reports what merely follows.
	Root  *value.Node
	Flaws []Flaw
	// Carrier is the value that holds an embedded kubeconfig, in Holder or in Provider.
	Carrier  *value.Node
	Holder   *Object
	Provider *Resource
	// Context and Cluster are a provider's inputs that override the kubeconfig's own choices.
	Context, Cluster *value.Node
}

// Flaw is a part of a kubeconfig that its loader refuses or silently drops.
type Flaw struct {
	Message, Help string
	At            source.Span
	Path          value.Path
	Severity      finding.Severity
	// Section and Index name the entry whose reach limits the severity. Section is empty if none does.
	Section Section
	Index   int
}

// Section is one of a kubeconfig's lists, by the key under which an entry holds its settings.
type Section string

// The sections.
const (
	Clusters Section = "cluster"
	Users    Section = "user"
	Contexts Section = "context"
)

// Sections lists them in their usual order.
var Sections = [...]Section{Clusters, Contexts, Users}

// ListKey is the top-level key of the section.
func (s Section) ListKey() string { return string(s) + "s" }

// KubeconfigEntry is a named cluster, user or context.
type KubeconfigEntry struct {
	Section Section
	// Item is the list item, and Settings the map in it.
	Item, Name, Settings *value.Node
	// Reach is the most that a fault of the entry can weigh: an error if the current context uses
	// it, a warning if only another does, else a note.
	Reach finding.Severity
}

// KubeconfigEntries holds the entries of each section in their written order.
type KubeconfigEntries map[Section][]KubeconfigEntry

// CurrentContext is the name of the context that a client starts from.
func (k *Kubeconfig) CurrentContext() *value.Node {
	return cmp.Or(Given(k.Context), k.Root.Get("current-context"))
}

// Given returns nil for null and for an empty string, which a kubeconfig's loader takes as absent.
func Given(setting *value.Node) *value.Node {
	if !setting.IsSet() || setting.Kind() == value.String && setting.Str() == "" {
		return nil
	}
	return setting
}

// Entries lists the clusters, users and contexts, and works out which are in use.
func (k *Kubeconfig) Entries() KubeconfigEntries {
	entries := KubeconfigEntries{}
	for _, section := range Sections {
		for item := range k.Root.Get(section.ListKey()).Items() {
			entries[section] = append(entries[section],
				KubeconfigEntry{section, item, Given(item.Get("name")), item.Get(string(section)), finding.Note})
		}
	}
	contexts, current := entries[Contexts], Given(k.CurrentContext())
	for i := range contexts {
		contexts[i].Reach = finding.Warning
	}
	if current == nil && len(contexts) == 1 {
		current = contexts[0].Name
	}
	reach(contexts, []use{{current, finding.Error}})

	uses := map[Section][]use{}
	override := Given(k.Cluster)
	for _, context := range contexts {
		clusterReach := context.Reach
		if override != nil {
			clusterReach = finding.Warning
		}
		uses[Clusters] = append(uses[Clusters], use{Given(context.Settings.Get("cluster")), clusterReach})
		uses[Users] = append(uses[Users], use{Given(context.Settings.Get("user")), context.Reach})
	}
	if len(contexts) == 0 && current == nil {
		// With no context, a client takes the entries that have no name.
		uses[Clusters], uses[Users] = []use{{nil, finding.Error}}, []use{{nil, finding.Error}}
	}
	if override != nil {
		uses[Clusters] = append(uses[Clusters], use{override, finding.Error})
	}
	reach(entries[Clusters], uses[Clusters])
	reach(entries[Users], uses[Users])
	return entries
}

// use is one mention of an entry's name.
type use struct {
	name  *value.Node
	reach finding.Severity
}

func reach(entries []KubeconfigEntry, uses []use) {
	defined, byName := map[string]bool{}, map[string]finding.Severity{}
	for _, entry := range entries {
		defined[entry.Name.Text()] = true
	}
	var ofAny finding.Severity
	for _, u := range uses {
		if u.name.IsUnknown() && !defined[u.name.Text()] {
			ofAny = max(ofAny, u.reach)
		} else {
			byName[u.name.Text()] = max(byName[u.name.Text()], u.reach)
		}
	}
	if len(entries) > 1 {
		// An unknown name chooses one of them, and nothing proves which.
		ofAny = min(ofAny, finding.Warning)
	}
	for i := range entries {
		entries[i].Reach = max(entries[i].Reach, ofAny, byName[entries[i].Name.Text()])
	}
}

// ReachOf is the reach of the entry that holds a node. Outside the entries it is that of an error.
func (e KubeconfigEntries) ReachOf(node *value.Node) finding.Severity {
	for _, section := range Sections {
		for _, entry := range e[section] {
			if entry.Item == node || entry.Item.PathTo(node).Exact != "" {
				return entry.Reach
			}
		}
	}
	return finding.Error
}
