// Package gctune makes the collector suit a short run that keeps most of what it allocates.
// It imports only the runtime, so that its init precedes that of the Kubernetes packages.
package gctune

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// headroom is the least that the heap may grow between collections.
	headroom = 64 << 20
	// The runtime's first goal is 4 MiB for each 100 percent.
	firstPercent   = 100 * headroom / (4 << 20)
	largeHeapShare = 35
)

func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(firstPercent)
		retuneAfterCollection()
	}
}

// retuneAfterCollection keeps collections rare while the heap is small, and the peak low once it is large.
func retuneAfterCollection() {
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		percent := 100 * headroom / max(live[0].Value.Uint64(), 1)
		debug.SetGCPercent(int(min(max(percent, largeHeapShare), firstPercent)))
		retuneAfterCollection()
	}, struct{}{})
}
