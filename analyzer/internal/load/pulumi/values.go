package pulumi

import (
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Pulumi's marks for values that are not plain JSON.
const (
	signatureKey    = "4dabf18193072939515e22adb298388d"
	secretSignature = "1b47061264138c4ac30d75fd1eb44270"
	unknownMarker   = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
	secretMarker    = "[secret]"

	// deepestSecret bounds secrets within secrets, each of which is parsed anew.
	deepestSecret = 8
)

// decode replaces Pulumi's marks by unknown and secret values, in place.
func decode(root *value.Node) { decodeWithin(root, 0) }

func decodeWithin(root *value.Node, secrets int) {
	root.Walk(func(node *value.Node) bool {
		isSecret := node.Str() == secretMarker
		if node.Kind() == value.Map && node.Get(signatureKey) != nil {
			isSecret = node.Get(signatureKey).Text() == secretSignature
		} else if !isSecret && node.Str() != unknownMarker {
			return true
		}
		if shown := reveal(node, secrets); isSecret && shown != nil {
			node.Replace(*shown)
			// The value stands on the line of its text, not on that of the wrapper's key.
			node.Move(source.Span{}, shown.ValueSpan())
		} else {
			node.Replace(value.NewUnknown(node.Span()))
		}
		if isSecret {
			node.MarkSecret()
		}
		return false
	})
}

// reveal reads the JSON that --show-secrets leaves in a string. All of it stands at that string.
func reveal(wrapper *value.Node, secrets int) *value.Node {
	if wrapper.Kind() != value.Map || secrets >= deepestSecret {
		return nil
	}
	plaintext := wrapper.Get("plaintext")
	at := plaintext.ValueSpan()
	documents := parse.JSON(at.File(), plaintext.Text())
	if len(documents) != 1 || documents[0].Root == nil {
		return nil
	}
	root := documents[0].Root
	decodeWithin(root, secrets+1)
	at.Origin = &source.Origin{File: at.File(), Privacy: source.Hidden}
	root.Walk(func(node *value.Node) bool {
		node.Move(source.Span{}, at)
		return true
	})
	return root
}

// hideEmbedded marks the inputs that may carry a kubeconfig or a Secret without Pulumi knowing.
func hideEmbedded(e *entry) {
	for key, input := range e.Inputs.Fields() {
		if key == "kubeconfig" || strings.HasPrefix(e.Type, packagePrefix) && (key == "yaml" || key == "objs") {
			if input.Kind() != value.Map || !strings.HasPrefix(e.Type, providerPrefix) {
				input.MarkSecret()
			}
		}
	}
}

// restoreExtensions gives a CRD's x_kubernetes_* keys the dashes that the SDKs cannot spell.
func restoreExtensions(crd *value.Node) {
	crd.Walk(func(node *value.Node) bool {
		if strings.HasPrefix(node.Key(), "x_kubernetes_") {
			node.Rename(strings.ReplaceAll(node.Key(), "_", "-"))
		}
		return true
	})
}
