package validity

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// checkSelectorKeys finds the keys in a custom resource's label selectors that no label can have. A CRD's schema lets
// them through, and the controller then fails in apimachinery's LabelSelectorAsSelector.
func checkSelectorKeys(pass *rule.Pass) {
	for o := range pass.Objects() {
		if o.BuiltIn() {
			continue
		}
		o.Get("spec").Walk(func(node *value.Node) bool {
			switch node.Key() {
			case "matchLabels":
				for key, label := range node.Fields() {
					checkSelectorKey(pass, o, key, label, true)
				}
			case "matchExpressions":
				for expression := range node.Items() {
					if key := expression.Get("key"); graph.IsKnown(key) && expression.Get("operator").IsSet() {
						checkSelectorKey(pass, o, key.Str(), key, false)
					}
				}
			}
			return true
		})
	}
}

// takesPatterns is true of Kyverno's policies, whose selectors may have wildcards and whose patterns may have anchors.
func takesPatterns(o *object.Object) bool { return o.Group == "kyverno.io" }

func checkSelectorKey(pass *rule.Pass, o *object.Object, key string, at *value.Node, onKey bool) {
	if key == "" || at.IsSecret() || value.HasPlaceholder(key) || value.HasFillInMarker(key) || takesPatterns(o) {
		return
	}
	label := key
	if source, rest, hasSource := strings.Cut(key, ":"); hasSource && isCiliumSource(source, o) {
		label = rest
	}
	if len(validation.IsQualifiedName(label)) == 0 || strings.HasPrefix(key, "$") {
		return
	}
	pass.Report(rule.Fault{
		Object: o, At: at, OnKey: onKey,
		Message: fmt.Sprintf("%s selects by the key %q, which no label can have, so its controller refuses the selector", o, key),
		Help:    "A key is an optional DNS name and a slash, then up to 63 letters, digits, '-', '_' and '.', as in example.com/tier.",
	})
}

// isCiliumSource reports whether the word before a colon says where Cilium has a label from. A chart's values or a
// template may hold a Cilium policy too.
func isCiliumSource(word string, o *object.Object) bool {
	return strings.HasSuffix(o.Group, "cilium.io") || word == "k8s" || word == "any" || word == "reserved"
}
