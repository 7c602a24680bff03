package terraform

import (
	"maps"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/value"
)

// unwrapDynamic takes away the {"value": ..., "type": ...} in which a raw state keeps an attribute of no fixed type.
func unwrapDynamic(attributes *value.Node) {
	for _, attribute := range attributes.Fields() {
		kind := attribute.Get("type")
		isType := kind.Kind() == value.List || slices.Contains([]string{"string", "number", "bool"}, kind.Str())
		if attribute.Len() == 2 && isType && attribute.Get("value") != nil {
			attribute.Replace(*attribute.Get("value"))
		}
	}
}

// markPaths marks a raw state's sensitive_attributes. Where a path cannot be followed to its end, all that it may mean is marked.
func markPaths(attributes, paths *value.Node) {
	for steps := range paths.Items() {
		node := attributes
		for step := range steps.Items() {
			key := step.Get("value")
			if key.Kind() == value.Map {
				key = key.Get("value")
			}
			next := node.Get(key.Text())
			if index, isIndex := key.Int(); isIndex && node.Kind() == value.List {
				next = node.Index(int(index))
			}
			if next == nil && node.Kind() == value.List {
				break
			}
			node = next
		}
		node.MarkSecret()
	}
}

// markMirrored marks what is true in a tree of the same shape.
func markMirrored(values, mirror *value.Node) {
	eachMirrored(values, mirror, func(node, flag *value.Node) {
		if flag.IsTrue() {
			node.MarkSecret()
		}
	})
}

// addUnknown puts back what a plan leaves out of "after" and flags in "after_unknown".
func addUnknown(values, mirror *value.Node) {
	eachMirrored(values, mirror, func(node, flags *value.Node) {
		if flags.IsTrue() {
			node.Replace(value.NewUnknown(flags.ValueSpan()))
		}
		if node.Kind() != value.Map {
			return
		}
		var fields []value.Node
		present := make(map[string]bool, node.Len())
		for key, field := range node.Fields() {
			present[key], fields = true, append(fields, *field)
		}
		for key, flag := range flags.Fields() {
			if flag.IsTrue() && !present[key] {
				fields = append(fields, value.Field(key, flag.KeySpan(), value.NewUnknown(flag.ValueSpan())))
			}
		}
		if len(fields) > node.Len() {
			node.Replace(value.NewMap(fields, node.ValueSpan()))
		}
	})
}

// eachMirrored visits, parents first, the nodes that both trees have.
func eachMirrored(values, mirror *value.Node, visit func(node, mirrored *value.Node)) {
	if values == nil || mirror == nil {
		return
	}
	visit(values, mirror)
	switch values.Kind() {
	case value.Map:
		mirrored := maps.Collect(mirror.Fields())
		for key, field := range values.Fields() {
			eachMirrored(field, mirrored[key], visit)
		}
	case value.List:
		for i := range values.Len() {
			eachMirrored(values.Index(i), mirror.Index(i), visit)
		}
	}
}

// credentialWords end the names of arguments that are secret whether or not the input marks them.
var credentialWords = []string{"password", "token", "private_key", "secret_key", "client_key", "client_secret", "secret_string", "_wo"}

// hideByName marks what a configuration cannot mark, and what a state forgets to.
func hideByName(resourceType string, attributes *value.Node) {
	var always []string
	switch {
	case strings.HasPrefix(resourceType, "kubernetes_secret"):
		always = []string{"data", "binary_data", "data_wo", "binary_data_wo"}
	case resourceType == "helm_release":
		for setting := range attributes.Get("set_sensitive").Items() {
			setting.Get("value").MarkSecret()
		}
	case resourceType == "kubernetes_manifest" || resourceType == "kubernetes_resource" || resourceType == "kubernetes_resources":
		single := []*value.Node{attributes.Get("manifest"), attributes.Get("object")}
		for _, root := range slices.AppendSeq(single, attributes.Get("objects").Items()) {
			if root.Get("kind").Text() == "Secret" {
				root.Get("data").MarkSecret()
				root.Get("stringData").MarkSecret()
				root.Get("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration").MarkSecret()
			}
		}
	}
	for key, attribute := range attributes.Fields() {
		if slices.Contains(always, key) ||
			attribute.Kind() != value.Bool && slices.ContainsFunc(credentialWords, func(word string) bool { return strings.HasSuffix(key, word) }) {
			attribute.MarkSecret()
		}
	}
}
