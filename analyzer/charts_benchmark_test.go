package analyzer_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

var chartCollection = flag.String("charts", "", "a checkout whose folder charts/ holds one chart in each of its folders")

// BenchmarkProcessChartCollection times a check that explores a collection of charts, with an empty cache and again, beside
// `helm template` over each chart and each of its ci/ files, one after another.
func BenchmarkProcessChartCollection(b *testing.B) {
	if _, err := exec.LookPath("helm"); err != nil || *chartCollection == "" {
		b.Skip("needs helm and -charts")
	}
	cache := b.TempDir()
	for _, name := range []string{"cold", "warm"} {
		took, _, process := timeWithCache(b, *chartCollection, cache, []string{builtKlint(b), "check", "."})
		b.ReportMetric(float64(took.Milliseconds()), name+"-ms")
		b.ReportMetric(float64(cpuTime(process).Milliseconds()), name+"-cpu-ms")
	}
	var wall, cpu time.Duration
	rendered := 0
	commands := templateCommands(b)
	for _, command := range commands {
		took, _, process := timeProcess(b, *chartCollection, command)
		wall += took
		cpu += cpuTime(process)
		if process.Success() {
			rendered++
		}
	}
	b.ReportMetric(float64(wall.Milliseconds()), "helm-ms")
	b.ReportMetric(float64(cpu.Milliseconds()), "helm-cpu-ms")
	b.ReportMetric(float64(len(commands)), "renders")
	b.ReportMetric(float64(rendered), "rendered-by-helm")
}

func cpuTime(process *os.ProcessState) time.Duration {
	return process.UserTime() + process.SystemTime()
}

func templateCommands(b *testing.B) (commands [][]string) {
	glob := func(parts ...string) []string {
		names, err := filepath.Glob(filepath.Join(parts...))
		if err != nil {
			b.Fatal(err)
		}
		return names
	}
	top, err := filepath.Abs(*chartCollection)
	if err != nil {
		b.Fatal(err)
	}
	for _, metadata := range glob(top, "charts", "*", "Chart.yaml") {
		chart := filepath.Dir(metadata)
		commands = append(commands, []string{"helm", "template", chart, "--skip-schema-validation"})
		for _, values := range glob(chart, "ci", "*.yaml") {
			commands = append(commands, []string{"helm", "template", chart, "--skip-schema-validation", "--values", values})
		}
	}
	return commands
}
