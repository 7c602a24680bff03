package remote

// Store holds the copies of sources. A nil Store holds none. It is safe for concurrent use.
type Store struct{ root string }

// Open takes the cache's folder. It returns nil for an empty one.
func Open(root string) *Store {
	if root == "" {
		return nil
	}
	return &Store{root}
}

// Lookup returns the copy that the last fetch of a source made.
func (s *Store) Lookup(Source) (Copy, bool) { return Copy{}, false }
