package gctune

import (
	"runtime"
	"syscall"
)

// preferHugePages spares a short run thousands of page faults. Go has no setting for it, so the advice
// is given for a block that is never touched, and whose place the heap takes once it is collected.
func preferHugePages() {
	if syscall.Madvise(make([]byte, headroom*7/8), syscall.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
