package source

import "fmt"

// The limits past which input is refused with an input-limit finding. docs/input.md states them.
const (
	MaxManifestBytes = 256 << 20
	MaxStateBytes    = 1 << 30
	MaxDocumentBytes = 64 << 20
	MaxDocumentNodes = 8_000_000
	MaxDepth         = 1000
	MaxAliasNodes    = 1_000_000
	MaxAliasBytes    = 64 << 20

	// SniffBytes is how much of an oversized file decides whether it is klint's business.
	SniffBytes = 64 << 10
)

// Size writes a limit as people read it.
func Size(bytes int64) string {
	if bytes >= 1<<30 {
		return fmt.Sprintf("%d GiB", bytes>>30)
	}
	return fmt.Sprintf("%d MiB", bytes>>20)
}
