//go:build !unix

package fix

import "io/fs"

// restoreOwner does nothing where files have no numeric owner.
func restoreOwner(string, fs.FileInfo) {}
