package pulumi

import (
	"cmp"
	"errors"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// readState lists the resources of an export or a checkpoint.
func (s *stack) readState(root *value.Node) error {
	deployment := cmp.Or(root.Get("deployment"), root.Get("checkpoint", "latest"), root.Get("latest"))
	resources := deployment.Get("resources")
	if resources.IsSet() && resources.Kind() != value.List {
		return errors.New(`the "resources" of this Pulumi state are not a list: write it again with ` + "`pulumi stack export`")
	}
	live := map[string]bool{}
	for record := range resources.Items() {
		e := s.add(record.Get("urn"), record, record.Get("inputs"), record.Get("outputs"))
		awaitsDeletion := record.Get("delete").IsTrue()
		s.unit.Stack.Records = append(s.unit.Stack.Records, recordOf(e, awaitsDeletion))
		// A repeated URN is one fault, not a duplicate object as well.
		if awaitsDeletion || record.Get("pendingReplacement").IsTrue() || live[e.Address] || e.Address == "" {
			e.fate = retired
		}
		live[e.Address] = live[e.Address] || !awaitsDeletion

		if failures := record.Get("initErrors"); failures.Len() > 0 && !awaitsDeletion {
			failures.MarkSecret()
			s.addLeftover(object.NeverReady, e.Resource, failures)
		}
		if awaitsDeletion {
			s.addLeftover(object.AwaitingDeletion, e.Resource, record.Get("delete"))
		} else if marker := record.Get("pendingReplacement"); marker.IsTrue() {
			s.addLeftover(object.AwaitingReplacement, e.Resource, marker)
		}
	}
	for operation := range deployment.Get("pending_operations").Items() {
		resource := s.newResource(operation.Get("resource", "urn"), operation.Get("resource"))
		s.addLeftover(object.Interrupted, resource, cmp.Or(operation.Get("type"), operation))
	}
	return nil
}

func (s *stack) addLeftover(kind object.LeftoverKind, resource *object.Resource, at *value.Node) {
	s.unit.Stack.Leftovers = append(s.unit.Stack.Leftovers, object.Leftover{Kind: kind, Resource: resource, At: at})
	s.markPartial("the rest of the unfinished update", at)
}

func recordOf(e *entry, awaitsDeletion bool) object.Record {
	record := object.Record{Resource: e.Resource, Identity: e.Address, Retired: awaitsDeletion}
	if id := e.Entry.Get("id"); id.Text() != "" && !e.Entry.Get("custom").IsTrue() {
		record.StrayID = id
	}
	if e.Entry.Get("type").Text() == "" {
		record.Identity = ""
	}
	link := func(relation string, urn *value.Node) {
		if strings.TrimSpace(urn.Text()) != "" {
			record.Links = append(record.Links, object.Link{Relation: relation, To: urn.Text(), At: urn})
		}
	}
	for urn := range e.Entry.Get("dependencies").Items() {
		link("depends on", urn)
	}
	link("is a child of", e.Entry.Get("parent"))
	for _, urns := range e.Entry.Get("propertyDependencies").Fields() {
		for urn := range urns.Items() {
			link("takes an input from", urn)
		}
	}
	link("is deleted with", e.Entry.Get("deletedWith"))
	for urn := range e.Entry.Get("replaceWith").Items() {
		link("is replaced with", urn)
	}
	if e.Provider != "" {
		record.Links = append(record.Links, object.Link{Relation: "uses the provider", To: e.Provider, At: e.Entry.Get("provider")})
	}
	return record
}
