//go:build unix

package fix_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/klint-dev/klint/analyzer/internal/fix"
)

func TestAFileKeepsItsOwner(t *testing.T) {
	const someone = 4321
	path := filepath.Join(t.TempDir(), "web.yaml")
	if err := os.WriteFile(path, []byte("read"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Chown(path, someone, someone); err != nil {
		t.Skip("only root can give a file away:", err)
	}
	if err := (fix.File{Path: path, Before: "read", After: "fixed"}).Write(); err != nil {
		t.Fatal(err)
	}
	var stat syscall.Stat_t
	if err := syscall.Stat(path, &stat); err != nil || stat.Uid != someone || stat.Gid != someone {
		t.Errorf("the owner is %d:%d, %v", stat.Uid, stat.Gid, err)
	}
}
