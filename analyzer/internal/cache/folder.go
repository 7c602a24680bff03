package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// Variable names the cache's root in the environment.
const Variable = "KLINT_CACHE"

const (
	// resultsFolder holds a folder for each store.
	resultsFolder = "results"
	// maxBytes bounds all the stores together.
	maxBytes = 512 << 20
)

// Root is the folder that the environment names, or else one in the user's cache folder.
func Root() (string, error) {
	if root := os.Getenv(Variable); root != "" {
		return filepath.Abs(root)
	}
	home, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no cache folder (%w): set %s", err, Variable)
	}
	return filepath.Join(home, "klint"), nil
}

// Clean removes what klint has put under the root, and nothing else, since the root may be any folder.
func Clean(root string) error {
	entries, err := os.ReadDir(filepath.Join(root, resultsFolder))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if isStore(entry) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(root, resultsFolder, entry.Name())))
		}
	}
	return err
}

const storeNameBytes = 16

// storeFolder is separate for each build of klint, as another may judge otherwise.
func storeFolder(root, repository string) (folder string, known bool) {
	if root == "" {
		return "", false
	}
	program, err := programID()
	if err != nil {
		return "", false
	}
	name := sha256.Sum256([]byte(program + "\x00" + repository))
	return filepath.Join(root, resultsFolder, hex.EncodeToString(name[:storeNameBytes])), true
}

func isStore(entry os.DirEntry) bool {
	name, err := hex.DecodeString(entry.Name())
	return err == nil && len(name) == storeNameBytes && entry.IsDir()
}

// programID is the start of the running program. Go's linker puts the digest of the whole program there
// (cmd/internal/buildid reads the same 32 KiB), and reading all of it would take longer than a warm run.
var programID = sync.OnceValues(func() (string, error) {
	name, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	start, err := io.ReadAll(io.LimitReader(file, 32<<10))
	return string(start), err
})

// markUsed makes a store the last to be evicted.
func markUsed(folder string) { _ = os.Chtimes(folder, time.Time{}, time.Now()) }

// abandonedAfter is when an unfinished segment is taken for that of a run that was killed.
const abandonedAfter = time.Hour

// evict removes the stores that were used longest ago, until those beside this one are within the budget.
func evict(own string, budget int64) {
	type usage struct {
		folder string
		used   time.Time
	}
	var stores []usage
	entries, _ := os.ReadDir(filepath.Dir(own))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && isStore(entry) {
			stores = append(stores, usage{filepath.Join(filepath.Dir(own), entry.Name()), info.ModTime()})
		}
	}
	slices.SortFunc(stores, func(a, b usage) int { return b.used.Compare(a.used) })
	const maxStores = 256
	for i, store := range stores {
		if i < maxStores {
			budget -= sweep(store.folder)
		}
		if store.folder != own && (budget < 0 || i >= maxStores) {
			_ = os.RemoveAll(store.folder)
		}
	}
}

// sweep removes what killed runs left in a store, and returns the size of the rest.
func sweep(folder string) (bytes int64) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		info, err := entry.Info()
		switch {
		case err != nil:
		case filepath.Ext(entry.Name()) != segmentSuffix && time.Since(info.ModTime()) > abandonedAfter:
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		default:
			bytes += info.Size()
		}
	}
	return bytes
}
