package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// borrowedFields are right in a removed API, or in a place that looks alike. An empty parent is any.
var borrowedFields = [...]struct{ kinds, parent, key, meant, help string }{
	{"Ingress", "", "serviceName", "service", "Since networking.k8s.io/v1 it is service.name."},
	{"Ingress", "", "servicePort", "service", "Since networking.k8s.io/v1 it is service.port.number or service.port.name."},
	{
		"Ingress",
		"spec",
		"backend",
		"defaultBackend",
		"Since networking.k8s.io/v1 it is defaultBackend; a path's backend goes under that path.",
	},
	{
		"HorizontalPodAutoscaler",
		"",
		"targetAverageUtilization",
		"target",
		"In autoscaling/v2 it is target.averageUtilization, with target.type Utilization.",
	},
	{
		"HorizontalPodAutoscaler",
		"",
		"targetAverageValue",
		"target",
		"In autoscaling/v2 it is target.averageValue, with target.type AverageValue.",
	},
	{
		"HorizontalPodAutoscaler",
		"",
		"targetCPUUtilizationPercentage",
		"metrics",
		"That is a field of autoscaling/v1; in v2 it is an item of spec.metrics.",
	},
	{"Deployment", "spec", "updateStrategy", "strategy", "A Deployment calls it strategy."},
	{"Service", "ports", "containerPort", "targetPort", "A Service calls it targetPort."},
	{"ConfigMap", "", "stringData", "data", "A ConfigMap has its text under data."},
	{"NetworkPolicy", "egress", "from", "to", "An egress rule has to, and an ingress rule has from."},
	{"NetworkPolicy", "ingress", "to", "from", "An ingress rule has from, and an egress rule has to."},
	{
		"RoleBinding ClusterRoleBinding",
		"roleRef",
		"namespace",
		"namespace",
		"Remove it: a Role is always sought in the binding's own namespace.",
	},
}

// standardResources are the names that need no domain under requests and limits.
var standardResources = []string{"cpu", "memory", "storage", "ephemeral-storage"}

// meantBy guesses what an unknown field was meant to be: a slip of the pen first, then a field at
// another depth, then anything alike.
func (ov *objectValidator) meantBy(at path, node *value.Node) (meant path, help string) {
	key, parent := at.name(), at.parent()
	for _, borrowed := range borrowedFields {
		if borrowed.key == key && slices.Contains(strings.Fields(borrowed.kinds), ov.object.Kind) &&
			(borrowed.parent == "" || borrowed.parent == parent.name()) {
			return parent.child(borrowed.meant), borrowed.help
		}
	}
	if fix := ov.keyFix(at, node); fix != nil {
		return parent.child(fix.New), fmt.Sprintf("Did you mean %q?", fix.New)
	}
	unused := ov.unusedFields(parent)
	if name, _, joined := strings.Cut(key, ":"); joined && !node.IsSet() && slices.Contains(unused, name) {
		return parent.child(name), spaceAfterColon
	}
	nearest, alike := nearmiss.Nearest(key, unused)
	if !alike || !nearmiss.Typo(key, nearest) {
		if longer := endingIn(key, unused); len(longer) == 1 || len(longer) == 2 {
			nearest, alike = longer[0], true
		} else if meant, help := ov.misplaced(at, node, unused); help != "" {
			return meant, help
		}
	}
	switch {
	case alike:
		return parent.child(nearest), fmt.Sprintf("Did you mean %q?", nearest)
	case len(at) == 1 && strings.HasPrefix(key, "x-"):
		return nil, "The server refuses a key that only holds an anchor: put the anchor on the first use of the value."
	}
	return nil, "Remove it, or check its spelling and indentation."
}

const spaceAfterColon = "Put a space after the colon: without one, YAML reads it all as a key."

// fieldsAt lists, in order, the fields that a map can have.
func (ov *objectValidator) fieldsAt(at path) []string {
	if holder := shapeAt(ov.shape, at); holder != nil {
		return slices.Sorted(holder.names())
	}
	return nil
}

func (ov *objectValidator) unusedFields(at path) []string {
	written, _ := at.follow(ov.object.Root)
	return slices.DeleteFunc(ov.fieldsAt(at), func(name string) bool { return written.Get(name) != nil })
}

// misplaced is for a key that is spelt well, but stands at the wrong depth.
func (ov *objectValidator) misplaced(at path, node *value.Node, unused []string) (meant path, help string) {
	key, parent := at.name(), at.parent()
	fields, isText := ov.fieldsAt(parent), node.Kind() == value.String || node.IsUnknown()
	switch {
	case isText && slices.Contains(fields, "matchLabels"):
		return parent.child("matchLabels"), "If it is a label, it belongs under matchLabels."
	case isText && strings.Contains(key, "/") && slices.Contains(fields, "labels") && slices.Contains(fields, "annotations"):
		return parent.child("labels", key), "It belongs under labels or annotations: check its indentation."
	case slices.Contains(standardResources, key) && slices.Contains(fields, "requests"):
		return parent.child("requests", key), "It belongs under requests or limits."
	case parent.name() == "env" && slices.Contains(unused, "name") && slices.Contains(unused, "value") && key == strings.ToUpper(key):
		return parent.child("name"), "Write a variable as two fields, name and value."
	}
	switch home, taken := ov.homeOf(key, parent); {
	case taken:
		return nil, homeHelp(home)
	case home != nil:
		return home.child(key), homeHelp(home)
	case holdsOnly(node, unused):
		return parent, "Remove this level, and move its fields up in its place."
	}
	return nil, ""
}

func holdsOnly(node *value.Node, names []string) bool {
	for key := range node.Fields() {
		if !slices.Contains(names, key) {
			return false
		}
	}
	return node.Kind() == value.Map && node.Len() > 0
}

// otherShape is the help for a map or a scalar that stands where the other is due, if its place suggests one.
func (ov *objectValidator) otherShape(at path, node *value.Node, wanted want) (help string) {
	const fewFields = 4
	if fields := ov.fieldsAt(at); wanted == wantMap && node.Len() == 0 && len(fields) > 0 && len(fields) <= fewFields {
		return fmt.Sprintf("Write its fields below it, each as `key: value`. It takes %s.", strings.Join(fields, ", "))
	}
	if node.Kind() != value.Map || wanted != wantString && wanted != wantQuantity {
		return ""
	}
	key, parent := at.name(), at.parent()
	switch {
	case at[len(parent)].item:
		return "Put it in quotes: YAML reads text with a colon and a space as a map."
	case len(ov.fieldsAt(parent)) > 0:
		return ""
	case key == "matchLabels":
		return "This selector takes the labels themselves: remove matchLabels, and move them up."
	case slices.Contains(ov.unusedFields(parent.parent()), key):
		// A map of free keys has swallowed the field that follows it.
		ov.markUncertain(parent.parent().child(key))
		return homeHelp(parent.parent())
	case wanted == wantString:
		return "To hold structured text, write `|` after the colon."
	}
	return ""
}

// endingIn finds the fields of which the key is the last word, as name is of secretName.
func endingIn(key string, names []string) []string {
	if key == "" || key == "selector" {
		return nil // A selector in a pod's spec is its workload's, and no nodeSelector.
	}
	word := strings.ToUpper(key[:1]) + key[1:]
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasSuffix(name, word) })
}
