package terraform

import (
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/load/terraform/language"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// world is a unit in the making: what exists according to one state, plan or configuration.
type world struct {
	unit *object.Unit
	// providers are by address, and steps by the address of a block, without keys.
	providers map[string]*object.Provider
	steps     map[string]*object.Step
	// newCreators holds the namespaces, or "" for all, in which something that is yet to be made may make objects.
	newCreators map[string]bool
}

func newWorld(name, dir string, format object.Format) *world {
	return &world{
		unit:      &object.Unit{Name: name, Dir: dir, Format: format},
		providers: map[string]*object.Provider{}, steps: map[string]*object.Step{}, newCreators: map[string]bool{},
	}
}

// fate is what becomes of an instance.
type fate uint8

const (
	stays fate = iota
	deleted
	// unmanaged instances exist, or may, but are not the author's to fix: forgotten by a plan, or behind an unknown count.
	unmanaged
)

// instance is one instance of a resource, with what else its format tells of it.
type instance struct {
	*object.Resource
	fate    fate
	cluster *object.Cluster
	// waiting is true if the instance is yet to be made, and tainted if that has failed.
	waiting, tainted bool
	// written holds a plan's expressions for the block.
	written *value.Node
}

// add lists an instance, and adds what it puts into a cluster.
func (w *world) add(in instance) {
	in.Step = w.step(language.WithoutKeys(in.Address))
	if in.cluster == nil && in.Through != nil {
		in.cluster = in.Through.Cluster
	}
	hideByName(in.Type, in.Inputs)
	if w.unit.Format != object.TerraformConfig {
		in.Outputs = in.Inputs
	}
	if in.fate != deleted {
		w.unit.Resources = append(w.unit.Resources, in.Resource)
	}
	if !w.addObjects(in) {
		in.Inputs.TakeLiterally()
	}
}

func (w *world) step(address string) *object.Step {
	if w.steps[address] == nil {
		w.steps[address] = &object.Step{}
	}
	return w.steps[address]
}

// link makes one step come after what it refers to. The references are in the terms of the module at modulePath.
func (w *world) link(address, modulePath string, references []string) {
	step := w.step(address)
	for _, reference := range references {
		parts := strings.Split(language.WithoutKeys(reference), ".")
		switch {
		case len(parts) < 2:
			continue
		case parts[0] == "module" && len(parts) > 2:
			parts = []string{parts[0], parts[1], "output", parts[2]}
		case parts[0] == "data":
			parts = parts[:min(3, len(parts))]
		default:
			parts = parts[:2]
		}
		step.After = append(step.After, w.step(modulePath+strings.Join(parts, ".")))
	}
}

// enclose puts a resource or a call between the start of its module, which waits for the call's depends_on, and the module as a whole.
func (w *world) enclose(modulePath, first, last string) {
	if modulePath != "" {
		whole, start := w.step(strings.TrimSuffix(modulePath, ".")), w.step(first)
		whole.After, start.After = append(whole.After, w.step(last)), append(start.After, w.step(startOf(modulePath)))
	}
}

func startOf(modulePath string) string { return modulePath + "start" }

// addLeftover keeps to the resources that klint knows, whose failed waits leave these marks.
func (w *world) addLeftover(kind object.LeftoverKind, resource *object.Resource, marker *value.Node) {
	if prefix, _, _ := strings.Cut(resource.Type, "_"); talksToCluster(prefix) {
		w.unit.Stack.Leftovers = append(w.unit.Stack.Leftovers, object.Leftover{Kind: kind, Resource: resource, At: marker})
	}
}

// addRecord reports whether the instance is the first of its address: a repeat is one fault, not a duplicate object as well.
func (w *world) addRecord(resource *object.Resource, deposed *value.Node, seen map[string]bool) bool {
	identity := resource.Address + " " + deposed.Text()
	w.unit.Stack.Records = append(w.unit.Stack.Records, object.Record{Resource: resource, Identity: identity})
	first := !seen[identity]
	seen[identity] = true
	if first && deposed.Text() != "" {
		w.addLeftover(object.Deposed, resource, deposed)
	}
	return first && deposed.Text() == ""
}
