package remote

// Wanted is what one load of the input refers to, fetched or not.
type Wanted struct {
	Sources []Source
	// Schemas are those of the kinds that have no CRD so far.
	Schemas []Source
	// Earlier are the sources and schemas of the tree before a change.
	Earlier []Source
	Mirrors Mirrors
}
