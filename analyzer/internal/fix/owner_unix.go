//go:build unix

package fix

import (
	"io/fs"
	"os"
	"syscall"
)

// restoreOwner keeps a run as root, as in a container, from taking a file away from its owner.
// Other users may not give a file away, so a failure is no error.
func restoreOwner(path string, earlier fs.FileInfo) {
	if stat, has := earlier.Sys().(*syscall.Stat_t); has {
		_ = os.Lchown(path, int(stat.Uid), int(stat.Gid))
	}
}
