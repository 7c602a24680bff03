package locate

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"pgregory.net/rapid"

	"github.com/klint-dev/klint/analyzer/internal/traffic/balancer"
)

func entryFor(sort, stack, cluster string) *Entry {
	e := &Entry{Type: sort, Stack: stack, clusterTag: "cluster", Tags: map[string]string{"stack": stack}}
	e.Members = []Member{{Object: stack, File: stack}}
	if cluster != "" {
		e.Tags["cluster"] = cluster
	}
	return e
}

func awkwardText() *rapid.Generator[string] {
	pieces := []string{"a", "9", "/", "${x}", "%{if}", `"`, "'", `\`, "\n", "$", "é", " ", "#", "`"}
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6), func(chosen []string) string { return strings.Join(chosen, "") })
}

func TestTerraformReadsTheTagsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		entry := entryFor(balancer.Application, awkwardText().Draw(t, "stack"), awkwardText().Draw(t, "cluster"))
		var code strings.Builder
		writeTerraform(&code, []*Entry{entry, entry})
		file, faults := hclsyntax.ParseConfig([]byte(code.String()), "lookup.tf", hcl.InitialPos)
		if faults.HasErrors() || string(hclwrite.Format([]byte(code.String()))) != code.String() {
			t.Fatalf("not parsed or not formatted: %v\n%s", faults, &code)
		}
		blocks := file.Body.(*hclsyntax.Body).Blocks
		if len(blocks) != 2 || blocks[0].Labels[1] == blocks[1].Labels[1] || !hclsyntax.ValidIdentifier(blocks[0].Labels[1]) {
			t.Fatalf("want two blocks with valid names:\n%s", &code)
		}
		tags, faults := blocks[0].Body.Attributes["tags"].Expr.Value(nil)
		if faults.HasErrors() {
			t.Fatalf("%v\n%s", faults, &code)
		}
		got := map[string]string{}
		for key, tag := range tags.AsValueMap() {
			got[key] = tag.AsString()
		}
		if !maps.Equal(got, entry.Tags) {
			t.Fatalf("got %q, want %q", got, entry.Tags)
		}
	})
}

func TestAShellReadsEachFilterAsOneWord(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("no shell")
	}
	var code strings.Builder
	writeShell(&code, []*Entry{entryFor(balancer.Network, "shop/web", "it's $HOME, `too`")})
	words, err := exec.CommandContext(t.Context(), shell, "-c", `aws() { printf '%s\n' "$@"; }`+"\n"+code.String()).Output()
	if want := "\nKey=cluster,Values=\"it's $HOME, `too`\"\nKey=stack,Values=shop/web\n--query\n"; err != nil ||
		!strings.Contains(string(words), want) {
		t.Errorf("got %q, %v", words, err)
	}
}

func TestIdentifiers(t *testing.T) {
	entries := []*Entry{
		entryFor(balancer.Application, "shop-web", ""), entryFor(balancer.Application, "shop/web", ""),
		entryFor(balancer.Network, "shop/web", ""), entryFor(balancer.Network, "shop/web", ""),
		entryFor(balancer.Application, "2048/game", ""), entryFor(balancer.Application, "public", ""),
	}
	want := []string{"shop_web", "shop_web_2", "shop_web_nlb", "shop_web_nlb_2", "lb_2048_game", "public"}
	if got := identifiers(entries, snakeCase, pythonWords); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	want = []string{"shopWeb", "shopWeb2", "shopWebNlb", "shopWebNlb2", "lb2048Game", "lbPublic"}
	if got := identifiers(entries, camelCase, typeScriptWords); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
