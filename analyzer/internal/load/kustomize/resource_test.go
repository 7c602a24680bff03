package kustomize

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

var forms = []string{
	"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: é}\n",
	"# first\r\n\"kind\": ConfigMap\r\napiVersion: v1\r\n",
	"  apiVersion: v1\n  kind: ConfigMap\n",
	"{apiVersion: v1, metadata: {name: é}, kind: ConfigMap}\n",
	"{\n\t\"kind\": \"ConfigMap\",\n\t\"apiVersion\": \"v1\"\n}\n",
	"apiVersion: v1\nkind: List\nitems:\n- kind: Secret\n  apiVersion: v1\n- {apiVersion: v1, kind: Secret}\n",
}

// checkTags demands that tagging changes nothing else, and returns how many objects it left without a tag.
func checkTags(t interface{ Fatalf(string, ...any) }, text string) (untagged int) {
	before := manifest.Read(parse.Documents("a.yaml", text), true)
	if len(before.Faults) > 0 || strings.Contains(text, render.SourceKey) {
		return 0
	}
	tagged := tag("a.yaml", text, before.Objects)
	after := manifest.Read(parse.Documents("a.yaml", tagged), true)
	if len(after.Faults) > 0 || len(after.Objects) != len(before.Objects) {
		t.Fatalf("%q has other objects, or faults, as %q", text, tagged)
	}
	for i, o := range after.Objects {
		if !o.Root.Without(render.SourceKey).Equal(before.Objects[i].Root) {
			t.Fatalf("object %d of %q differs in %q", i, text, tagged)
		}
		if o.Get(render.SourceKey).Str() != sourceTag("a.yaml", i) {
			untagged++
		}
	}
	return untagged
}

func TestEachObjectGetsItsTag(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(forms)).Draw(t, "documents"), "---\n")
		if untagged := checkTags(t, text); untagged > 0 {
			t.Fatalf("%d objects of %q have no tag", untagged, text)
		}
	})
}

func FuzzTag(f *testing.F) {
	for _, form := range forms {
		f.Add(form)
	}
	f.Fuzz(func(t *testing.T, text string) { checkTags(t, source.Decode(text)) })
}
