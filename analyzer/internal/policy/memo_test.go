package policy

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
)

// fieldChoices holds, for each field of the packs' subjects, values that decide some rule.
var fieldChoices = [][]string{
	{"kind", `"Deployment"`, `"Job"`},
	{"replicas", "0", "1", "2", `"[unknown]"`},
	{"autoscaled", "true", "false"},
	{"appliedReplicas", "2", "null"},
	{"init", "true", "false"},
	{"services", "0", "1"},
	{"budgets", "0", "1"},
	{"claims", "[]", "[null]"},
	{"podSecurityLevel", `""`, `"privileged"`},
	{"violations", "{}", `{"privileged": "a"}`, `{"procMount": "a", "sysctls": "b"}`, `{"sysctls": "c", "hostPorts": "d"}`},
	{"securityContext", "{}", `{"runAsUser": 0}`, `{"capabilities": {"drop": ["ALL"]}, "readOnlyRootFilesystem": true}`},
	{"container", `{"image": "a", "ports": [{"hostPort": 1}]}`, `{"image": "b:1", "resources": {"limits": {"memory": 1}}}`},
	{"pod", `{"containers": [{}]}`, `{"os": {"name": "windows"}, "hostNetwork": true}`, `{"serviceAccountName": "a"}`},
	{"spec", "{}", `{"minAvailable": 1}`, `{"maxUnavailable": 1}`},
}

func TestMemoGivesWhatEvaluationDoes(t *testing.T) {
	policies, err := builtIn()
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, p := range policies {
		if p.Pack == "" {
			continue
		}
		program, err := p.program()
		if err != nil || program.memo == nil {
			t.Fatalf("%s has no memo, with the error %v", p.ID, err)
		}
		for range 200 {
			fields := ast.NewObject()
			for _, choices := range fieldChoices {
				fields.Insert(ast.StringTerm(choices[0]), ast.MustParseTerm(choices[1+random.IntN(len(choices)-1)]))
			}
			input, data := ast.NewTerm(fields), &store{engine: &Engine{data: ast.NewObject()}}
			got, _ := p.evaluate(t.Context(), input, data)
			if want, err := p.ask(t.Context(), program, input, data); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%s on %s: got %v, want %v, error %v", p.ID, input, got, want, err)
			}
		}
	}
}
