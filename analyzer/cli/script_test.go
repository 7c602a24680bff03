package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/klint-dev/klint/analyzer/cli"
	"github.com/klint-dev/klint/analyzer/internal/report"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"klint": func() { os.Exit(cli.Main()) }})
}

// TestScripts runs testdata/AREA/*.txtar against the real command. Beside testscript's own commands there are:
//
//	findings [ARG]...      runs `klint check --format json ARG...`, and prints "FILE:LINE SEVERITY RULE: MESSAGE | HELP" for each finding
//	want [FINDING]...      demands that the last `findings` gave exactly these, each as 'FILE:LINE SEVERITY RULE'; missing-crd notes are
//
// left out unless one is wanted
//
//	status N ARG...        runs klint, and demands its exit status
//	write FILE QUOTED      writes a Go string literal, for bytes that a script cannot hold
//	replace FILE OLD NEW   replaces each OLD in a file, which must have one
func TestScripts(t *testing.T) {
	areas, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, area := range areas {
		dir := filepath.Join("testdata", area.Name())
		if scripts, _ := filepath.Glob(filepath.Join(dir, "*.txtar")); len(scripts) == 0 {
			continue
		}
		t.Run(area.Name(), func(t *testing.T) {
			results := t.TempDir()
			testscript.Run(t, testscript.Params{
				Setup: func(env *testscript.Env) error {
					env.Setenv("KLINT_CACHE", results)
					// The system's settings of Git for Windows change line ends.
					env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
					return nil
				},
				Dir:                 dir,
				RequireExplicitExec: true,
				Condition:           underRaceDetector,
				Cmds: map[string]func(*testscript.TestScript, bool, []string){
					"findings": listFindings, "want": wantFindings, "status": wantStatus, "write": writeQuoted,
					"replace": replaceText,
				},
			})
		})
	}
}

// underRaceDetector answers the condition [race].
func underRaceDetector(condition string) (bool, error) {
	info, known := debug.ReadBuildInfo()
	if condition != "race" || !known {
		return false, fmt.Errorf("cannot tell whether %q holds", condition)
	}
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}), nil
}

func listFindings(script *testscript.TestScript, _ bool, args []string) {
	script.Check(script.Exec("klint", append([]string{"check", "--format", "json", "--fail-on", "never"}, args...)...))
	var result report.Report
	script.Check(json.Unmarshal([]byte(script.ReadFile("stdout")), &result))
	var short []string
	out := script.Stdout()
	for _, found := range result.Findings {
		short = append(short, fmt.Sprintf("%s:%d %s %s", found.File, found.Line, found.Severity, found.Rule))
		fmt.Fprintf(out, "%s: %s | %s\n", short[len(short)-1], found.Message, found.Help)
	}
	script.Setenv("FINDINGS", strings.Join(short, "\n")+"\n")
}

func wantFindings(script *testscript.TestScript, _ bool, args []string) {
	if script.Getenv("FINDINGS") == "" {
		script.Fatalf("want needs a findings command before it")
	}
	want := strings.Join(args, "\n")
	var got []string
	for line := range strings.SplitSeq(strings.TrimSpace(script.Getenv("FINDINGS")), "\n") {
		if !strings.HasSuffix(line, " note missing-crd") || strings.Contains(want, "missing-crd") {
			got = append(got, line)
		}
	}
	if strings.Join(got, "\n") != want {
		script.Fatalf("got findings:\n%s\nwant:\n%s", strings.Join(got, "\n"), want)
	}
}

func wantStatus(script *testscript.TestScript, _ bool, args []string) {
	got := "0"
	if err := script.Exec("klint", args[1:]...); err != nil {
		got = strings.TrimPrefix(err.Error(), "exit status ")
	}
	if got != args[0] {
		script.Fatalf("exit status %s, want %s", got, args[0])
	}
}

func writeQuoted(script *testscript.TestScript, _ bool, args []string) {
	text, err := strconv.Unquote(args[1])
	script.Check(err)
	script.Check(os.WriteFile(script.MkAbs(args[0]), []byte(text), 0o600))
}

func replaceText(script *testscript.TestScript, _ bool, args []string) {
	text := script.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		script.Fatalf("%s lacks %q", args[0], args[1])
	}
	script.Check(os.WriteFile(script.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o600))
}
