package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klint-dev/klint/analyzer/internal/testkit"
)

const (
	shopService = `apiVersion: v1
kind: Service
metadata:
  name: shop
spec:
  selector:
    app: shop
  ports:
    - port: 80
`
	shopPod = `apiVersion: v1
kind: Pod
metadata: {name: shop, labels: {app: shop}}
spec:
  containers: [{name: shop, image: "shop:1", ports: [{containerPort: 80}]}]
`
	// The line of the backend has a character that takes two units of UTF-16.
	shopIngress = `{apiVersion: networking.k8s.io/v1, kind: Ingress,
 metadata: {name: shop, annotations: {note: "größer 🙂"}}, spec: {defaultBackend: {service: {name: shop, port: {number: 80}}}}}
`
	backendUnit = 99
)

func newShop(t *testing.T) *scratch {
	s := newScratch(t)
	s.write(".klint.yaml", "version: 1\n")
	s.write("my shop/service.yaml", shopService)
	s.write("my shop/pod.yaml", shopPod)
	s.write("my shop/ingress.yaml", shopIngress)
	return s
}

func (s *scratch) startEditor() *testkit.Editor {
	server := exec.Command("klint", "lsp")
	server.Dir, server.Env = s.dir, s.env
	return testkit.StartEditor(s.t, server)
}

// awaitRules waits until the errors and warnings of a file are of exactly these rules.
func awaitRules(e *testkit.Editor, name, rules string) {
	e.Await(fmt.Sprintf("%q in %s", rules, name), func() bool {
		var shown []string
		for _, diagnostic := range e.Last(name).Diagnostics {
			if diagnostic.Severity <= 2 {
				shown = append(shown, diagnostic.Code)
			}
		}
		return strings.Join(shown, " ") == rules
	})
}

func TestServerFollowsUnsavedTextAcrossFiles(t *testing.T) {
	t.Parallel()
	e := newShop(t).startEditor()
	demand(t, e.Ask("definition", "my shop/ingress.yaml", 1, backendUnit), e.URI("my shop/service.yaml"), `"start":{"line":3,"character":8}`)
	demand(t, e.Ask("definition", "my shop/ingress.yaml", 1, backendUnit+21), `"start":{"line":8,"character":12}`)
	demand(t, e.Ask("definition", "my shop/service.yaml", 6, 5), e.URI("my shop/pod.yaml"))
	demand(t, e.Ask("references", "my shop/service.yaml", 3, 9), e.URI("my shop/ingress.yaml"))

	for _, name := range []string{"s", "sh", "shp", "shpo"} {
		e.Type("my shop/service.yaml", strings.Replace(shopService, "name: shop", "name: "+name, 1))
	}
	demand(t, e.Ask("hover", "my shop/ingress.yaml", 1, backendUnit), "orphaned-backend", "shpo")
	awaitRules(e, "my shop/ingress.yaml", "orphaned-backend")
	marked := e.Last("my shop/ingress.yaml").Diagnostics[0].Range
	if marked.Start.Character != backendUnit || marked.End.Character != backendUnit+4 {
		t.Errorf("marked %+v", marked)
	}

	// Half-typed text explains why its Service is absent.
	e.Edit("my shop/service.yaml", shopService+"    - name: [\n")
	awaitRules(e, "my shop/service.yaml", "syntax-error")
	awaitRules(e, "my shop/ingress.yaml", "")
	e.Discard("my shop/service.yaml")
	awaitRules(e, "my shop/service.yaml", "")

	e.Edit("my shop/new/again.yaml", strings.ReplaceAll(shopIngress, "80", "81"))
	awaitRules(e, "my shop/new/again.yaml", "backend-port")
	e.Quit()
}

func TestServerOffersFixesAndSuppressions(t *testing.T) {
	t.Parallel()
	e := newShop(t).startEditor()
	e.Edit("my shop/service.yaml", strings.ReplaceAll(shopService+"      protocol: tcp\n", "\n", "\r\n"))
	demand(t, e.Ask("codeAction", "my shop/service.yaml", 9, 0),
		`"newText":"TCP"`, `"newText":"      # klint:ignore invalid-field TODO: give the reason\r\n"`)

	// A comment within a block of text would change that text.
	e.Edit("my shop/login.yaml", `apiVersion: v1
kind: Secret
metadata: {name: login}
stringData:
  config: |
    apiVersion: v1
    kind: Config
    current-context: absent
    contexts: []
    clusters: []
`)
	demand(t, e.Ask("codeAction", "my shop/login.yaml", 7, 0), `"end":{"line":4,"character":0}},"newText":"  # klint:ignore`)
}

func TestServerFollowsTheDiskAndOutlivesBadInput(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	e := s.startEditor()
	e.Edit("my shop/ingress.yaml", shopIngress)
	s.write("my shop/service.yaml", strings.Replace(shopService, "port: 80", "port: 8080", 1))
	awaitRules(e, "my shop/ingress.yaml", "backend-port")

	s.write(".klint.yaml", "version: 1\nrulez: {}\n")
	e.Await("the fault of the configuration", func() bool { return len(e.Last(".klint.yaml").Diagnostics) == 1 && e.Told() != "" })
	demand(t, e.Told(), `did you mean "rules"?`)
	if line := e.Last(".klint.yaml").Diagnostics[0].Range.Start.Line; line != 1 {
		t.Errorf("the fault stands on line %d", line)
	}

	const badParams = `{"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": 1}}`
	for _, message := range []string{
		"Content-Length: 3\r\n\r\n{{{", "Content-Length: many\r\n\r\n{}", fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(badParams), badParams),
	} {
		if _, err := fmt.Fprint(e.Input, message); err != nil {
			t.Fatal(err)
		}
	}
	e.Await("word of the malformed message", func() bool { return strings.Contains(e.Told(), "malformed textDocument/didOpen") })

	s.write(".klint.yaml", "version: 1\nrules: {backend-port: off}\n")
	if err := os.Remove(filepath.Join(s.dir, "my shop/pod.yaml")); err != nil {
		t.Fatal(err)
	}
	awaitRules(e, "my shop/service.yaml", "orphaned-service")
	awaitRules(e, "my shop/ingress.yaml", "")
	e.Quit()
}

func (s *scratch) writeChart() {
	s.write("chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}\n")
	s.write("chart/values.yaml", "type: NodePort\n")
	s.write("chart/templates/service.yaml",
		"apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec:\n  ports: [{port: 80}]\n  type: {{ .Values.type }}\n")
}

func TestServerMarksAndFixesAChartsValueWhereItIsTyped(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.writeChart()
	e := s.startEditor()
	e.Edit("chart/values.yaml", "type: nodeport\n")
	awaitRules(e, "chart/values.yaml", "invalid-field")
	demand(t, e.Ask("codeAction", "chart/values.yaml", 0, 0), `"newText":"NodePort"`, "klint:ignore invalid-field")
	e.Edit("chart/values.yaml", "# klint:ignore invalid-field a reason\ntype: nodeport\n")
	awaitRules(e, "chart/values.yaml", "")
}

func TestServerLeadsFromATargetPortToItsContainer(t *testing.T) {
	t.Parallel()
	e := newShop(t).startEditor()
	e.Edit("my shop/service.yaml", shopService+"      targetPort: 80\n")
	demand(t, e.Ask("definition", "my shop/service.yaml", 9, 18), e.URI("my shop/pod.yaml"), `"start":{"line":4,`)
}

func TestServerGivesEachFileTheRootThatTheCommandWould(t *testing.T) {
	t.Parallel()
	const faulty = "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 80, protocol: tcp}]}}\n"
	s := newScratch(t)
	s.write("project/.klint.yaml", "version: 1\nignore: [old]\n")
	s.write("project/inner/.klint.yaml", "version: 1\nrules: {invalid-field: off}\n")
	for _, name := range []string{"project/inner/a.yaml", "project/old/a.yaml", "home/a.yaml", "home/downloads/b.yaml"} {
		s.write(name, faulty)
	}
	s.dir = filepath.Join(s.dir, "project")
	e := s.startEditor()
	e.Edit("inner/a.yaml", faulty)
	awaitRules(e, "inner/a.yaml", "")

	// A file in no project brings no findings of all that lies below its folder.
	e.Edit("../home/a.yaml", faulty)
	awaitRules(e, "../home/a.yaml", "invalid-field")
	demand(t, fmt.Sprint(e.Edit("old/a.yaml", faulty)), "does not check this file, since old is ignored by the configuration")
	awaitRules(e, "../home/downloads/b.yaml", "")

	// A configuration is broken at most keystrokes, and its own marks are enough.
	e.Edit(".klint.yaml", "version: 1\nrul")
	if marked := e.Edit(".klint.yaml", "version: 1\nrule"); len(marked.Diagnostics) != 1 || e.Told() != "" {
		t.Errorf("marked %v, and told %q", marked, e.Told())
	}
}

// The script sets Neovim up with the lines that the manual gives.
func TestServerUnderRealNeovim(t *testing.T) {
	needs(t, "nvim")
	t.Parallel()
	s := newShop(t)
	_, setup, _ := strings.Cut(contentOf(t, "../../docs/editors.md"), "```lua\n")
	setup, _, _ = strings.Cut(setup, "```")
	s.write("drive.lua", setup+contentOf(t, "testdata/neovim.lua"))
	s.env = append(s.env, "XDG_STATE_HOME="+t.TempDir(), "XDG_CACHE_HOME="+t.TempDir())
	demand(t, s.run(0, "nvim", "--clean", "--headless", "-n", "-l", "drive.lua"),
		"definition: service.yaml:4", "marked: orphaned-backend at shop,", "fixed: - {port: 80, name: 🙂, protocol: TCP}")
}
