package terraform

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/load/terraform/language"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// planReader reads a plan as the world after it.
type planReader struct {
	*world
	// blocks holds the configuration's resources by their whole address, without keys.
	blocks map[string]*value.Node
	// users holds, for each block that has had no instance yet, the root's own block or call that chooses its provider.
	users map[string]*object.Resource
	// repeated providers have for_each, and a plan does not say which instance a resource uses.
	repeated map[*object.Provider]bool
}

func (w *world) readPlan(root *value.Node) {
	p := planReader{w, map[string]*value.Node{}, map[string]*object.Resource{}, map[*object.Provider]bool{}}
	for key, block := range root.Get("configuration", "provider_config").Fields() {
		p.addProvider(key, block)
	}
	p.readModule(root.Get("configuration", "root_module"), "", nil)

	changed := map[string]bool{}
	for change := range root.Get("resource_changes").Items() {
		changed[change.Get("address").Text()] = true
		p.readChange(change)
	}
	// A data source that was read while planning is nowhere else.
	eachShown(root.Get("prior_state", "values", "root_module"), func(record *value.Node) {
		address := record.Get("address").Text()
		isConfigured := len(p.blocks) == 0 || p.blocks[language.WithoutKeys(address)] != nil
		if record.Get("mode").Text() == "data" && !changed[address] && isConfigured {
			lookup := shownResource(record, record.Get("values"), record.Get("sensitive_values"))
			lookup.Action = object.Read
			p.addPlanned(instance{Resource: lookup})
		}
	})
	p.settleDeletions()
	p.markIfPartial(root, changed)
	if errored := root.Get("errored"); errored.IsTrue() {
		p.unit.Stack.Failure = &object.Failure{At: errored}
	}
}

// markIfPartial finds a plan that failed halfway, or was made with -target and so leaves out resources that exist.
func (p planReader) markIfPartial(root *value.Node, changed map[string]bool) {
	partial := root.Get("errored").IsTrue() || root.Get("complete").IsFalse()
	for change := range root.Get("resource_changes").Items() {
		changed[change.Get("previous_address").Text()] = true
	}
	for drift := range root.Get("resource_drift").Items() {
		changed[drift.Get("address").Text()] = true
	}
	eachShown(root.Get("prior_state", "values", "root_module"), func(record *value.Node) {
		partial = partial || record.Get("mode").Text() == "managed" && !changed[record.Get("address").Text()]
	})
	if partial {
		p.unit.PossibleCreators = append(
			p.unit.PossibleCreators,
			object.PossibleCreator{What: "the part of the configuration that this plan leaves out", At: root.Span(), Partial: true},
		)
	}
}

func (p planReader) addPlanned(in instance) {
	address := language.WithoutKeys(in.Address)
	block := p.blocks[address]
	in.Through, in.written = p.providers[block.Get("provider_config_key").Text()], block.Get("expressions")
	if block == nil && in.fate == deleted {
		in.Through = p.onlyProvider(in.Provider)
	}
	if in.Through != nil {
		in.Provider = in.Through.Resource.Address
		if user := p.users[address]; user != nil && in.fate == stays && !worksOffline(in.Resource) {
			p.unit.Stack.Uses = append(p.unit.Stack.Uses, object.Use{User: user, At: user.At, Name: in.Through.Name, Provider: in.Through})
			delete(p.users, address)
		}
	}
	if p.repeated[in.Through] {
		in.cluster = &object.Cluster{Name: in.Provider}
	} else if len(p.blocks) > 0 && in.Through == nil {
		in.cluster = &object.Cluster{Name: in.Provider, Identifier: block.Get("provider_config_key").Text()}
	}
	p.add(in)
	if !in.waiting && in.Object != nil && in.Object.PodTemplate() == nil {
		// What exists already keeps no pod waiting, whatever it depends on.
		in.Step = &object.Step{}
	}
}

// settleDeletions decides what is surely gone after the plan.
func (p planReader) settleDeletions() {
	p.unit.Deleted = slices.DeleteFunc(p.unit.Deleted, func(o *object.Object) bool { return p.newCreators[""] || p.newCreators[o.Namespace] })
	gone := map[object.Key]*object.Cluster{}
	for _, o := range p.unit.Deleted {
		gone[o.Key()] = o.Cluster
	}
	// A data source was read before the deletion.
	p.unit.Objects = slices.DeleteFunc(p.unit.Objects, func(o *object.Object) bool {
		cluster, isGone := gone[o.Key()]
		return isGone && o.Resource.Data && cluster.Relate(o.Cluster) == object.SameCluster
	})
}

// readModule notes each block's provider and dependencies. call stands for the root's call that leads here.
func (p planReader) readModule(module *value.Node, modulePath string, call *object.Resource) {
	for block := range module.Get("resources").Items() {
		address := modulePath + block.Get("address").Text()
		p.blocks[address] = block
		p.link(address, modulePath, referencesIn(block))
		p.enclose(modulePath, address, address)
		p.users[address] = cmp.Or(call, &object.Resource{Address: address, Type: block.Get("type").Text(), At: block.Get("address")})
	}
	for name, output := range module.Get("outputs").Fields() {
		p.link(modulePath+"output."+name, modulePath, referencesIn(output))
	}
	for name, block := range module.Get("module_calls").Fields() {
		address := modulePath + "module." + name
		for variable, expression := range block.Get("expressions").Fields() {
			p.link(address+".var."+variable, modulePath, referencesIn(expression))
		}
		p.link(startOf(address+"."), modulePath, referencesIn(block.Without("module", "expressions")))
		p.enclose(modulePath, startOf(address+"."), address)
		p.readModule(block.Get("module"), address+".", cmp.Or(call, &object.Resource{Address: address, Type: "module", At: block}))
	}
}

// referencesIn leaves out the shorter forms that a plan lists after each reference: module.m after module.m.name.
func referencesIn(root *value.Node) []string {
	var references []string
	root.Walk(func(node *value.Node) bool {
		if node.Key() != "references" && node.Key() != "depends_on" {
			return node.Key() != "constant_value"
		}
		previous := ""
		for item := range node.Items() {
			if text := item.Text(); !strings.HasPrefix(previous, text+".") && !strings.HasPrefix(previous, text+"[") {
				references = append(references, text)
			}
			previous = item.Text()
		}
		return false
	})
	return references
}

func (p planReader) addProvider(key string, block *value.Node) {
	address := providerAddress{
		pkg:   path.Base(cmp.Or(block.Get("full_name").Text(), block.Get("name").Text())),
		alias: block.Get("alias").Text(),
	}
	if module := block.Get("module_address").Text(); module != "" {
		address.module = module + "."
	}
	expressions := block.Get("expressions")
	if address.module != "" && expressions.Len() == 0 {
		// The module only expects a provider, and the plan does not say which it gets.
		return
	}
	settings := plannedValue(expressions)
	if settings.Kind() != value.Map {
		settings = value.NewMap(nil, block.Span())
	}
	provider := newProvider(address, &settings, block, func(keys ...string) language.Trail {
		expression := expressions
		for _, key := range keys {
			if expression = cmp.Or(expression.Index(0), expression); expression.Get("references") != nil && len(keys) > 1 {
				// An object that is written as one expression lists its references together.
				return language.Trail{}
			}
			expression = expression.Get(key)
		}
		trail := language.Trail{Path: address.module, Reference: expression.Get("references").Index(0).Text()}
		if sourceOf(trail).Address != "" {
			trail.Calls = []string{"a function that the plan does not show"}
		}
		return trail
	})
	provider.Versions = language.ParseConstraint(block.Get("version_constraint").Text())
	for key, from := range provider.Sources {
		// The plan was made, so it did not fail for want of the cluster.
		from.Exists = true
		provider.Sources[key] = from
	}
	p.providers[key] = provider
	p.repeated[provider] = slices.ContainsFunc(
		referencesIn(expressions),
		func(reference string) bool { return strings.HasPrefix(reference, "each.") },
	)
	p.unit.Stack.Providers = append(p.unit.Stack.Providers, provider)
}

// plannedValue turns a plan's expressions into values. Only constants are known.
func plannedValue(expression *value.Node) value.Node {
	var children []value.Node
	switch {
	case expression.Get("constant_value") != nil:
		return *expression.Get("constant_value")
	case expression.Kind() == value.List:
		for item := range expression.Items() {
			if item.Len() == 0 {
				children = append(children, value.NewMap(nil, item.Span()))
			} else {
				children = append(children, value.Item(plannedValue(item)))
			}
		}
		return value.NewList(children, expression.ValueSpan())
	case expression.Len() == 0 || expression.Get("references") != nil:
		return value.NewUnknown(expression.Span())
	}
	for key, field := range expression.Fields() {
		children = append(children, value.Field(key, field.KeySpan(), plannedValue(field)))
	}
	return value.NewMap(children, expression.ValueSpan())
}
