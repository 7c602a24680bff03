package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []actionStep }
}

type actionStep struct {
	ID, Run, Uses string
	Env           map[string]string
	Dir           string `yaml:"working-directory"`
}

// runner stands in for GitHub's, as far as the action's shell steps need it.
type runner struct {
	*scratch
	action  action
	temp    string
	context map[string]string
}

func newRunner(t *testing.T) *runner {
	home, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	r := &runner{scratch: newScratch(t), temp: t.TempDir(), context: map[string]string{"github.action_path": home}}
	if err := yaml.Unmarshal([]byte(contentOf(t, home, "action.yml")), &r.action); err != nil {
		t.Fatal(err)
	}
	for name, input := range r.action.Inputs {
		r.context["inputs."+name] = input.Default
	}
	r.env = append(r.env, "GITHUB_ACTIONS=true", "RUNNER_OS=Linux", "RUNNER_ARCH=X64", "RUNNER_TEMP="+r.temp)
	for _, file := range []string{"GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"} {
		r.env = append(r.env, file+"="+filepath.Join(r.temp, file))
	}
	return r
}

func (r *runner) expand(text string) string {
	return regexp.MustCompile(`\$\{\{.*?\}\}`).ReplaceAllStringFunc(text, func(expression string) string {
		value, known := r.context[strings.Trim(expression, "${} ")]
		if !known {
			r.t.Fatalf("nothing gives %s", expression)
		}
		return value
	})
}

func (r *runner) step(id string, status int) string {
	r.t.Helper()
	step := r.action.Runs.Steps[slices.IndexFunc(r.action.Runs.Steps, func(step actionStep) bool { return step.ID == id })]
	shell := scratch{r.t, r.expand(step.Dir), slices.Clone(r.env)}
	if !filepath.IsAbs(shell.dir) {
		shell.dir = filepath.Join(r.dir, shell.dir)
	}
	for name, value := range step.Env {
		shell.env = append(shell.env, name+"="+r.expand(value))
	}
	outputs := filepath.Join(r.temp, "GITHUB_OUTPUT")
	if err := os.WriteFile(outputs, nil, 0o600); err != nil {
		r.t.Fatal(err)
	}
	log := shell.run(status, "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
	for line := range strings.Lines(contentOf(r.t, outputs)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		r.context["steps."+id+".outputs."+name] = value
	}
	return log
}

func TestActionPinsActionsAndKeepsExpressionsOutOfScripts(t *testing.T) {
	for _, step := range newRunner(t).action.Runs.Steps {
		if strings.Contains(step.Run, "${{") || step.Run == "" && !regexp.MustCompile(`@[0-9a-f]{40}$`).MatchString(step.Uses) {
			t.Errorf("step %s has an expression in its script, or an action that is not pinned", step.ID)
		}
	}
}

// The project's workflow runs the action on the project itself, so a new example must not fail that job.
func TestProjectPassesItsOwnCheck(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	s.dir = filepath.Join("..", "..")
	s.run(0, "klint", "check", "--config", ".github/klint.yaml")
}

func TestActionBuildsAndRunsKlint(t *testing.T) {
	needs(t, "bash", "git", "go")
	if testing.Short() {
		t.Skip("links klint")
	}
	t.Parallel()
	r := newRunner(t)
	r.step("source", 0)
	if key := r.context["steps.source.outputs.key"]; !regexp.MustCompile(`^klint-Linux-X64-[0-9a-f]{40,}$`).MatchString(key) {
		t.Errorf("the cache key is %q", key)
	}
	r.step("build", 0)

	odd := "-x $(touch expanded) *"
	if runtime.GOOS == "windows" {
		// No name may hold an asterisk there.
		odd = strings.TrimSuffix(odd, " *")
	}
	r.run(0, "git", "init", "-q")
	r.write("deploy/"+odd+"/a.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, name: b}\n")
	r.write("deploy/clean/c.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\n")
	r.context["inputs.working-directory"], r.context["inputs.paths"] = "deploy", odd+"\nclean\n"
	r.context["inputs.sarif-file"], r.context["inputs.args"] = "klint.sarif", "--notes\n--namespace shop"
	demand(t, r.step("check", 1), "::error file=deploy/"+odd+"/a.yaml,line=3,", "in 2 files")
	demand(t, contentOf(t, r.temp, "GITHUB_STEP_SUMMARY"), "| error | duplicate-key |")
	demand(t, contentOf(t, r.dir, "deploy", "klint.sarif"), `"ruleId": "duplicate-key"`)
	demand(t, r.context["steps.check.outputs.exit-code"], "1")
	if kept, err := os.ReadDir(r.context["steps.source.outputs.results"]); len(kept) == 0 {
		t.Errorf("the folder that the action saves holds no results: %v", err)
	}

	r.context["inputs.fail-on"] = "never"
	r.step("check", 0)

	files := newHost(t)
	files.put("/app.yaml", []byte(workload("web", "64Mi")))
	r.write("deploy/clean/kustomization.yaml", "resources: [c.yaml, '"+files.URL+"/app.yaml']\n")
	r.context["inputs.fetch"] = "true"
	r.context["inputs.args"] = "--allow-host 127.0.0.1"
	r.step("check", 0)
	demand(t, r.context["steps.check.outputs.sources-key"], "klint-sources-Linux-")
	demand(t, strings.Join(files.asked(), " "), "/app.yaml")

	r.run(0, "git", "add", "-A")
	r.run(0, "git", "commit", "-qm", "old")
	r.context["inputs.fail-on"], r.context["inputs.since"] = "", "HEAD"
	r.step("check", 0)
	r.context["inputs.since"] = "HEAD; touch expanded"
	demand(t, r.step("check", 2), "git knows no revision")
	if _, err := os.Stat(filepath.Join(r.dir, "deploy", "expanded")); err == nil {
		t.Error("the shell ran a part of an input")
	}
}
