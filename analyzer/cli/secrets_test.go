package cli_test

import (
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/klint-dev/klint/analyzer/internal/report"
)

// A planting is a folder with a secret at each MARKER, or in base64 at each ENCODED.
type planting map[string]string

func podWith(container string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers:\n    - name: app\n      image: web:1\n" +
		"      " + strings.ReplaceAll(container, "\n", "\n      ") + "\n"
}

func chartWith(values, template string) planting {
	return planting{"Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n", "values.yaml": values, "templates/web.yaml": template}
}

const (
	secretHead = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n"
	generated  = "resources:\n  - pod.yaml\nsecretGenerator:\n  - name: db\n"
	readsKey   = "env:\n  - name: A\n    valueFrom:\n      secretKeyRef:\n        name: db\n        key: absent"
	replaces   = "replacements:\n  - source: {kind: Secret, fieldPath: FIELD}\n    targets:\n      - select: {kind: Pod}\n" +
		"        fieldPaths: [metadata.labels.db, spec.serviceAccountName, spec.restartPolicy]\n        options: {create: true}\n"
	fluxHead = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata:\n  name: apps\nspec:\n" +
		"  path: ./FOLDER/apps\n  sourceRef: {kind: GitRepository, name: flux-system}\n"
)

// sources holds each place in which klint must know a secret. Slips are made in them.
func sources() map[string]planting {
	asksForKey := podWith(readsKey)
	copied := func(field string) string { return strings.Replace(replaces, "FIELD", field, 1) }
	return map[string]planting{
		"string-data": {"secret.yaml": secretHead + "stringData:\n  first: one\n  login: MARKER\n  last: two\n", "pod.yaml": asksForKey},
		"data":        {"secret.yaml": secretHead + "data:\n  login: ENCODED\n  last: dHdv\n", "pod.yaml": asksForKey},
		"block":       {"secret.yaml": secretHead + "stringData:\n  settings: |\n    login: MARKER\n    last: two\n"},
		"flow-data":   {"secret.yaml": secretHead + "stringData: {login: MARKER, last: two}\n", "pod.yaml": asksForKey},
		"variable":    {"pod.yaml": podWith("env:\n  - name: DB_PASSWORD\n    value: MARKER\n  - name: B\n    value: b")},
		"value-first": {"pod.yaml": podWith("env:\n  - value: MARKER\n    name: API_TOKEN")},
		"flow":        {"pod.yaml": podWith("env:\n  - {name: DB_PASSWORD, value: MARKER}\nports: 1")},
		"argument":    {"pod.yaml": podWith("args:\n  - --password=MARKER\n  - --verbose")},
		"flag":        {"pod.yaml": podWith("args:\n  - --password\n  - MARKER\n  - --verbose")},
		"url":         {"pod.yaml": podWith("env:\n  - name: DATABASE\n    value: postgres://shop:MARKER@db/shop")},
		"literal":     {"kustomization.yaml": generated + "    literals:\n      - LOGIN=MARKER\n      - B=b\n", "pod.yaml": asksForKey},
		"env-file":    {"kustomization.yaml": generated + "    envs:\n      - db.env\n", "db.env": "LOGIN=MARKER\nB=b\n", "pod.yaml": asksForKey},
		"as-envs":     {"kustomization.yaml": generated + "    envs:\n      - LOGIN=MARKER\n", "pod.yaml": asksForKey},
		"as-files":    {"kustomization.yaml": generated + "    files:\n      - login=MARKER\n", "pod.yaml": asksForKey},
		"file": {
			"kustomization.yaml": generated + "    files:\n      - login.txt\n" + copied(`"data.[login.txt]"`),
			"login.txt":          "MARKER\n", "pod.yaml": asksForKey,
		},
		"replacement": {
			"kustomization.yaml": "resources: [pod.yaml, secret.yaml]\n" + copied("stringData.login"),
			"secret.yaml":        secretHead + "stringData:\n  login: MARKER\n", "pod.yaml": asksForKey,
		},
		"patch": {
			"kustomization.yaml": "resources: [secret.yaml]\npatches:\n  - target: {kind: Secret}\n    patch: |\n" +
				"      - op: add\n        path: /stringData/login\n        value: MARKER\n",
			"secret.yaml": secretHead + "stringData:\n  a: b\n",
		},
		"remote": {"kustomization.yaml": "resources:\n  - https://shop:MARKER@git.example.com/base?ref=v1\n"},
		"values": chartWith(
			"db:\n  user: shop\n  password: MARKER\n  port: 5432\n",
			podWith("args: {{ .Values.db.password }}\ncommand: {{ .Values.db | toJson }}"),
		),
		"values-env": chartWith("env:\n  - name: DB_PASSWORD\n    value: MARKER\n",
			podWith("env:\n  {{- toYaml .Values.env | nindent 8 }}\nargs: {{ .Values.env | toJson | quote }}")),
		"template": chartWith("a: b\n", secretHead+"stringData:\n  a: {{ .Values.a }}\n  login: MARKER\n"),
		"post-build": {
			"flux.yaml":     fluxHead + "  postBuild:\n    substitute:\n      DB_PASSWORD: MARKER\n",
			"apps/pod.yaml": podWith("imagePullPolicy: ${DB_PASSWORD}\nenvFrom:\n  - configMapRef:\n      name: ${DB_PASSWORD}"),
		},
		"kubeconfig": {"kubeconfig": "apiVersion: v1\nkind: Config\ncurrent-context: a\nclusters:\n  - name: a\n    cluster:\n" +
			"      server: https://shop:MARKER@k8s.example.com\ncontexts:\n  - name: a\n    context: {cluster: a, user: a}\n" +
			"users:\n  - name: a\n    user:\n      token: MARKER\n"},
	}
}

// copies holds the ways in which a template passes a password on to where it is refused.
func copies() map[string]planting {
	plantings := map[string]planting{}
	for i, expression := range []string{
		"$p", "b64enc $p", "b64enc (b64enc $p)", `b64enc (print "shop:" $p)`, `b64enc (print "a" $p "b")`, "upper $p", "lower $p",
		"trunc 10 $p", "trunc -10 $p", "urlquery $p", "toJson $p", `print "db" $p "x"`, `print (repeat 190 "x") $p`,
	} {
		for j, use := range []string{
			"{{ fail $v }}", "{{ range $v }}{{ end }}", `{{ tpl (print "{{" $v "}}") . }}`, "{{ include $v . }}",
			podWith("args: {{ quote $v }}\n{{ quote $v }}: 1\nenvFrom:\n  - secretRef:\n      name: {{ quote $v }}"),
			"apiVersion: v1\nkind: Service\nmetadata:\n  name: {{ quote $v }}\nspec:\n  selector: {app: {{ quote $v }}}\n",
		} {
			template := "{{- $p := .Values.auth.apiKey }}{{ $v := " + expression + " }}\n" + use
			plantings[fmt.Sprintf("copy-%d-%d", i, j)] = chartWith("auth:\n  apiKey: 'MARKER'\n", template)
		}
	}
	return plantings
}

// slips change one line. None takes away what shows that the value is a secret.
var slips = []struct{ pattern, replacement string }{
	{`: `, ":"}, {`: `, " "}, {`: `, "="}, {`: `, " = "}, {`: `, ": : "}, {`:$`, ""}, {`=`, ": "}, {`=`, ":"}, {`=`, " "}, {`=`, " = "},
	{`^`, " "}, {`^`, "  "}, {`^ `, ""}, {`^  `, ""}, {`^ *`, ""}, {`^ *`, "\t"}, {`^( *)`, "$1- "}, {`- `, ""}, {`- `, "  "}, {`- `, "-"},
	{`^.*$`, "$0\n$0"}, {`$`, ":"}, {`$`, ": x"}, {`$`, `"`}, {`$`, ","}, {`\}$`, ""}, {`\|$`, ""},
	{`value`, "valeu"}, {`value`, "Value"}, {`value`, "valueFrom"}, {`literals`, "literal"}, {`ata:`, "atas:"}, {`^LOGIN`, "export LOGIN"},
	{`MARKER`, "@$0"}, {`MARKER`, `"$0`}, {`MARKER`, "'$0"}, {`MARKER`, "*$0"}, {`MARKER`, "!$0 x"}, {`MARKER`, "%$0"}, {`MARKER`, "[$0]"},
	{`MARKER`, "{$0}"}, {`MARKER`, "{{$0}}"}, {`MARKER`, `"x\q$0"`}, {`MARKER`, `"x"$0"`}, {`MARKER`, "x: $0"}, {`MARKER`, "x,$0"},
	{`MARKER`, "x/$0"}, {`MARKER`, "x@$0"}, {`MARKER`, "x#$0"}, {`MARKER`, "x=$0"}, {`MARKER`, "|$0"}, {`MARKER|ENCODED`, "x\n$0"},
	{`ENCODED`, "MARKER!"},
}

// slipped gives each planting that one slip makes, on the line of the secret or beside it.
func slipped(whole planting) (plantings []planting) {
	holdsSecret := regexp.MustCompile(`MARKER|ENCODED`).MatchString
	for _, name := range slices.Sorted(maps.Keys(whole)) {
		lines := strings.Split(whole[name], "\n")
		for i, line := range lines {
			if line == "" || !holdsSecret(strings.Join(lines[max(0, i-1):min(len(lines), i+2)], "")) {
				continue
			}
			for _, slip := range slips {
				pattern := regexp.MustCompile(slip.pattern)
				match := pattern.FindStringSubmatchIndex(line)
				if match == nil {
					continue
				}
				changed := slices.Clone(lines)
				changed[i] = line[:match[0]] + string(pattern.ExpandString(nil, slip.replacement, line, match)) + line[match[1]:]
				files := maps.Clone(whole)
				files[name] = strings.Join(changed, "\n")
				plantings = append(plantings, files)
			}
		}
	}
	return plantings
}

// newMarker makes a password in one of the styles that people and generators use.
func newMarker(random *rand.Rand) string {
	pick := func(count int, from string) string {
		picked := make([]byte, count)
		for i := range picked {
			picked[i] = from[random.IntN(len(from))]
		}
		return string(picked)
	}
	const lower, upper, digits = "bcdfghjkmnpqvwxz", "BCDFGHJKMNPQVWXZ", "0123456789"
	switch random.IntN(4) {
	case 0:
		return pick(6, lower) + pick(1, upper) + pick(4, lower) + pick(4, digits)
	case 1:
		return pick(14, lower)
	case 2:
		return pick(4, lower) + "!" + pick(3, upper) + "$" + pick(2, digits) + pick(4, lower)
	}
	return pick(1, lower) + pick(30, lower+upper+digits)
}

const shortestLeak = 7

// piecesOf lists what must not be printed: each stretch of the marker, and of its base64 in each alignment.
func piecesOf(marker string) (pieces []string) {
	forms := []string{marker}
	for skipped := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString([]byte(marker[skipped:]))
		forms = append(forms, encoded, base64.RawStdEncoding.EncodeToString([]byte(encoded)))
	}
	for _, form := range forms {
		for i := 0; i+shortestLeak <= len(form); i++ {
			// Digits alone may well be part of a fingerprint.
			if piece := strings.ToLower(form[i : i+shortestLeak]); strings.Trim(piece, "0123456789abcdef") != "" {
				pieces = append(pieces, piece)
			}
		}
	}
	return pieces
}

var secretsSeed = flag.Uint64("secrets-seed", 13, "the seed from which TestNoSlipPrintsASecret makes its passwords")

func TestNoSlipPrintsASecret(t *testing.T) {
	random := rand.New(rand.NewPCG(*secretsSeed, 1))
	plantings := copies()
	for name, whole := range sources() {
		plantings[name] = whole
		for i, files := range slipped(whole) {
			plantings[fmt.Sprintf("%s-%d", name, i)] = files
		}
	}
	s := newScratch(t)
	folderOf := map[string]string{}
	for _, folder := range slices.Sorted(maps.Keys(plantings)) {
		marker := newMarker(random)
		fill := strings.NewReplacer("MARKER", marker, "ENCODED", base64.StdEncoding.EncodeToString([]byte(marker)), "FOLDER", folder)
		for name, content := range plantings[folder] {
			// Objects of one name in one namespace would be taken for copies of each other.
			content = strings.Replace(content, "metadata:\n", "metadata:\n  namespace: "+folder+"\n", 1)
			s.write(filepath.Join(folder, name), fill.Replace(content))
		}
		for _, piece := range piecesOf(marker) {
			folderOf[piece] = folder
		}
	}

	reports := t.TempDir()
	s.env = append(s.env, "GITHUB_STEP_SUMMARY="+filepath.Join(reports, "summary"))
	arguments := []string{"check", "--notes", "--verbose", "--format", "github"}
	for _, format := range report.FormatNames() {
		arguments = append(arguments, "--output", format+"="+filepath.Join(reports, format))
	}
	outputs := []string{s.run(1, "klint", arguments...), s.run(0, "klint", "graph", "--format", "json")}
	for _, format := range append(report.FormatNames(), "summary") {
		outputs = append(outputs, contentOf(t, reports, format))
	}

	leaks := map[string]string{}
	for line := range strings.Lines(strings.Join(outputs, "\n")) {
		lower := strings.ToLower(line)
		for i := 0; i+shortestLeak <= len(lower); i++ {
			if folder, leaked := folderOf[lower[i:i+shortestLeak]]; leaked {
				leaks[folder] = line
			}
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(leaks)) {
		t.Errorf("%s prints its secret in: %s%s", folder, leaks[folder], plantings[folder].aroundSecret())
	}

	var result report.Report
	if err := json.Unmarshal([]byte(contentOf(t, reports, "json")), &result); err != nil {
		t.Fatal(err)
	}
	reported := map[string]bool{}
	for _, found := range result.Findings {
		folder, _, _ := strings.Cut(found.File, "/")
		reported[folder] = true
	}
	t.Logf("%d of %d folders have a finding", len(reported), len(plantings))
	if len(reported) < len(plantings)/2 {
		t.Error("too few of the slips are reported for the test to show anything")
	}
}

func (p planting) aroundSecret() string {
	around := regexp.MustCompile(`(.*\n)?.*(MARKER|ENCODED).*(\n.*)?`)
	var found []string
	for _, name := range slices.Sorted(maps.Keys(p)) {
		found = append(found, around.FindAllString(p[name], -1)...)
	}
	return fmt.Sprintf("%q", found)
}
