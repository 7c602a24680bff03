// Package cache keeps results between runs. A result is known by the digest of all that it was computed from,
// so it is never stale, and it is encrypted with that digest, so only someone who has the input can read it.
// That keeps the Secrets of a render off the disk, and makes any damage a miss.
package cache

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"sync"
)

// Key is the digest of all that a result was computed from.
type Key = [sha256.Size]byte

// label is what an entry is filed under. The key cannot be worked out from it.
type label [sha256.Size]byte

func labelOf(k Key) label { return sha256.Sum256(k[:]) }

func cipherOf(k Key) cipher.AEAD {
	// Neither call fails for a key of this length.
	block, _ := aes.NewCipher(k[:])
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer
}

// Store holds the results for one repository. It is safe for concurrent use, also by several processes.
// No method fails: what cannot be read is a miss, and what cannot be written is lost. A nil Store holds nothing.
type Store struct {
	folder   string
	segments func() *segments
	mutex    sync.Mutex
	// used holds the entries that this run read or wrote, which are those worth keeping.
	used  map[label]bool
	added *segmentWriter
}

// Open returns the store of a repository, under the cache's root. It reads nothing yet.
func Open(root, repository string) *Store {
	folder, known := storeFolder(root, repository)
	if !known {
		return nil
	}
	return &Store{
		folder:   folder,
		segments: sync.OnceValue(func() *segments { return readSegments(folder) }),
		used:     map[label]bool{},
	}
}

// Get returns what an earlier run put under the key.
func (s *Store) Get(key Key) (content []byte, found bool) {
	if s == nil {
		return nil, false
	}
	name := labelOf(key)
	sealed := s.segments().read(name)
	if sealed == nil {
		return nil, false
	}
	content, err := cipherOf(key).Open(sealed[:0], nil, sealed, nil)
	if err != nil {
		return nil, false
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.used[name] = true
	return content, true
}

// Put keeps the content for later runs, in place of what the key had.
func (s *Store) Put(key Key, content []byte) {
	if s == nil {
		return
	}
	sealed := cipherOf(key).Seal(nil, nil, content, nil)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.added == nil {
		s.added = newSegmentWriter(s.folder)
	}
	s.added.write(labelOf(key), sealed)
}

// Close publishes what was put, and keeps the cache within its bounds. No other method may be in use.
func (s *Store) Close() {
	if s == nil || s.added == nil && len(s.used) == 0 {
		return
	}
	old := s.segments()
	if s.added == nil {
		old.close()
		markUsed(s.folder)
		return
	}
	// Each run adds a file. Once they are many, or mostly unused, this run's file replaces them.
	compacts := old.isWasteful(s.used)
	if compacts {
		for name := range s.used {
			if !s.added.has[name] {
				s.added.write(name, old.read(name))
			}
		}
	}
	old.close()
	if s.added.publish() && compacts {
		old.remove()
	}
	evict(s.folder, maxBytes)
}
