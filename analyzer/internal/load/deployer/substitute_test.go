package deployer

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/envsubst"
	"sigs.k8s.io/yaml"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Flux substitutes in the text of a whole object, and klint in each value, so that positions are kept.
func TestSubstitutingEachValueEqualsSubstitutingTheObject(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	contents := []string{"web", "4", "true", "1.50", "", "[a, b]", "{a: b}", `"7"`, "a b", "*.example.com", "a: b", "two\nlines"}
	pieces := []string{
		"${A}", "${B}", "${C:=80}", "${A:-d}", "$${A}", "$A", "${A^^}", "${#A}", "${A:1:2}", "${A: -9}", "${A:9:-9}", "${B/e/o}",
		"${A%b}", "${a.b}", "x", "-", "1", " ", "\n", ": ", "'",
	}
	for range 3000 {
		given := map[string]string{"A": contents[random.IntN(len(contents))], "B": contents[random.IntN(len(contents))]}
		var parts []string
		for range 1 + random.IntN(3) {
			parts = append(parts, pieces[random.IntN(len(pieces))])
		}
		text := strings.Join(parts, "")
		written, err := yaml.Marshal(map[string]string{"field": text})
		if err != nil {
			t.Fatal(err)
		}
		v := &variables{deployer: object.New(nil), values: map[string]*value.Node{}, complete: true}
		for name, content := range given {
			v.values[name] = new(value.NewString(content, source.Span{}))
		}
		unit := &object.Unit{}
		unit.Add(object.New(parse.Documents("a.yaml", string(written))[0].Root))
		v.substituteIn(unit)

		substituted, err := envsubst.Eval(string(written), func(name string) (string, bool) {
			content, defined := given[name]
			return strings.ReplaceAll(content, "\n", ""), defined
		})
		var want []byte
		if err == nil {
			want, err = yaml.YAMLToJSON([]byte(substituted))
		}
		got, _ := yaml.YAMLToJSON([]byte(build.JSON(unit.Objects[0].Root)))
		if (err != nil) != (len(unit.Faults) > 0) || err == nil && string(got) != string(want) {
			t.Errorf("%q with %q: got %s and %d faults, want %s and the error %v", text, given, got, len(unit.Faults), want, err)
		}
	}
}
