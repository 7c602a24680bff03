package tree

// Base returns the folder of the disk that a tree stands for, or nothing.
func Base(files Tree) string {
	switch files := files.(type) {
	case *Disk:
		return files.base
	case *Snapshot:
		return files.disk.base
	}
	return ""
}
