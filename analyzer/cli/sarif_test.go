package cli_test

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"

	_ "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif" // keeps the module that holds the schema in go.mod
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// officialSARIFSchema takes OASIS's schema from go-sarif's source. The library does not export it,
// and its own check sees only what its types keep of a report.
func officialSARIFSchema(t *testing.T) *jsonschema.Schema {
	folder, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif").Output()
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(contentOf(t, strings.TrimSpace(string(folder)), "schema.go"), "`")
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(strings.TrimSuffix(strings.TrimSpace(text), "`")))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("sarif.json", document); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("sarif.json")
}

func TestSARIFFitsTheOfficialSchema(t *testing.T) {
	s := newScratch(t)
	name, escaped := "a b:c.yaml", "a%20b%3Ac.yaml"
	if runtime.GOOS == "windows" {
		// No name may hold a colon there.
		name, escaped = "a b.yaml", "a%20b.yaml"
	}
	s.write("k8s/"+name, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: twice}\ndata: {a: b, a: c} # klint:ignore syntax-error\n")
	s.write("k8s/broken.yaml", "apiVersion: v1\nkind: Pod\nmetadata: \"\n")
	s.write("policy/p.rego", "package main\n\nwarn contains \"\"\n")
	written := s.run(1, "klint", "check", "k8s", "--policy", "policy", "--format", "sarif")
	demand(t, written, "relatedLocations", escaped)

	schema := officialSARIFSchema(t)
	validate := func(text string) error {
		log, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(log)
	}
	if err := validate(written); err != nil {
		t.Error(err)
	}
	if validate(strings.ReplaceAll(written, `"level": "note"`, `"level": "notice"`)) == nil {
		t.Error("the schema takes a level that SARIF does not have")
	}
}
