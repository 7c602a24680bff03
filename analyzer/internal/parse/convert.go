package parse

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// converter turns the decoder's nodes into values. It resolves aliases and merge keys itself,
// because the library's own resolution has no bound.
type converter struct {
	*locator
	anchors map[*yaml.Node]anchored
	// total measures the document so far, and aliased the part of it that aliases stand for.
	total, aliased size
	deepest        int
	faults         []finding.Finding
	braces         bool
}

type size struct{ nodes, bytes int }

func (s *size) add(other size) { s.nodes, s.bytes = s.nodes+other.nodes, s.bytes+other.bytes }

type anchored struct {
	content value.Node
	size    size
	height  int
}

// stop is a fault that ends the document.
type stop struct {
	finding func() finding.Finding
}

func newConverter(document Document) *converter { return &converter{locator: newLocator(document)} }

func (c *converter) refuse(node *yaml.Node, message, help string) *stop {
	return &stop{func() finding.Finding { return syntaxFault(c.span(node), message, help) }}
}

func (c *converter) roots(node *yaml.Node) ([]value.Node, *stop) {
	if node.Kind != yaml.MappingNode || isBraces(node) {
		root, stopped := c.convert(node, 1)
		return []value.Node{root}, stopped
	}
	fields, merged, stopped := c.fields(node, 1)
	if stopped != nil {
		return nil, stopped
	}
	var roots []value.Node
	for _, own := range splitJoined(fields, &c.faults) {
		at := c.span(node)
		if len(roots) > 0 {
			at = own[0].KeySpan()
		}
		roots = append(roots, value.NewMap(merge(dropRepeats(own, &c.faults), merged), at))
	}
	return roots, nil
}

func (c *converter) convert(node *yaml.Node, depth int) (value.Node, *stop) {
	if node.Kind == yaml.AliasNode {
		return c.alias(node, depth)
	}
	if node.Anchor == "" {
		return c.content(node, depth)
	}
	before, deepest := c.total, c.deepest
	c.deepest = depth
	content, stopped := c.content(node, depth)
	if c.anchors == nil {
		c.anchors = map[*yaml.Node]anchored{}
	}
	c.anchors[node] = anchored{content, size{c.total.nodes - before.nodes, c.total.bytes - before.bytes}, c.deepest - depth}
	c.deepest = max(c.deepest, deepest)
	return content, stopped
}

func (c *converter) alias(node *yaml.Node, depth int) (value.Node, *stop) {
	anchor, complete := c.anchors[node.Alias]
	if !complete {
		return value.Node{}, c.refuse(
			node,
			"this alias stands inside the value that it names",
			"An anchor cannot hold itself: write the value out.",
		)
	}
	c.total.add(anchor.size)
	c.aliased.add(anchor.size)
	if c.aliased.nodes > source.MaxAliasNodes || c.aliased.bytes > source.MaxAliasBytes {
		message := fmt.Sprintf(
			"the aliases of this document expand to more than %d values or %s",
			source.MaxAliasNodes, source.Size(source.MaxAliasBytes),
		)
		return value.Node{}, &stop{func() finding.Finding {
			return limitFault(c.span(node), message, "Use fewer aliases, or smaller anchors.")
		}}
	}
	return anchor.content, c.reach(node, depth+anchor.height)
}

func (c *converter) reach(node *yaml.Node, depth int) *stop {
	if c.deepest = max(c.deepest, depth); depth > source.MaxDepth+1 {
		return &stop{func() finding.Finding { return depthFault(c.span(node)) }}
	}
	return nil
}

func (c *converter) content(node *yaml.Node, depth int) (value.Node, *stop) {
	c.total.add(size{1, len(node.Value)})
	if stopped := c.reach(node, depth); stopped != nil {
		return value.Node{}, stopped
	}
	switch {
	case node.Kind == yaml.ScalarNode:
		return c.scalar(node)
	case isBraces(node):
		c.braces = true
		return value.NewUnknown(c.span(node)), nil
	case node.Kind == yaml.MappingNode:
		at := c.span(node)
		fields, merged, stopped := c.fields(node, depth)
		return value.NewMap(merge(dropRepeats(fields, &c.faults), merged), at), stopped
	}
	items := make([]value.Node, len(node.Content))
	for i, child := range node.Content {
		var stopped *stop
		if items[i], stopped = c.convert(child, depth+1); stopped != nil {
			return value.Node{}, stopped
		}
	}
	return value.NewList(items, c.span(node)), nil
}

// isBraces recognises an unquoted {{ x }}, which YAML reads as a map whose only key is a map.
func isBraces(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode && node.Style&yaml.FlowStyle != 0 && len(node.Content) == 2 &&
		node.Content[0].Kind == yaml.MappingNode
}

func (c *converter) scalar(node *yaml.Node) (value.Node, *stop) {
	at := c.span(node)
	tagged := node.Style&yaml.TaggedStyle != 0
	switch {
	case tagged && node.Tag == "!!binary":
		if decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(node.Value), "")); err == nil {
			return value.NewString(source.Decode(string(decoded)), at), nil
		}
	case tagged && slices.Contains([]string{"!!int", "!!float", "!!bool", "!!null"}, node.Tag):
		return plainScalar(node.Value, at), nil
	case node.Style == 0 && isNotFinite(node.Value):
		return value.Node{}, c.refuse(node, "kubectl cannot send an infinite or undefined number", "Put the value in quotes.")
	case node.Style == 0:
		return plainScalar(node.Value, at), nil
	}
	text := value.NewString(node.Value, at)
	if node.Style&yaml.LiteralStyle != 0 {
		text.MarkLiteral(c.blockIndent(node))
	}
	return text, nil
}

// fields returns a map's own fields, repeats included, and the maps that its merge keys name.
func (c *converter) fields(node *yaml.Node, depth int) (fields, merged []value.Node, stopped *stop) {
	fields = make([]value.Node, 0, len(node.Content)/2)
	for i := 0; i+1 < len(node.Content); i += 2 {
		keyNode := node.Content[i]
		key, stopped := c.key(keyNode, depth+1)
		if stopped != nil {
			return nil, nil, stopped
		}
		keyAt := c.span(keyNode)
		content, stopped := c.convert(node.Content[i+1], depth+1)
		if stopped != nil {
			return nil, nil, stopped
		}
		if keyNode.Tag != yaml.MergeTag {
			fields = append(fields, value.Field(key, keyAt, content))
			continue
		}
		maps, ok := mergedMaps(&content)
		if !ok {
			return nil, nil, c.refuse(keyNode, "a merge key needs a map or a list of maps", "Point << at the anchor of a map.")
		}
		merged = append(maps, merged...)
	}
	return fields, merged, nil
}

// Invisible are characters that web pages and word processors leave where YAML wants spaces.
const Invisible = "\u00a0\u200b\u2002\u2003\u2007\u2009\u202f\u2060\u3000\ufeff"

func (c *converter) key(node *yaml.Node, depth int) (string, *stop) {
	key, stopped := c.convert(node, depth)
	switch {
	case stopped != nil:
		return "", stopped
	case key.Kind() == value.Null || key.Kind() == value.Map || key.Kind() == value.List:
		return "", c.refuse(node, "kubectl refuses a key that is "+describeKey(key.Kind()), "Put the key in quotes, or check the indentation.")
	case node.Style == 0 && strings.TrimLeft(node.Value, Invisible) != node.Value:
		first := []rune(node.Value)[0]
		return "", c.refuse(
			node,
			fmt.Sprintf("this line is indented with the invisible character %U, which YAML takes as part of the key", first),
			"Replace it with plain spaces, here and on the lines that follow.",
		)
	case key.IsUnknown() && key.Text() == "":
		return fmt.Sprintf("{{ %d:%d }}", node.Line, node.Column), nil
	}
	return key.Canonical(), nil
}

func describeKey(kind value.Kind) string {
	if kind == value.Null {
		return "empty or null"
	}
	return "a " + kind.String()
}

func mergedMaps(content *value.Node) ([]value.Node, bool) {
	if content.Kind() != value.List {
		return []value.Node{*content}, content.Kind() == value.Map || content.IsUnknown()
	}
	var maps []value.Node
	for item := range content.Items() {
		if item.Kind() != value.Map {
			return nil, false
		}
		maps = append(maps, *item)
	}
	return maps, true
}

// merge adds the fields of merged maps that are not there yet: a map's own key wins, then the first map's.
func merge(fields, merged []value.Node) []value.Node {
	if len(merged) == 0 {
		return fields
	}
	present := make(map[string]bool, len(fields))
	for i := range fields {
		present[fields[i].Key()] = true
	}
	for i := range merged {
		for key, field := range merged[i].Fields() {
			if !present[key] {
				present[key] = true
				fields = append(fields, *field)
			}
		}
	}
	return fields
}
