// Package locate tells how infrastructure code can refer to the load balancers of the input.
package locate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/traffic/balancer"
)

// Entry is one load balancer. Its JSON form is a promise to users.
type Entry struct {
	Type     string            `json:"type"`
	Stack    string            `json:"stack"`
	Name     *string           `json:"name"`
	Scheme   *string           `json:"scheme"`
	Tags     map[string]string `json:"tags"`
	Hostname *string           `json:"hostname"`
	Members  []Member          `json:"members"`

	// namePattern has a question mark for each character of the name that is not known.
	namePattern, clusterTag string
	drawn                   *drawnStack
}

// Member is an Ingress or a Service.
type Member struct {
	Object string `json:"object"`
	File   string `json:"file"`
	Line   int    `json:"line"`
}

func (m Member) String() string {
	return source.Printable(fmt.Sprintf("%s (%s:%d)", m.Object, m.File, m.Line))
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// Entries sorts the load balancers, and joins those of several units that are the same one.
// shown names a file for the user.
func Entries(balancers []*balancer.Balancer, shown func(file string) string) []*Entry {
	type identity struct {
		sort, stack, scheme, name, tagPrefix string
	}
	type listing struct {
		*Entry
		Member
	}
	entries, byIdentity, listed := []*Entry{}, map[identity]*Entry{}, map[listing]bool{}
	for _, b := range balancers {
		id := identity{b.Type, b.Stack, b.Scheme, b.Name(), b.TagPrefixes[0]}
		entry := byIdentity[id]
		if entry == nil {
			entry = &Entry{
				Type: b.Type, Stack: b.Stack, Name: orNull(id.name), Scheme: orNull(b.Scheme), Tags: b.Tags(),
				namePattern: b.NamePattern(), clusterTag: b.ClusterTag(),
			}
			entry.leaveDrawnOpen(b)
			entries = append(entries, entry)
			byIdentity[id] = entry
		}
		entry.Hostname = cmp.Or(entry.Hostname, orNull(b.Hostname()))
		for _, m := range b.Members {
			if member := (Member{m.ID(), shown(m.Span().File()), m.Span().Line}); !listed[listing{entry, member}] {
				entry.Members = append(entry.Members, member)
				listed[listing{entry, member}] = true
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b *Entry) int { return cmp.Or(cmp.Compare(a.Stack, b.Stack), cmp.Compare(a.Type, b.Type)) })
	return entries
}

// leaveDrawnOpen takes out of an entry what follows from a name that is only a preview's.
func (e *Entry) leaveDrawnOpen(b *balancer.Balancer) {
	e.drawn = drawnStackOf(b)
	if e.drawn == nil {
		return
	}
	e.Stack = e.drawn.String()
	e.Tags[b.TagPrefixes[0]+"/stack"] = e.Stack
	if b.Members[0].NameSetting() == nil {
		e.Name = nil
		e.namePattern = ""
	}
}

func (e *Entry) tagKeys() []string { return slices.Sorted(maps.Keys(e.Tags)) }

// Format writes the entries in one form.
type Format struct {
	Name  string
	write func(*strings.Builder, []*Entry)
}

// Formats lists the formats, with the default first.
func Formats() []Format {
	return []Format{
		{"text", writeText}, {"json", writeJSON}, {"terraform", writeTerraform},
		{"pulumi-ts", writeTypeScript}, {"pulumi-python", writePython}, {"aws-cli", writeShell},
	}
}

// Write prints the entries.
func (f Format) Write(out io.Writer, entries []*Entry) error {
	var text strings.Builder
	f.write(&text, entries)
	_, err := io.WriteString(out, text.String())
	return err
}

func writeJSON(out *strings.Builder, entries []*Entry) {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(struct { // Neither the builder nor these types can fail.
		Version       int      `json:"version"`
		LoadBalancers []*Entry `json:"loadBalancers"`
	}{1, entries})
}

func writeText(out *strings.Builder, entries []*Entry) {
	row := func(label, text string) { fmt.Fprintf(out, "  %-9s %s\n", label, source.Printable(text)) }
	for i, e := range entries {
		if i > 0 {
			out.WriteString("\n")
		}
		fmt.Fprintf(out, "%s load balancer %s\n", e.Type, source.Printable(e.Stack))
		row("scheme", *cmp.Or(e.Scheme, new("unknown")))
		row("name", cmp.Or(e.namePattern, "unknown"))
		if e.Hostname != nil {
			row("hostname", *e.Hostname)
		}
		label := "tags"
		for _, key := range e.tagKeys() {
			row(label, key+" = "+e.Tags[key])
			label = ""
		}
		label = "members"
		for _, member := range e.Members {
			row(label, member.String())
			label = ""
		}
	}
}
