package tree

import (
	"os"
	"path/filepath"
	"testing"
)

// The repository is nil, so any question to git would fail.
func TestABlobThatIsOnTheDiskIsReadFromThere(t *testing.T) {
	for name, test := range map[string]struct{ onDisk, hash string }{
		"SHA-1":   {"a\n", "78981922613b2afb6025042ff6bd878ac1994e85"},
		"SHA-256": {"a\n", "f8625e43f9e04f24291f77cdbe4c71b3c2a3b0003f60419b3ed06a058d766c8b"},
		"CRLF":    {"a\r\n", "78981922613b2afb6025042ff6bd878ac1994e85"},
	} {
		t.Run(name, func(t *testing.T) {
			base := t.TempDir()
			if err := os.WriteFile(filepath.Join(base, "file"), []byte(test.onDisk), 0o600); err != nil {
				t.Fatal(err)
			}
			blobs := map[string]blob{"file": {mode: "100644", hash: test.hash}}
			snapshot := &Snapshot{disk: NewDisk(base, "."), blobs: blobs}
			if text, size, err := snapshot.content("file"); text != "a\n" || size != 2 || err != nil {
				t.Errorf("got %q, %d, %v", text, size, err)
			}
		})
	}
}
