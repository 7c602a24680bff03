package terraform

import (
	"path"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// readChange reads both sides of one entry of a plan's resource_changes.
func (p planReader) readChange(record *value.Node) {
	change := record.Get("change")
	var actions []string
	for action := range change.Get("actions").Items() {
		actions = append(actions, action.Text())
	}
	if deposed := record.Get("deposed"); deposed.Text() != "" {
		p.addLeftover(object.Deposed, resourceBefore(record), deposed)
		return
	}
	action := actionOf(actions, record.Get("mode").Text() == "data")
	before := p.readBefore(record, actions, action)
	after := change.Get("after")
	if after.Kind() != value.Map {
		return
	}
	addUnknown(after, change.Get("after_unknown"))
	resource := shownResource(record, after, change.Get("after_sensitive"))
	resource.Action = action
	if reason := record.Get("action_reason"); reason.Text() == "replace_because_tainted" {
		p.addLeftover(object.Tainted, resource, reason)
	}
	p.addPlanned(instance{Resource: resource, waiting: slices.Contains(actions, "create")})
	switch {
	case action == object.Same:
		resource.Before = resource.Inputs
	case before != nil && action != object.Create:
		resource.Before = before.Inputs
		resource.Earlier = before.Object
	}
}

func actionOf(actions []string, isData bool) object.Action {
	has := func(action string) bool { return slices.Contains(actions, action) }
	switch {
	case isData:
		return object.Read
	case has("create") && has("delete"):
		return object.Replace
	case has("create"):
		return object.Create
	case has("delete"):
		return object.Delete
	case has("forget"):
		return object.Forget
	case has("update"):
		return object.Update
	}
	return object.Same
}

// resourceBefore also hides what only the later side marks, since a value that has just been marked is no less secret.
func resourceBefore(record *value.Node) *object.Resource {
	change := record.Get("change")
	markMirrored(change.Get("before"), change.Get("after_sensitive"))
	return shownResource(record, change.Get("before"), change.Get("before_sensitive"))
}

// readBefore returns the resource as it is before the plan, or nil if the plan leaves it alone or it does not exist yet.
func (p planReader) readBefore(record *value.Node, actions []string, action object.Action) *object.Resource {
	forgets := slices.Contains(actions, "forget")
	if !forgets && action != object.Delete && action != object.Replace && action != object.Update {
		return nil
	}
	before := resourceBefore(record)
	switch {
	case forgets:
		before.Action = object.Forget
		p.addPlanned(instance{Resource: before, fate: unmanaged})
	case action == object.Update:
		// The object stays, so its earlier side is read apart and adds nothing to the unit.
		newWorld(p.unit.Name, p.unit.Dir, p.unit.Format).add(instance{Resource: before, fate: deleted})
		if before.Object != nil {
			before.Object.Unit = p.unit
		}
	default:
		// What is replaced counts as deleted too, for its successor may have another name.
		before.Action = object.Delete
		p.addPlanned(instance{Resource: before, fate: deleted})
	}
	before.Before = before.Inputs
	before.Earlier = before.Object
	if action == object.Delete {
		p.unit.Stack.Removed = append(p.unit.Stack.Removed, before)
	}
	return before
}

// onlyProvider is for a resource whose block is gone, of which a plan names only the provider's source.
// It returns nil unless the configuration sets that provider up just once.
func (p planReader) onlyProvider(source string) (only *object.Provider) {
	for _, provider := range p.unit.Stack.Providers {
		if provider.Package != path.Base(source) {
			continue
		}
		if only != nil {
			return nil
		}
		only = provider
	}
	return only
}
