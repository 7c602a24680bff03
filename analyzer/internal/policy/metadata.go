package policy

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/klint-dev/klint/analyzer/internal/rule"
)

// metadata is what klint reads of a METADATA block.
type metadata struct {
	Title, Description string
	Custom             struct {
		ID, Subject string
		Kinds       []string
		Only        narrowing
	}
}

// isKlints reports whether the block was written with klint in mind.
func (m metadata) isKlints() bool {
	return m.Custom.ID != "" || m.Custom.Subject != "" || len(m.Custom.Kinds) > 0
}

func (m metadata) policy() *policy {
	return &policy{
		Rule:    rule.Rule{ID: m.Custom.ID, Summary: strings.TrimSpace(m.Title), Description: m.Description, Rego: true},
		subject: cmp.Or(m.Custom.Subject, objectSubject), kinds: m.Custom.Kinds, only: m.Custom.Only,
	}
}

// overlaid returns the metadata with what a block says in place of its own. The block may be nil.
func (m metadata) overlaid(block *ast.Annotations) (metadata, error) {
	if block == nil {
		return m, nil
	}
	m.Title, m.Description = cmp.Or(block.Title, m.Title), cmp.Or(block.Description, m.Description)
	var custom struct {
		ID      json.RawMessage
		Subject string
		Kinds   []string
	}
	encoded, err := json.Marshal(block.Custom)
	if err != nil || json.Unmarshal(encoded, &custom) != nil {
		return m, faultAt(block.Location, "custom.subject takes a word and custom.kinds a list, such as [Deployment]")
	}
	// Policies written for other tools number themselves.
	m.Custom.ID, m.Custom.Subject = cmp.Or(strings.Trim(string(custom.ID), `"`), m.Custom.ID), cmp.Or(custom.Subject, m.Custom.Subject)
	if custom.Kinds != nil {
		m.Custom.Kinds = custom.Kinds
	}
	if names := publicSubjects(); m.Custom.Subject != "" && !slices.Contains(names, m.Custom.Subject) {
		return m, faultAt(block.Location, "there is no subject %q: use %s", m.Custom.Subject, strings.Join(names, ", "))
	}
	return m, nil
}

func publicSubjects() (names []string) {
	for _, s := range subjects {
		if s.public {
			names = append(names, s.name)
		}
	}
	return names
}
