package terraform

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// readState reads a raw state.
func (w *world) readState(root *value.Node) {
	seen := map[string]bool{}
	for block := range root.Get("resources").Items() {
		isData := block.Get("mode").Text() == "data"
		address := block.Get("type").Text() + "." + block.Get("name").Text()
		if isData {
			address = "data." + address
		}
		if module := block.Get("module").Text(); module != "" {
			address = module + "." + address
		}
		for record := range block.Get("instances").Items() {
			reference := cmp.Or(record.Get("provider"), block.Get("provider"))
			resource := &object.Resource{
				Address: address + keyText(record.Get("index_key")), Type: block.Get("type").Text(), Name: block.Get("name").Text(),
				Provider: reference.Text(), Through: w.storedProvider(reference.Text()), Data: isData,
				Entry: record, Inputs: record.Get("attributes"), At: cmp.Or(record.Get("index_key"), record.Get("deposed"), block.Get("name"), record),
			}
			if !w.addRecord(resource, record.Get("deposed"), seen) {
				continue
			}
			use := object.Use{User: resource, At: reference, Provider: resource.Through}
			if reference.Text() == "" {
				use.At, use.Lack = cmp.Or(block.Get("name"), block), object.Unnamed
			}
			w.unit.Stack.Uses = append(w.unit.Stack.Uses, use)
			unwrapDynamic(resource.Inputs)
			markPaths(resource.Inputs, record.Get("sensitive_attributes"))
			status := record.Get("status")
			w.addStored(instance{Resource: resource, tainted: status.Text() == "tainted"}, status, record.Get("dependencies"))
		}
	}
}

func (w *world) addStored(in instance, taint, dependencies *value.Node) {
	if in.tainted {
		w.addLeftover(object.Tainted, in.Resource, taint)
	}
	w.add(in)
	for dependency := range dependencies.Items() {
		in.Step.After = append(in.Step.After, w.step(dependency.Text()))
	}
}

func keyText(key *value.Node) string {
	switch {
	case !key.IsSet():
		return ""
	case key.Kind() == value.Int:
		return "[" + key.Text() + "]"
	}
	return fmt.Sprintf("[%q]", key.Text())
}

// providerAddress is module.n.provider["HOST/hashicorp/kubernetes"].alias["key"], in parts.
type providerAddress struct {
	// module ends in a dot, unless it is empty.
	module, pkg, alias, key string
}

func parseProviderAddress(address string) providerAddress {
	if module, rest, found := strings.Cut(address, `provider["`); found {
		source, rest, _ := strings.Cut(rest, `"]`)
		alias, key, _ := strings.Cut(strings.TrimPrefix(rest, "."), "[")
		return providerAddress{module, path.Base(source), alias, strings.Trim(key, `"]`)}
	}
	// Terraform 0.12 wrote provider.kubernetes.alias.
	module, rest, _ := strings.Cut(address, "provider.")
	pkg, alias, _ := strings.Cut(rest, ".")
	return providerAddress{module: module, pkg: pkg, alias: alias}
}

func (a providerAddress) String() string {
	name := a.module + a.pkg
	if a.alias != "" {
		name += "." + a.alias
	}
	if a.key != "" {
		name += fmt.Sprintf("[%q]", a.key)
	}
	return name
}

// block is equal for the providers of different packages that stand side by side.
func (a providerAddress) block() string { return a.module + "/" + a.alias + "/" + a.key }

// storedProvider is a provider of which a state tells only the address.
func (w *world) storedProvider(reference string) *object.Provider {
	if reference == "" {
		return nil
	}
	address := parseProviderAddress(reference)
	name := address.String()
	if w.providers[name] == nil {
		w.providers[name] = &object.Provider{
			Name: name, Package: address.pkg, Default: address.alias == "", Resource: &object.Resource{Address: reference},
			Cluster: &object.Cluster{Name: name, Block: address.block()},
		}
	}
	return w.providers[name]
}

// readShownState reads `show -json` of a state.
func (w *world) readShownState(root *value.Node) {
	seen := map[string]bool{}
	eachShown(root.Get("values", "root_module"), func(record *value.Node) {
		resource := shownResource(record, record.Get("values"), record.Get("sensitive_values"))
		if w.addRecord(resource, record.Get("deposed_key"), seen) {
			w.addStored(instance{Resource: resource, tainted: record.Get("tainted").IsTrue()}, record.Get("tainted"), record.Get("depends_on"))
		}
	})
	separateClusters(w.unit.Objects)
}

func eachShown(module *value.Node, visit func(record *value.Node)) {
	for record := range module.Get("resources").Items() {
		visit(record)
	}
	for child := range module.Get("child_modules").Items() {
		eachShown(child, visit)
	}
}

func shownResource(record, values, sensitive *value.Node) *object.Resource {
	markMirrored(values, sensitive)
	return &object.Resource{
		Address: record.Get("address").Text(), Type: record.Get("type").Text(), Name: record.Get("name").Text(),
		Provider: record.Get("provider_name").Text(), Data: record.Get("mode").Text() == "data",
		Entry: record, Inputs: values, At: cmp.Or(record.Get("address"), record),
	}
}

// separateClusters makes up for the aliases that `show -json` loses. One name with two uids proves
// that there are several clusters, and then only equal uids show that two objects share one.
func separateClusters(objects []*object.Object) {
	uidOf := func(o *object.Object) string { return o.Resource.Outputs.Get("metadata", "uid").Str() }
	uids, several := map[object.Key]string{}, false
	for _, o := range objects {
		if uid := uidOf(o); uid != "" {
			several = several || uids[o.Key()] != "" && uids[o.Key()] != uid
			uids[o.Key()] = uid
		}
	}
	if several {
		for _, o := range objects {
			o.Cluster = &object.Cluster{Name: o.Resource.Provider, Identifier: uidOf(o)}
		}
	}
}
