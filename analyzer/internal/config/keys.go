package config

import (
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// keys are the top-level keys. docs/klint.schema.json describes the same ones, and a test compares the two.
func (d *decoder) keys() keys {
	s := &d.settings
	return keys{
		"version": func(n *value.Node) {
			if n.Text() != "1" {
				d.fail(n.Span(), "this klint reads only `version: 1`")
			}
		},
		"ignore":    func(n *value.Node) { s.Ignore = d.paths(n) },
		"deployed":  func(n *value.Node) { s.Deployed = d.paths(n) },
		"rules":     func(n *value.Node) { s.Levels.everywhere = d.levels(n) },
		"overrides": func(n *value.Node) { s.Levels.overrides = listOf(d, n, d.override) },
		"fail-on":   func(n *value.Node) { s.FailOn = d.choice(n, "severity", FailOnChoices...) },

		"policies":          func(n *value.Node) { s.Policies = listOf(d, n, d.diskPath) },
		"data":              func(n *value.Node) { s.Data = listOf(d, n, d.diskPath) },
		"policy-namespaces": func(n *value.Node) { s.PolicyNamespaces = listOf(d, n, d.text) },
		"combine":           func(n *value.Node) { s.Combine = d.boolean(n) },

		"external":      func(n *value.Node) { s.External = listOf(d, n, d.external) },
		"service-types": func(n *value.Node) { s.ServiceTypes = listOf(d, n, d.serviceType) },
		"namespace":     func(n *value.Node) { s.Namespace = d.text(n) },
		"complete": func(n *value.Node) {
			s.Complete = d.boolean(n)
			s.completeByKey = true
		},
		"references":   func(n *value.Node) { d.rows().AddReferences(rowsOf[registry.Edge](d, n)...) },
		"producers":    func(n *value.Node) { d.rows().AddProducers(rowsOf[registry.Producer](d, n)...) },
		"repository":   func(n *value.Node) { s.Repository = listOf(d, n, d.text) },
		"sources":      func(n *value.Node) { s.Sources = listOf(d, n, d.source) },
		"cluster-name": func(n *value.Node) { s.ClusterName = d.text(n) },

		"kubernetes-version": func(n *value.Node) { s.KubernetesVersion = d.kubernetesVersion(n) },
		"crds":               func(n *value.Node) { s.CRDs = listOf(d, n, d.diskPath) },
		"values":             func(n *value.Node) { s.Values = listOf(d, n, d.diskPath) },
		"var-files":          func(n *value.Node) { s.VarFiles = listOf(d, n, d.diskPath) },
		"charts":             func(n *value.Node) { s.Charts = listOf(d, n, d.chart) },
		"schemas": func(n *value.Node) {
			s.Schemas = listOf(d, n, d.schemaLocation)
			s.schemasByKey = true
		},
	}
}

func (d *decoder) levels(node *value.Node) map[string]level {
	if node.Kind() != value.Map {
		d.fail(node.Span(), "expected a map from rule ids to off, note, warning or error")
	}
	levels := map[string]level{}
	for id, field := range node.Fields() {
		levels[id] = off
		if !field.IsFalse() {
			// A quoted "off" parses as no severity, which is how a level says it.
			severity, _ := finding.ParseSeverity(d.choice(field, "severity", "off", "note", "warning", "error"))
			levels[id] = level(severity)
		}
		d.settings.Levels.Mentions = append(d.settings.Levels.Mentions, Mention{id, field.KeySpan()})
	}
	return levels
}

func (d *decoder) override(node *value.Node) (o override) {
	d.fields(node, keys{
		"paths": func(n *value.Node) { o.paths = d.paths(n) },
		"rules": func(n *value.Node) { o.levels = d.levels(n) },
	}, "paths", "rules")
	return o
}

func (d *decoder) external(node *value.Node) (e External) {
	d.fields(node, keys{
		"kind":      func(n *value.Node) { e.Kind = d.kind(n) },
		"name":      func(n *value.Node) { e.Name = d.nameGlob(n) },
		"namespace": func(n *value.Node) { e.Namespace = d.nameGlob(n) },
	}, "kind", "name")
	return e
}

// kind refuses what kubectl takes for a kind, and no reference has: secrets, v1/Secret.
func (d *decoder) kind(node *value.Node) string {
	kind := d.text(node)
	if kind != "" && (kind[0] < 'A' || kind[0] > 'Z' || strings.ContainsAny(kind, "./* ")) {
		d.fail(node.Span(), "%q is no kind: write it as a manifest does, such as Secret", kind)
	}
	return kind
}

func (d *decoder) nameGlob(node *value.Node) string {
	pattern := d.text(node)
	if _, err := path.Match(pattern, ""); err != nil || strings.ContainsAny(pattern, "{/") {
		d.fail(node.Span(), "%q is no name: it may hold *, but no namespace and no {a,b}", pattern)
	}
	return pattern
}

func (d *decoder) serviceType(node *value.Node) string {
	return d.choice(node, "Service type", "ClusterIP", "NodePort", "LoadBalancer", "ExternalName")
}

func (d *decoder) kubernetesVersion(node *value.Node) string {
	version := d.text(node)
	if _, err := kinds.ParseVersion(version); err != nil {
		d.fail(node.Span(), "%v", err)
	}
	return version
}

func (d *decoder) chart(node *value.Node) (c Chart) {
	c.ValuesAt = map[string]source.Span{}
	valuesFile := func(entry *value.Node) string {
		name := d.treePath(entry)
		if _, named := c.ValuesAt[name]; !named {
			c.ValuesAt[name] = d.treeSpan(entry)
		}
		return name
	}
	valueSet := func(set *value.Node) []string {
		files := listOf(d, set, valuesFile)
		if first := slices.IndexFunc(files, IsPattern); first >= 0 && slices.ContainsFunc(files[first+1:], IsPattern) {
			d.fail(set.Span(), "a list of values files may hold one pattern, each of whose files is one installation")
		}
		return files
	}
	d.fields(node, keys{
		"path": func(n *value.Node) {
			c.Path = d.treePath(n)
			d.settings.chartPaths = append(d.settings.chartPaths, Mention{c.Path, n.Span()})
		},
		"release-name": func(n *value.Node) { c.ReleaseName = d.text(n) },
		"namespace":    func(n *value.Node) { c.Namespace = d.text(n) },
		"values": func(n *value.Node) {
			if n.Index(0).Kind() == value.List {
				c.Values = listOf(d, n, valueSet)
			} else if set := valueSet(n); len(set) > 0 {
				c.Values = [][]string{set}
			}
		},
	}, "path")
	return c
}
