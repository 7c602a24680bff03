package language

import (
	"flag"
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/klint-dev/klint/analyzer/internal/object"
)

func TestConstraints(t *testing.T) {
	for _, test := range []struct {
		constraint      string
		before, atLeast bool
	}{
		{"", false, false},
		{"not a version", false, false},
		{"2.16.1", true, false},
		{"= 2.17.0", false, true},
		{"~> 2.16.0", true, false},
		{"~> 2.16", false, false},
		{"~> 1", true, false},
		{">= 2.0, < 2.17", true, false},
		{"<= 2.17.0", false, false},
		{"> 2.17, != 3.0.0", false, true},
		{"3.0.0-pre1", false, true},
	} {
		provider := &object.Provider{Versions: ParseConstraint(test.constraint)}
		if before, atLeast := provider.Before("2.17.0"), provider.AtLeast("2.17.0"); before != test.before || atLeast != test.atLeast {
			t.Errorf("%q: surely before 2.17.0 is %t, and surely at least that is %t", test.constraint, before, atLeast)
		}
	}
}

func TestWithoutKeysTakesAnyKey(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		key := rapid.StringOf(rapid.SampledFrom([]rune(`a.[]"\é`))).Draw(t, "key")
		if got := WithoutKeys(fmt.Sprintf("module.m[%q].type.name[0]", key)); got != "module.m.type.name" {
			t.Fatalf("got %s", got)
		}
	})
}

func FuzzVariableFile(f *testing.F) {
	f.Add("port = 80\ntags = { a = [for x in [1] : x == 1] }\n", false)
	f.Add(`{"port": 80}`, true)
	f.Fuzz(func(t *testing.T, text string, isJSON bool) {
		name := "terraform.tfvars"
		if isJSON {
			name += ".json"
		}
		file := ParseVariableFile(name, text)
		if file.Fault != nil && (!file.Unreadable || file.Fault.At.File() != name) {
			t.Fatalf("the fault %+v is not that of an unreadable %s", file.Fault, name)
		}
	})
}
