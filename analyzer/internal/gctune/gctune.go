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
	firstPercent = 100 * headroom / (4 << 20)
	// Between collections the heap may grow by usualPercent up to roomy, which with the program itself makes 512 MiB.
	usualPercent = 150
	roomy        = 448 << 20
)

func init() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(firstPercent)
		debug.SetMemoryLimit(roomy)
		preferHugePages()
		retuneAfterCollection(roomy)
	}
}

// retuneAfterCollection keeps collections rare while the heap is small, and the peak low once it is large.
func retuneAfterCollection(limit int64) {
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		live := int64(max(sample[0].Value.Uint64(), 1))
		debug.SetGCPercent(int(min(max(100*headroom/live, usualPercent), firstPercent)))
		// A render sets a limit of its own.
		if debug.SetMemoryLimit(-1) == limit {
			// A heap that nears roomy is given half as much again, and a larger one twice its size.
			limit = max(roomy, min(3*live-roomy, 2*live))
			debug.SetMemoryLimit(limit)
		}
		retuneAfterCollection(limit)
	}, struct{}{})
}
