package fix_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/klint-dev/klint/analyzer/internal/fix"
	"github.com/klint-dev/klint/analyzer/internal/report"
	"github.com/klint-dev/klint/analyzer/internal/run"
	"github.com/klint-dev/klint/analyzer/internal/testkit"
)

const application = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: {note: "größer 🙂", port: "8080"}}
spec:
  replicas: 2 # Two are enough.
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: web
          image: web:1
          imagePullPolicy: Always
          ports: [{containerPort: 80, protocol: TCP}]
          resources: {limits: {memory: 512Mi, ephemeral-storage: 1Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {type: NodePort, selector: {app: web}, ports: [{port: 80}]}
`

// slips turn right text into wrong text. The last ones have no fix.
var slips = [][2]string{
	{"Deployment", "Deploymet"}, {`"8080"`, "8080"}, {"replicas:", "replicass:"}, {"imagePullPolicy", "imagepullpolicy"}, {"Always", "always"},
	{"TCP", "tcp"}, {"512Mi", "512MiB"}, {"NodePort", "Nodeport"}, {"resources", "resorces"}, {"kind: Service", "kind: service"},
	{"1Gi", "1GB"}, {": 2 #", ": two #"}, {"containerPort: 80", "containerPort: 0"},
}

type failer interface {
	Fatal(arguments ...any)
}

// fixAll returns the errors and warnings that there were before.
func fixAll(t failer, test *testing.T, dir string) ([]report.Finding, fix.Plan) {
	options := run.Options{Dir: dir}
	result, err := run.Check(test.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := fix.Find(test.Context(), options, result.Findings)
	for _, file := range plan.Files {
		err = errors.Join(err, file.Write())
	}
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(result.Findings, func(found report.Finding) bool { return found.Severity == "note" }), plan
}

func TestFixesLeaveFewerFindingsAndNoNewOne(t *testing.T) {
	testkit.FixSeed(t)
	dir, fixed := t.TempDir(), 0
	place := func(found report.Finding) string { return fmt.Sprint(found.Rule, found.Line, found.Path) }
	rapid.Check(t, func(drawn *rapid.T) {
		text := application
		for _, slip := range rapid.SliceOfN(rapid.SampledFrom(slips), 1, 6).Draw(drawn, "slips") {
			text = strings.Replace(text, slip[0], slip[1], 1)
		}
		text = strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(drawn, "line end"))
		if err := os.WriteFile(filepath.Join(dir, "web.yaml"), []byte(text), 0o600); err != nil {
			drawn.Fatal(err)
		}
		before, first := fixAll(drawn, t, dir)
		after, second := fixAll(drawn, t, dir)
		fixed += len(first.Files)
		if len(second.Files) > 0 || len(first.Files) > 0 && len(after) >= len(before) {
			drawn.Fatalf("%d findings became %d, and a second run changed %d files", len(before), len(after), len(second.Files))
		}
		known := map[string]bool{}
		for _, found := range before {
			known[place(found)] = true
		}
		for _, found := range after {
			if !known[place(found)] {
				drawn.Fatalf("the fixes brought: %s", found.Message)
			}
		}
	})
	if fixed == 0 {
		t.Error("nothing was ever fixed")
	}
}

func TestAFileThatChangedSinceItWasReadIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "web.yaml")
	if err := os.WriteFile(path, []byte("saved meanwhile"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := fix.File{Path: path, Before: "read", After: "fixed"}.Write()
	if now, _ := os.ReadFile(path); !errors.Is(err, fix.ErrChanged) || string(now) != "saved meanwhile" {
		t.Errorf("got %v, and the file holds %q", err, now)
	}
}
