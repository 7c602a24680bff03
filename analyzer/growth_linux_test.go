package analyzer_test

import (
	"strings"
	"syscall"
	"testing"
	"time"
)

// BenchmarkProcessGrowth times 10,000 and 100,000 objects in turns. Only Linux gives the peak in KiB.
func BenchmarkProcessGrowth(b *testing.B) {
	command := []string{builtKlint(b), "check", ".", "--format", "json"}
	dirs := []string{b.TempDir(), b.TempDir()}
	planted := []int{writeWorkload(b, dirs[0], 10_000), writeWorkload(b, dirs[1], 100_000)}
	var times [2][]time.Duration
	var peak int64
	for range 5 {
		for i, dir := range dirs {
			took, output, process := timeProcess(b, dir, command)
			if strings.Count(output, `"severity": "error"`) != planted[i] {
				b.Fatalf("klint did not report the %d planted faults", planted[i])
			}
			times[i], peak = append(times[i], took), max(peak, process.SysUsage().(*syscall.Rusage).Maxrss)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times[1]), "100000-ms")
	b.ReportMetric(median(times[1])/median(times[0]), "100000/10000")
	b.ReportMetric(float64(peak>>10), "peak-MiB")
}
