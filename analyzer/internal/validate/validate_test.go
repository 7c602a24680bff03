package validate

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"pgregory.net/rapid"

	"github.com/klint-dev/klint/analyzer/internal/catalogue"
	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/value"
	"github.com/klint-dev/klint/analyzer/internal/world"
)

var (
	// application is a typical set of five objects.
	//go:embed testdata/application.yaml
	application string
	// tangled holds valid objects whose fields depend on each other.
	//go:embed testdata/tangled.yaml
	tangled string
)

func unitOf(text string) *object.Unit {
	unit := &object.Unit{Format: object.Manifest}
	unit.Add(manifest.Read(parse.Documents("in.yaml", text), true).Objects...)
	return unit
}

func validatorFor(tb testing.TB, version string, unit *object.Unit) *Validator {
	tb.Helper()
	v, err := New(&config.Settings{KubernetesVersion: version}, world.New([]*object.Unit{unit}, nil, nil), nil, &catalogue.Set{})
	if err != nil {
		tb.Fatal(err)
	}
	return v
}

func check(tb testing.TB, unit *object.Unit) []finding.Finding {
	tb.Helper()
	return validatorFor(tb, "", unit).Check(tb.Context(), unit).Findings
}

func summary(findings []finding.Finding) string {
	var lines []string
	for _, found := range findings {
		lines = append(lines, fmt.Sprintf("%d %s %s", found.At.Line, found.Severity, found.Rule))
	}
	return strings.Join(lines, ", ")
}

// An upgrade of the libraries may bring a kind that groups.go or strategies.go lacks.
func TestEveryKindOfTheNewestVersionIsJudged(t *testing.T) {
	for _, api := range kinds.APIs() {
		if !api.In(kinds.Newest) {
			continue
		}
		kind := schema.FromAPIVersionAndKind(api.APIVersion, api.Kind)
		var known bool
		if err := asServer(kinds.Newest, kind.Group, func() { known = legacyscheme.Scheme.Recognizes(kind) }); err != nil || !known {
			t.Errorf("%s has no type (%v)", kind, err)
		}
		unstored := strings.HasSuffix(api.Kind, "Review") || api.Kind == "Binding" || api.Kind == "ComponentStatus"
		if unstored {
			continue
		}
		var refused bool
		for _, found := range check(t, unitOf(fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: a/b}", api.APIVersion, api.Kind))) {
			refused = refused || found.Rule == InvalidField && found.Severity == finding.Error
			if strings.Contains(found.Message, "could not be validated") {
				t.Errorf("%s: %s", kind, found.Message)
			}
		}
		if !refused {
			t.Errorf("%s accepts a name with a slash", kind)
		}
	}
}

// replaced returns a copy of a tree with another value at the path.
func replaced(node *value.Node, at path, content value.Node) *value.Node {
	if len(at) == 0 {
		return &content
	}
	child := *replaced(at[0].in(node), at[1:], content)
	if !at[0].item {
		return node.With(value.Field(at[0].key, at[0].in(node).KeySpan(), child))
	}
	var items []value.Node
	for item := range node.Items() {
		items = append(items, *item)
	}
	items[at[0].index] = child
	list := value.NewList(items, node.Span())
	return &list
}

func fieldsOf(o *object.Object) (all []path) {
	path(nil).walk(o.Root, func(at path, _ *value.Node) { all = append(all, append(path{}, at...)) })
	return all
}

func checkRoot(t *testing.T, v *Validator, home *object.Unit, root *value.Node) []finding.Finding {
	unit := &object.Unit{Format: object.Manifest}
	unit.Add(object.New(root))
	// The validator knows the CRDs of the unit that the object was taken from.
	unit.Objects[0].Unit = home
	findings := v.Check(t.Context(), unit).Findings
	finding.Scrub(findings, unit.Secrets())
	return findings
}

func TestAnOpenValueCausesNoFinding(t *testing.T) {
	unit := unitOf(application + "---\n" + tangled)
	v := validatorFor(t, "", unit)
	if found := v.Check(t.Context(), unit).Findings; len(found) > 0 {
		t.Fatalf("the objects are not valid: %s", found[0].Message)
	}
	for _, o := range unit.Objects {
		for _, at := range fieldsOf(o) {
			span := o.Root.Span()
			for _, open := range []value.Node{value.NewUnknown(span), value.NewString("${NAME}", span), value.NewString("<your value>", span)} {
				for _, found := range checkRoot(t, v, unit, replaced(o.Root, at, open)) {
					t.Errorf("%q at %s: %s", &open, at, found.Message)
				}
			}
		}
	}
}

func TestSeveralUnknownValuesCauseNoFinding(t *testing.T) {
	unit := unitOf(application + "---\n" + tangled)
	v := validatorFor(t, "", unit)
	rapid.Check(t, func(r *rapid.T) {
		o := unit.Objects[rapid.IntRange(0, len(unit.Objects)-1).Draw(r, "object")]
		root := o.Root
		for _, at := range rapid.SliceOfN(rapid.SampledFrom(fieldsOf(o)), 2, 6).Draw(r, "fields") {
			if at.exists(root) {
				root = replaced(root, at, value.NewUnknown(root.Span()))
			}
		}
		for _, found := range checkRoot(t, v, unit, root) {
			r.Error(found.Message)
		}
	})
}

func TestASecretValueIsNeverQuoted(t *testing.T) {
	unit := unitOf(application + "---\n" + tangled)
	v := validatorFor(t, "", unit)
	refused := 0
	for _, o := range unit.Objects {
		for _, at := range fieldsOf(o) {
			secret := value.NewString("hunter2 \"Sesame\"/..", o.Root.Span())
			secret.MarkSecret()
			for _, found := range checkRoot(t, v, unit, replaced(o.Root, at, secret)) {
				refused++
				if text := found.Message + found.Help + found.Target; strings.Contains(text, "hunter2") || strings.Contains(text, "Sesame") {
					t.Errorf("%s: %s", at, text)
				}
			}
		}
	}
	if refused == 0 {
		t.Error("no value was refused")
	}
}

func TestVersionsAreJudgedAtOnce(t *testing.T) {
	// A Service's name may start with a digit from 1.36 on.
	const service = "---\napiVersion: v1\nkind: Service\nmetadata: {name: 3scale}\nspec: {ports: [{port: 80}]}\n"
	const copies = 100
	var runs sync.WaitGroup
	for version, want := range map[string]int{"1.25": copies, "1.34": copies, "1.36": 0, "": 0} {
		unit := unitOf(strings.Repeat(service, copies))
		v := validatorFor(t, version, unit)
		runs.Go(func() {
			if got := len(v.Check(t.Context(), unit).Findings); got != want {
				t.Errorf("version %q: %d findings, want %d", version, got, want)
			}
		})
	}
	runs.Wait()
}

func TestRolesAndFormats(t *testing.T) {
	const (
		partial = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  replicas: two\n  pause: true\n  $patch: merge\n"
		removed = "apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: {name: a}"
		unnamed = "apiVersion: v1\nkind: ConfigMap\nmetadata: {}"
	)
	for name, c := range map[string]struct {
		text, resource string
		role           object.Role
		format         object.Format
		want           string
	}{
		"fragment":             {text: partial, role: object.Fragment, want: "5 error invalid-field, 6 error unknown-field"},
		"external":             {text: partial, role: object.External},
		"opaque":               {text: removed, role: object.Opaque},
		"typed in state":       {text: partial, format: object.TerraformState, resource: "kubernetes_deployment_v1"},
		"manifest in state":    {text: unnamed, format: object.TerraformState, resource: "kubernetes_manifest", want: "3 error invalid-field"},
		"removed in state":     {text: removed, format: object.TerraformState, resource: "kubernetes_cron_job", want: "1 warning removed-api"},
		"removed in plan":      {text: removed, format: object.TerraformPlan, resource: "kubernetes_cron_job", want: "1 error removed-api"},
		"yet to be auto-named": {text: unnamed, format: object.PulumiPreview},
		"Pulumi's schema keys": {
			text: strings.ReplaceAll(tangled, "x-kubernetes-validations", "x_kubernetes_validations"), format: object.PulumiPreview,
		},
	} {
		unit := unitOf(c.text)
		unit.Format, unit.Objects[0].Role = c.format, c.role
		if c.resource != "" {
			unit.Objects[0].Resource = &object.Resource{Type: c.resource}
		}
		if got := summary(check(t, unit)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAPanicIsContained(t *testing.T) {
	unit := unitOf("apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {key: opensesame}")
	ov := &objectValidator{object: unit.Objects[0], version: kinds.Newest}
	ov.contain(func() error { return asServer(kinds.Oldest, "", func() { panic("choked on opensesame") }) })
	finding.Scrub(ov.findings, unit.Secrets())
	if got := summary(ov.findings); got != "2 warning invalid-field" || !strings.HasSuffix(ov.findings[0].Message, "choked on [secret]") {
		t.Errorf("got %s: %v", got, ov.findings)
	}
	if found := check(t, unit); len(found) > 0 {
		t.Errorf("the next object got %s", found[0].Message)
	}
}

func TestACRDIsCompiledOnceAndOnDemand(t *testing.T) {
	first, second := unitOf(tangled), unitOf(tangled)
	v, err := New(&config.Settings{}, world.New([]*object.Unit{first, second}, nil, nil), nil, &catalogue.Set{})
	if err != nil {
		t.Fatal(err)
	}
	count := func() (versions int) {
		for _, definitions := range v.crdsOf("", first.Objects[0]).byKind {
			for _, d := range definitions {
				d.compiled.Range(func(_, _ any) bool { versions++; return true })
			}
		}
		return versions
	}
	before := count()
	v.Check(t.Context(), first)
	v.Check(t.Context(), second)
	if before != 0 || count() != 1 {
		t.Errorf("%d versions compiled before any object and %d after, want 0 and 1", before, count())
	}
}

func TestFaultsOfOneObjectAreBounded(t *testing.T) {
	var text strings.Builder
	text.WriteString("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n")
	for i := range 20 * maxFaults {
		fmt.Fprintf(&text, "  number%d: 1\n  a/%d: text\n", i, i)
	}
	// Under metadata, the same keys are unknown fields.
	for _, manifest := range []string{text.String(), strings.Replace(text.String(), "{name: a}\ndata:", "", 1)} {
		found := check(t, unitOf(manifest))
		if len(found) != maxFaults || !strings.Contains(found[maxFaults-1].Help, "more faults") {
			t.Errorf("got %d findings", len(found))
		}
	}
}

func FuzzCheck(f *testing.F) {
	for document := range strings.SplitSeq(application, "---\n") {
		f.Add(document)
	}
	f.Add(tangled)
	f.Add("apiVersion: v1\nkind: LimitRange\nmetadata: {name: a}\nspec: {limits: [{type: Pod, max: {cpu: '1e-999999999'}}]}")
	f.Fuzz(func(t *testing.T, text string) {
		for _, found := range check(t, unitOf(text)) {
			if found.At.Line == 0 || strings.Contains(found.Message, "code failed on it") {
				t.Errorf("%s: %s", found.At, found.Message)
			}
		}
	})
}

// BenchmarkApplication gives the cost of one object when run with -cpu 1.
func BenchmarkApplication(b *testing.B) {
	unit := unitOf(application)
	v := validatorFor(b, "", unit)
	for b.Loop() {
		if found := v.Check(b.Context(), unit).Findings; len(found) > 0 {
			b.Fatal(found[0].Message)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(unit.Objects)), "µs/object")
}
