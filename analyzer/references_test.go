package analyzer_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/klint-dev/klint/analyzer"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/rules/validity"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// tree is a manifest under construction.
type tree = map[string]any

var pathStep = regexp.MustCompile(`\[[^\]]+\]|[^.\[]+(\[\])?`)

// stepsOf splits a path of the registry. The step for any depth becomes two levels.
func stepsOf(path string) []string {
	steps := pathStep.FindAllString(strings.ReplaceAll(path, "**", "some.where"), -1)
	for i, step := range steps {
		if step[0] == '[' {
			steps[i] = strings.Trim(step, "[]")
		}
	}
	return steps
}

// put sets a value at a path of the registry, and returns the map that holds it.
func put(root tree, path string, content any) tree {
	steps := stepsOf(path)
	holder := descend(root, steps[:len(steps)-1]...)
	key, isList := strings.CutSuffix(steps[len(steps)-1], "[]")
	holder[key] = content
	if isList {
		holder[key] = []any{content}
	}
	return holder
}

// meet makes each of the conditions hold by its first choice.
func meet(holder tree, conditions registry.Conditions) {
	for _, condition := range conditions {
		if choice := condition.Value[0]; choice != nil {
			put(holder, condition.Key.String(), anyFitting(string(*choice)))
		}
	}
}

func anyFitting(pattern string) string { return strings.ReplaceAll(pattern, "*", "X") }

func descend(node tree, steps ...string) tree {
	for _, step := range steps {
		key, isList := strings.CutSuffix(step, "[]")
		switch {
		case key == "":
		case isList:
			node[key] = []tree{{}}
			node = node[key].([]tree)[0]
		default:
			if node[key] == nil {
				node[key] = tree{}
			}
			node = node[key].(tree)
		}
	}
	return node
}

func newObject(kind kinds.GroupKind, name, namespace string) tree {
	kind = kinds.GroupKind{Group: strings.ToLower(anyFitting(kind.Group)), Kind: anyFitting(kind.Kind)}
	o := tree{"apiVersion": strings.TrimPrefix(kind.Group+"/v1", "/"), "kind": kind.Kind, "metadata": tree{"name": name}}
	if registry.Namespaced(kind) {
		put(o, "metadata.namespace", namespace)
	}
	return o
}

// link is one row of the table made real: a referrer, and a target that fits.
type link struct {
	edge            *registry.Edge
	from            kinds.GroupKind
	name, namespace string
}

// fault is a way to break a link.
type fault string

const (
	healthy   fault = ""
	misspelt  fault = "misspelt name or label"
	wrongPort fault = "wrong port"
	wrongKey  fault = "wrong key"
)

const servicePort, podPort, strayPort, strayKey = 8100, 8200, 8999, "stray-key"

func (l link) faults() []fault {
	faults := []fault{misspelt}
	if l.edge.Port != nil {
		faults = append(faults, wrongPort)
	}
	if l.edge.Key.IsSet() {
		faults = append(faults, wrongKey)
	}
	return faults
}

func (l link) misspeltName() string { return strings.Replace(l.name, "target", "tagret", 1) }

// want gives the rule that must report the fault, and text that only its line holds.
func (l link) want(broken fault) (rule, text string) {
	switch {
	case broken == wrongPort:
		return "backend-port", fmt.Sprint(strayPort)
	case broken == wrongKey:
		return "missing-key", strayKey
	case l.edge.Selector.IsSet():
		return l.edge.Rule, l.edge.Selector.String() + ":"
	}
	return l.edge.Rule, l.misspeltName()
}

func (l link) referrer(broken fault) tree {
	o := newObject(l.from, strings.Replace(l.name, "target", "user", 1), l.namespace)
	start := o
	if template, isWorkload := registry.PodTemplate(l.from); isWorkload && l.edge.From[0] == registry.PodSpec {
		start = descend(o, append(strings.Split(template.String(), "."), "spec")...)
	}
	holder := descend(start, stepsOf(l.edge.Path.String())...)
	meet(holder, l.edge.When)
	name, port, key := l.name, servicePort, "setting"
	if l.edge.Port != nil && l.edge.Port.OfPod {
		port = podPort
	}
	switch broken {
	case misspelt:
		name = l.misspeltName()
	case wrongPort:
		port = strayPort
	case wrongKey:
		key = strayKey
	case healthy:
	}
	switch {
	case l.edge.PlainSelector:
		put(holder, l.edge.Selector.String(), tree{"app": name})["ports"] = []tree{{"port": servicePort}}
	case l.edge.Selector.IsSet():
		put(holder, l.edge.Selector.String()+".matchLabels", tree{"app": name})
	case l.edge.Form == registry.SlashForm:
		put(start, l.edge.Path.String(), l.namespace+"/"+name)
	case l.edge.Form == registry.TraefikForm:
		put(holder, l.edge.Name.String(), "other@file,"+l.namespace+"-"+name+"@kubernetescrd")
	default:
		put(holder, l.edge.Name.String(), name)
		holder["path"] = "/" + l.name
	}
	if l.edge.Kind.IsSet() {
		put(holder, l.edge.Kind.String(), l.edge.To.Kind)
	}
	if l.edge.Group.IsSet() {
		put(holder, l.edge.Group.String(), l.edge.To.Group)
	}
	if l.edge.Namespace.IsSet() {
		put(holder, l.edge.Namespace.String(), l.namespace)
	}
	if l.edge.Key.IsSet() {
		put(holder, l.edge.Key.String(), key)
	}
	if l.edge.Port != nil {
		if l.edge.Port.In.IsSet() {
			holder = descend(o, strings.Split(l.edge.Port.In.String(), ".")...)
		}
		put(holder, l.edge.Port.Number.String(), port)
	}
	return o
}

func (l link) target() tree {
	o := newObject(l.edge.To, l.name, l.namespace)
	put(o, "metadata.labels", tree{"app": l.name})
	put(o, "data", tree{"setting": "b24="})
	if l.edge.To == kinds.Service {
		put(o, "spec.ports", []tree{{"port": servicePort, "targetPort": podPort}})
	}
	return o
}

var workloadKinds = []kinds.GroupKind{
	kinds.Pod,
	kinds.Deployment,
	kinds.StatefulSet,
	kinds.DaemonSet,
	kinds.Job,
	{Group: "batch", Kind: "CronJob"},
	kinds.Rollout,
}

// drawLinks makes the rows with these numbers real.
func drawLinks(t *rapid.T, rows []int) []link {
	var links []link
	for _, i := range rows {
		edge := registry.Edges()[i]
		from := edge.From
		if from[0] == registry.PodSpec {
			from = workloadKinds
		}
		links = append(links, link{
			edge, rapid.SampledFrom(from).Draw(t, "referrer"), fmt.Sprintf("target-%d", i),
			rapid.SampledFrom([]string{"shop", "billing"}).Draw(t, "namespace"),
		})
	}
	return links
}

// judge scatters the documents over a few files in a drawn order, and returns the findings with their lines' text.
func judge(t *rapid.T, objects []tree) (findings []analyzer.Finding, lines []string) {
	files := map[string]string{}
	for _, o := range rapid.Permutation(objects).Draw(t, "order") {
		text, err := yaml.Marshal(o)
		if err != nil {
			t.Fatal(err)
		}
		files[rapid.SampledFrom([]string{"a.yaml", "b.yaml", "more/c.yaml"}).Draw(t, "file")] += "---\n" + string(text)
	}
	dir, err := os.MkdirTemp("", "klint")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	writeFiles(t, dir, files)
	// The objects have only the fields of their references, so the server's verdict on them is beside the point,
	// and the deployers among them have nothing to render.
	findings = check(t, analyzer.Options{Dir: dir, Disable: append(validityRules(), "render-failed")}).Findings
	for _, found := range findings {
		lines = append(lines, strings.Split(files[found.File], "\n")[found.Line-1])
	}
	return findings, lines
}

func validityRules() (ids []string) {
	for _, rule := range validity.Rules() {
		ids = append(ids, rule.ID)
	}
	return ids
}

// build breaks the first link.
func build(links []link, broken fault) []tree {
	var objects []tree
	for _, l := range links {
		objects = append(objects, l.referrer(broken), l.target())
		broken = healthy
	}
	return objects
}

// seeded makes a property test quick and repeatable, unless -rapid.* flags say otherwise.
func seeded(t *testing.T, checks int, property func(*rapid.T)) {
	settings := map[string]string{"rapid.seed": "1", "rapid.checks": fmt.Sprint(checks), "rapid.nofailfile": "true", "rapid.shrinktime": "0s"}
	for name, setting := range settings {
		if given := flag.Lookup(name); given.Value.String() == given.DefValue {
			if err := given.Value.Set(setting); err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = given.Value.Set(given.DefValue) })
		}
	}
	rapid.Check(t, property)
}

func TestHealthyApplicationIsSilent(t *testing.T) {
	seeded(t, 10, func(t *rapid.T) {
		rows := make([]int, len(registry.Edges()))
		for i := range rows {
			rows[i] = i
		}
		findings, _ := judge(t, build(drawLinks(t, rows), healthy))
		for _, found := range findings {
			t.Error(describe(found))
		}
	})
}

func TestOneBrokenEdgeGivesOneFindingInAnyOrder(t *testing.T) {
	for row, edge := range registry.Edges() {
		for _, broken := range (link{edge: edge}).faults() {
			t.Run(
				fmt.Sprintf("%s %s.%s %s", kindNames(edge.From), edge.Path, cmp.Or(edge.Name.String(), edge.Selector.String()), broken),
				func(t *testing.T) {
					seeded(t, 1, func(t *rapid.T) {
						other := rapid.IntRange(0, len(registry.Edges())-1).Filter(func(i int) bool { return i != row })
						others := rapid.SliceOfNDistinct(other, 6, 6, rapid.ID).Draw(t, "others")
						links := drawLinks(t, append([]int{row}, others...))
						objects := build(links, broken)
						findings, lines := judge(t, objects)
						rule, text := links[0].want(broken)
						if len(findings) != 1 || findings[0].Rule != rule || findings[0].Severity != "error" || !strings.Contains(lines[0], text) {
							t.Fatalf("want one %s error on the line with %q, got %+v on %q", rule, text, findings, lines)
						}
						again, _ := judge(t, objects)
						if len(again) != 1 || again[0].Message != findings[0].Message || again[0].Help != findings[0].Help {
							t.Fatalf("another order gives %+v, not %+v", again, findings)
						}
					})
				},
			)
		}
	}
}

// producerOf makes an object from which a row's controller makes something, and gives the name of that.
func producerOf(row *registry.Producer) (producer tree, made string) {
	const name = "maker"
	producer = newObject(row.From, name, "shop")
	meet(producer, row.WhenAny[:min(len(row.WhenAny), 1)])
	holder := descend(producer, stepsOf(row.Path.String())...)
	put(holder, row.Name[0].String(), name)
	if row.Kind.IsSet() {
		put(holder, row.Kind.String(), row.Makes.Kind)
	}
	return producer, value.Fill(strings.NewReplacer("{name}", name, "{producer}", name).Replace(row.Formats[0]), "1")
}

func TestEachProducerSuppliesItsTarget(t *testing.T) {
	for _, row := range registry.Producers() {
		producer, made := producerOf(row)
		configuration := fmt.Sprintf("{version: 1, references: [{from: [User.example.com], name: spec.name, to: %s}]}",
			strings.TrimSuffix(row.Makes.Kind+"."+row.Makes.Group, "."))
		user := newObject(kinds.GroupKind{Group: "example.com", Kind: "User"}, "user", "shop")
		put(user, "spec.name", made)
		isAbsent := func(objects ...tree) bool {
			text, err := yaml.Marshal(tree{"apiVersion": "v1", "kind": "List", "items": objects})
			if err != nil {
				t.Fatal(err)
			}
			dir := t.TempDir()
			writeFiles(t, dir, map[string]string{".klint.yaml": configuration, "all.yaml": string(text)})
			return slices.ContainsFunc(check(t, analyzer.Options{Dir: dir, Disable: validityRules()}).Findings, func(f analyzer.Finding) bool {
				return f.Rule == registry.ReferenceRule && strings.HasPrefix(f.Object, "User/")
			})
		}
		if !isAbsent(user) || isAbsent(user, producer) {
			t.Errorf("the %s %q does not come and go with its %s", row.Makes.Kind, made, row.From.Kind)
		}
	}
}
