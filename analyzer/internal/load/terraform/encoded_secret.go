package terraform

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// explainDoubleEncoding corrects the help of any finding on a value of a typed Secret's data that is base64 already.
// The provider encodes those itself, unlike a manifest.
func (w *world) explainDoubleEncoding(in instance, o *object.Object) {
	if o.GroupKind != kinds.Secret {
		return
	}
	var paths []string
	for key, written := range in.Inputs.Get("data").Fields() {
		if isEncodedText(written) {
			paths = append(paths, o.Root.PathTo(o.Get("data", key)).Exact)
		}
	}
	if len(paths) == 0 {
		return
	}
	w.unit.Refiners = append(w.unit.Refiners, func(found *finding.Finding) {
		for _, path := range paths {
			if found.Root == o.Root && found.Path.Exact == path && isAboutContent(found.Rule) {
				found.Help = "The value is in base64 twice, as the provider encodes data itself: " +
					"remove base64encode, or move the value to binary_data."
			}
		}
	})
}

func isAboutContent(rule string) bool {
	return rule == "invalid-field" || rule == "server-warning" || rule == "embedded-syntax" || strings.HasPrefix(rule, "kubeconfig-")
}

func isEncodedText(written *value.Node) bool {
	decoded, err := base64.StdEncoding.DecodeString(written.Str())
	return err == nil && len(decoded) > 0 && utf8.Valid(decoded)
}
