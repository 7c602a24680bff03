package gctune

import (
	"math"
	"runtime"
	"runtime/debug"
	"syscall"
)

// preferHugePages spares a run thousands of page faults. Go has no setting for it, so the advice is
// given for a block that is never touched, and whose place the heap takes once it is collected.
func preferHugePages() {
	const advised = 400 << 20
	for _, resource := range []int{syscall.RLIMIT_AS, syscall.RLIMIT_DATA} {
		// The block would count against a limit.
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) != nil || limit.Cur != math.MaxUint64 {
			return
		}
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	_ = syscall.Madvise(make([]byte, advised), syscall.MADV_HUGEPAGE)
	runtime.GC()
}
