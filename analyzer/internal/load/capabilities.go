package load

import (
	"context"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/load/deployer"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

var crdKind = kinds.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}

// renderForCluster renders the builds that are left. A remote chart may ask which APIs the cluster serves, and other
// charts bring some of those. So the charts that ask come last, and among them those with CRDs come first.
// Known are the objects outside the builds.
func (c *catalog) renderForCluster(ctx context.Context, builds []*entry, known []*object.Object) error {
	var asking, others []*entry
	for _, e := range builds {
		if c.AsksForAPIs(e.Files) {
			asking = append(asking, e)
		} else {
			others = append(others, e)
		}
	}
	if err := c.render(ctx, others); err != nil || len(asking) == 0 {
		return err
	}
	c.Serve(servedAPIs(builds, known))
	withCRDs := slices.DeleteFunc(slices.Clone(asking), func(e *entry) bool { return !c.mayBringCRDs(e) })
	if err := c.render(ctx, withCRDs); err != nil {
		return err
	}
	c.Serve(servedAPIs(builds, known))
	for _, e := range asking {
		// The deployers of a build have been followed as it was.
		if e.unit != nil && e.served != c.servedTo(e) && !slices.ContainsFunc(e.unit.Objects, deployer.Is) {
			e.unit = nil
		}
	}
	return c.render(ctx, asking)
}

func (c *catalog) servedTo(e *entry) string { return strings.Join(c.ServedTo(e.Files), " ") }

func (c *catalog) mayBringCRDs(e *entry) bool {
	return slices.ContainsFunc(e.Files, func(name string) bool {
		text, _ := c.Text(name)
		return strings.Contains(text, "kind: "+crdKind.Kind)
	})
}

// servedAPIs lists the kinds of each API that a CRD serves, or that the user's own objects use.
func servedAPIs(builds []*entry, known []*object.Object) map[string][]string {
	served := map[string][]string{}
	add := func(api, kind string) {
		if !slices.Contains(served[api], kind) {
			served[api] = append(served[api], kind)
		}
	}
	take := func(objects []*object.Object, areOwn bool) {
		for _, o := range objects {
			if areOwn && !o.BuiltIn() {
				add(o.Get("apiVersion").Text(), o.Kind)
			}
			if o.GroupKind != crdKind {
				continue
			}
			spec := o.Get("spec")
			for version := range spec.Get("versions").Items() {
				if version.Get("served").IsTrue() {
					add(spec.Get("group").Text()+"/"+version.Get("name").Text(), spec.Get("names", "kind").Text())
				}
			}
		}
	}
	take(known, true)
	for _, e := range builds {
		if e.unit != nil {
			take(e.unit.Objects, len(e.unit.Fetched) == 0)
		}
	}
	return served
}
