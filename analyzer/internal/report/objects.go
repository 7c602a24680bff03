package report

import (
	"errors"
	"io"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Objects writes the objects of one unit as YAML under a comment, with its secrets masked.
func Objects(out io.Writer, heading string, objects []*object.Object, secrets *secret.Set) error {
	var text strings.Builder
	for i, o := range objects {
		text.WriteString("---\n")
		if i == 0 {
			text.WriteString("# " + source.Printable(secrets.Scrub(heading)) + "\n")
		}
		encoder := yaml.NewEncoder(&text)
		if err := errors.Join(encoder.Encode(toYAML(asApplied(o), secrets)), encoder.Close()); err != nil {
			return err
		}
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// asApplied adds the namespace that a deployer or --namespace gives an object which names none.
func asApplied(o *object.Object) *value.Node {
	metadata := o.Get("metadata")
	if o.Namespace == "" || o.NamespaceGuessed || metadata.Kind() != value.Map || metadata.Get("namespace").IsSet() {
		return o.Root
	}
	return o.Root.With(*metadata.With(value.Field("namespace", source.Span{}, value.NewString(o.Namespace, source.Span{}))))
}

func toYAML(node *value.Node, secrets *secret.Set) *yaml.Node {
	switch node.Kind() {
	case value.Map:
		mapping := &yaml.Node{Kind: yaml.MappingNode}
		for _, field := range node.Fields() {
			content := toYAML(field, secrets)
			if field.Key() == "kind" && node.Get("apiVersion") != nil && !field.IsSecret() {
				// A kind is a public name, also where a Secret happens to hold its words.
				content = toYAML(field, nil)
			}
			mapping.Content = append(mapping.Content, textNode(secrets.ScrubValue(field.ShownKey())), content)
		}
		return mapping
	case value.List:
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for item := range node.Items() {
			list.Content = append(list.Content, toYAML(item, secrets))
		}
		return list
	case value.Null:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	default:
		return scalarNode(node, secrets)
	}
}

func scalarNode(node *value.Node, secrets *secret.Set) *yaml.Node {
	written := node.Canonical()
	shown := secrets.ScrubValue(written)
	switch {
	case node.IsSecret():
		return textNode(source.Mask)
	case node.IsUnknown() && written == "":
		return textNode(value.UnknownText)
	case node.Kind() != value.String && !node.IsUnknown() && shown == written:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: written}
	}
	return textNode(shown)
}

// sexagesimal is a number to some readers of YAML 1.1.
var sexagesimal = lazy.Regexp(`^\d+(:\d\d?)+$`)

// textNode quotes what kubectl would not read as a string, and keeps a CI runner from taking any of it as a command.
func textNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: source.EscapeCommands(text, `\[`)}
	if parse.PlainKind(text) != value.String || strings.Contains(text, "::") || sexagesimal().MatchString(text) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}
