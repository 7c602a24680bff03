package cache

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/klint-dev/klint/analyzer/internal/testkit"
)

func keyOf(text string) Key { return sha256.Sum256([]byte(text)) }

func put(root, repository, key, content string) {
	store := Open(root, repository)
	store.Put(keyOf(key), []byte(content))
	store.Close()
}

func get(root, repository, key string) string {
	store := Open(root, repository)
	defer store.Close()
	content, _ := store.Get(keyOf(key))
	return string(content)
}

func segmentsIn(root string) []string {
	names, _ := filepath.Glob(filepath.Join(root, resultsFolder, "*", "*"))
	return names
}

func TestAnEntryIsPrivateAndUnreadableWithoutItsKey(t *testing.T) {
	root := t.TempDir()
	put(root, "shop", "a", "a password")
	if got := get(root, "shop", "a") + get(root, "other", "a") + get(root, "shop", "b"); got != "a password" {
		t.Errorf("got %q", got)
	}
	name := segmentsIn(root)[0]
	stored, _ := os.ReadFile(name)
	if key := keyOf("a"); bytes.Contains(stored, []byte("password")) || bytes.Contains(stored, key[:]) {
		t.Error("the file holds the content or the key")
	}
	if info, _ := os.Stat(filepath.Dir(name)); os.PathSeparator == '/' && info.Mode().Perm() != 0o700 {
		t.Errorf("the folder has the mode %v", info.Mode())
	}
}

func TestADamagedEntryIsAMiss(t *testing.T) {
	testkit.FixSeed(t)
	scratch := t.TempDir
	rapid.Check(t, func(t *rapid.T) {
		root := scratch()
		put(root, "shop", "a", "result")
		name := segmentsIn(root)[0]
		stored, _ := os.ReadFile(name)
		at := rapid.IntRange(0, len(stored)-1).Draw(t, "at")
		stored[at] ^= rapid.ByteMin(1).Draw(t, "flipped")
		if rapid.Bool().Draw(t, "cut") {
			stored = stored[:at]
		}
		if err := os.WriteFile(name, stored, 0o600); err != nil {
			t.Fatal(err)
		}
		if got := get(root, "shop", "a"); got != "" {
			t.Fatalf("got %q", got)
		}
	})
}

func TestManyRunsLeaveFewFilesAndKeepWhatIsUsed(t *testing.T) {
	root := t.TempDir()
	put(root, "shop", "used", "kept")
	for i := range 3 * maxSegments {
		store := Open(root, "shop")
		if _, found := store.Get(keyOf("used")); !found {
			t.Fatalf("run %d lost the entry that each run uses", i)
		}
		store.Put(keyOf(fmt.Sprint(i)), []byte("once"))
		store.Close()
	}
	if files := len(segmentsIn(root)); files > maxSegments || get(root, "shop", "0") != "" {
		t.Errorf("%d files are left, and an unused entry reads %q", files, get(root, "shop", "0"))
	}
}

func TestTheStoreUsedLongestAgoIsEvicted(t *testing.T) {
	root := t.TempDir()
	for age, repository := range []string{"new", "middle", "old"} {
		put(root, repository, "a", string(make([]byte, 1000)))
		if err := os.Chtimes(Open(root, repository).folder, time.Time{}, time.Now().Add(-time.Duration(age)*time.Minute)); err != nil {
			t.Fatal(err)
		}
	}
	evict(Open(root, "new").folder, 2500)
	if get(root, "new", "a") == "" || get(root, "middle", "a") == "" || get(root, "old", "a") != "" {
		t.Errorf("these are left: %q", segmentsIn(root))
	}
}
