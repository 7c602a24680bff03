package policy

import (
	"slices"
	"strings"
	"testing"

	"github.com/klint-dev/klint/analyzer/internal/tree"
)

func TestBuiltInPoliciesPassTheirRegoTests(t *testing.T) {
	tests, err := RunTests(t.Context(), tree.Overlay{}, []string{"../../../policies"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range tests {
		if test.Failed {
			t.Errorf("%s:%d: %s failed: %v\n%s", test.File, test.Line, test.Name, test.Err, test.Output)
		}
	}
	files, err := readEmbedded()
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		described, _ := file.metadata()
		testFile := strings.TrimSuffix(file.name, regoExtension) + "_test.rego"
		if described.Custom.ID != "" && !slices.ContainsFunc(tests, func(test Test) bool { return strings.HasSuffix(test.File, "/"+testFile) }) {
			t.Errorf("policies/%s has no test", testFile)
		}
	}
}

// A built-in policy is compiled only when its subject turns up, so nothing else would notice a broken one.
func TestBuiltInPoliciesCompile(t *testing.T) {
	policies, err := builtIn()
	if err != nil || len(policies) == 0 {
		t.Fatalf("got %d policies, error %v", len(policies), err)
	}
	for _, p := range policies {
		if _, err := p.program(); err != nil {
			t.Errorf("%s: %v", p.ID, err)
		}
		if p.Summary == "." || !slices.ContainsFunc(subjects, func(s subject) bool { return s.name == p.subject }) {
			t.Errorf("%s needs a title and a known subject; it has %q and %q", p.ID, p.Summary, p.subject)
		}
	}
}
