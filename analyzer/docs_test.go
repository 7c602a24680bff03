package analyzer_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/klint-dev/klint/analyzer"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/packs"
	"github.com/klint-dev/klint/analyzer/internal/peers"
	"github.com/klint-dev/klint/analyzer/internal/registry"
)

var update = flag.Bool("update", false, "rewrite the generated parts of docs/, or the corpus")

// TestGeneratedDocs keeps the text between <!-- NAME --> and <!-- end --> equal to what the code says.
func TestGeneratedDocs(t *testing.T) {
	for _, part := range []struct{ page, name, text string }{
		{"rules.md", "rules", rulesTable()},
		{"packs.md", packs.Security, packTable(packs.Security)},
		{"packs.md", packs.Resilience, packTable(packs.Resilience)},
		{"migrating.md", "replaced", peersTable("Rule", func(row peers.Row) string { return code(row.Rules) })},
		{"migrating.md", "left out", peersTable("Why", func(row peers.Row) string { return row.LeftOut })},
		{"references.md", "edges", edgesTable()},
		{"references.md", "producers", producersTable()},
	} {
		path := "../docs/" + part.page
		page, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		start := "<!-- " + part.name + ": written by `make docs` -->\n"
		before, rest, _ := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), start)
		written, after, found := strings.Cut(rest, "<!-- end -->")
		switch {
		case !found:
			t.Errorf("%s has no part %q", part.page, part.name)
		case *update:
			writeFiles(t, "../docs", map[string]string{part.page: before + start + part.text + "<!-- end -->" + after})
		case written != part.text:
			t.Errorf("the %s in %s are out of date: run `make docs`", part.name, part.page)
		}
	}
}

func table(header string, rows []string) string {
	return "| " + header + " |\n" + strings.Repeat("|---", strings.Count(header, "|")+1) + "|\n| " + strings.Join(rows, " |\n| ") + " |\n"
}

func rulesTable() string {
	var rows []string
	for _, rule := range analyzer.Rules() {
		if rule.Pack != "" {
			continue
		}
		rows = append(rows, fmt.Sprintf("[%s](../fixtures/%[1]s/README.md) | %s | %s | %s", rule.ID, rule.Severity, rule.Engine, rule.Summary))
	}
	return table("Rule | At worst | Engine | Finds", rows)
}

func packTable(name string) string {
	rules := analyzer.Rules()
	var rows []string
	for _, id := range packs.Named(name).Rules {
		rule := rules[slices.IndexFunc(rules, func(rule analyzer.Rule) bool { return rule.ID == id })]
		rows = append(rows, fmt.Sprintf("[%s](../fixtures/%[1]s/README.md) | %s", id, rule.Summary))
	}
	return table("Rule | Finds", rows)
}

// peersTable lists the rows for which the last column has something to say.
func peersTable(title string, last func(peers.Row) string) string {
	var rows []string
	for _, row := range peers.Rows() {
		if last(row) != "" {
			rows = append(rows, strings.Join([]string{code(row.KubeLinter), code(row.KubeScore), code(row.Polaris), last(row)}, " | "))
		}
	}
	return table("kube-linter | kube-score | Polaris | "+title, rows)
}

func code(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "`" + strings.Join(names, "`, `") + "`"
}

func TestPeersChecksLeadToRules(t *testing.T) {
	rules := analyzer.Rules()
	for _, row := range peers.Rows() {
		for _, id := range row.Rules {
			if !slices.ContainsFunc(rules, func(rule analyzer.Rule) bool { return rule.ID == id }) {
				t.Errorf("peers/checks.yaml names %q, which is no rule", id)
			}
		}
	}
}

func kindNames(all []kinds.GroupKind) string {
	var names []string
	for _, kind := range all {
		if kind != registry.PodSpec {
			names = append(names, kindName(kind))
		}
	}
	return cmp.Or(strings.Join(slices.Compact(names), ", "), "any pod spec")
}

// kindName keeps the group of a pattern, which says little without it.
func kindName(kind kinds.GroupKind) string {
	if strings.Contains(kind.Kind, "*") {
		return "`" + kind.Kind + "." + kind.Group + "`"
	}
	return kind.Kind
}

func edgesTable() string {
	var rows []string
	for _, edge := range append(slices.Clone(registry.Edges()), graph.ActionEdge()) {
		field := strings.Trim(edge.Path.String()+"."+edge.Name.String()+edge.Selector.String(), ".")
		field = strings.ReplaceAll(field, ".[", "[")
		var also []string
		if edge.Port != nil {
			also = append(also, "port")
		}
		if edge.Key.IsSet() {
			also = append(also, "key")
		}
		absent := "note"
		if edge.ExpectedInInput {
			absent = "warning"
		} else if edge.ExpectedBesideOthers {
			absent = "warning beside others"
		}
		rows = append(
			rows,
			fmt.Sprintf("%s | `%s` | %s | %s | %s | %s", kindNames(edge.From), field, edge.To.Kind, strings.Join(also, ", "), edge.Rule, absent),
		)
	}
	return table("From | Field | To | Also checked | Rule | If absent", rows)
}

func producersTable() string {
	var rows []string
	for _, producer := range registry.Producers() {
		rows = append(
			rows,
			fmt.Sprintf("`%s` | %s | %s", strings.TrimSuffix(producer.From.Kind+"."+producer.From.Group, "."), producer.Makes.Kind, producer.About),
		)
	}
	return table("Producer | Makes | Named", rows)
}
