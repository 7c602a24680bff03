package helm

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/remote"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// maxSchemas bounds the documents that the values schemas of one chart may lead to.
const maxSchemas = 200

// addSchemas finds the documents that the chart's values schemas refer to, which Helm downloads while it renders.
func (r *Reader) addSchemas(c *chart) {
	for _, inside := range slices.Sorted(maps.Keys(c.files)) {
		isInChart := c.files[path.Join(path.Dir(inside), FileName)] != ""
		if path.Base(inside) == "values.schema.json" && isInChart {
			r.followSchema(c, c.files[inside], "file:///values.schema.json", source.Start(c.files[inside]))
		}
	}
}

// followSchema takes the file of the schema that has an address. At is the chart's own schema that leads there.
func (r *Reader) followSchema(c *chart, file, address string, at source.Span) {
	for _, target := range r.references(file, address) {
		if _, seen := c.schemas[target]; seen || len(c.schemas) >= maxSchemas {
			continue
		}
		c.reachesOut = true
		copied, err := r.Open(remote.Source{Kind: remote.File, URL: target})
		c.schemas[target] = copied.Dir
		if err == nil {
			c.otherFiles = append(c.otherFiles, copied.Dir)
			c.fetched = append(c.fetched, copied.Named(at))
			r.followSchema(c, copied.Dir, target, at)
		} else if c.schemaNotes == nil {
			message := fmt.Sprintf("%sits values schema, which refers to a document that %s", checkedWithout, err)
			c.schemaNotes = append(c.schemaNotes, build.Undecided(at, message, build.FetchIt))
		}
	}
}

// references lists the other documents on the network that a schema names.
func (r *Reader) references(file, address string) []string {
	return r.schemaReferences.Get(file+" "+address, func() []string {
		text, _ := r.Text(file)
		base, err := url.Parse(address)
		var document any
		if err != nil || json.Unmarshal([]byte(text), &document) != nil {
			// The render passes a schema that it cannot read.
			return nil
		}
		walk := schemaWalk{named: map[string]bool{}, defined: map[string]bool{address: true}}
		walk.visit(document, base)
		return slices.DeleteFunc(slices.Sorted(maps.Keys(walk.named)), func(target string) bool {
			return walk.defined[target] || !build.IsFetchable(remote.Source{Kind: remote.File, URL: target})
		})
	})
}

// schemaWalk gathers the addresses that $ref names, and those that $id gives to parts of the document itself.
type schemaWalk struct{ named, defined map[string]bool }

func (w schemaWalk) visit(node any, base *url.URL) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			w.visit(item, base)
		}
	case map[string]any:
		if own := resolve(base, node["$id"]); own != nil {
			base = own
			w.defined[own.String()] = true
		}
		// The validator has the schemas of JSON Schema itself built in.
		if target := resolve(base, node["$ref"]); target != nil && target.Host != "json-schema.org" {
			w.named[target.String()] = true
		}
		for _, field := range node {
			w.visit(field, base)
		}
	}
}

// resolve returns the address of the document that a reference names, or nil.
func resolve(base *url.URL, reference any) *url.URL {
	text, isText := reference.(string)
	if !isText {
		return nil
	}
	target, err := base.Parse(text)
	if err != nil {
		return nil
	}
	target.Fragment = ""
	return target
}

// schemaTexts returns the documents that are at hand, by their address.
func (c *chart) schemaTexts(workspace *build.Workspace) map[string]string {
	texts := map[string]string{}
	for address, file := range c.schemas {
		if file != "" {
			texts[address], _ = workspace.Text(file)
		}
	}
	return texts
}
