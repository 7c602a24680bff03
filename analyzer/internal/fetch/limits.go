package fetch

import (
	"fmt"
	"io"
	"time"
)

const (
	// maxFileBytes is what Flux allows an index, and holds for a single file too.
	maxFileBytes = 50 << 20
	// maxArchiveBytes is what Helm unpacks of a chart. It bounds an archive both packed and unpacked.
	maxArchiveBytes = 100 << 20
	// maxCommitBytes bounds both the download of a commit and its files.
	maxCommitBytes = 1 << 30
	// maxManifestBytes is the size that the OCI distribution specification asks clients to support.
	maxManifestBytes = 4 << 20
	// maxEntries bounds the files of an archive or a commit, and the tags of a repository.
	maxEntries = 200_000

	maxSourceTime = 5 * time.Minute
	// maxSilence is how long a server may send nothing.
	maxSilence   = 30 * time.Second
	maxRetryWait = time.Minute
	maxRetries   = 4
	maxRedirects = 10

	maxRounds       = 20
	downloadsAtOnce = 8
)

func errTooLarge(limit int64) error {
	return fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
}

// boundedReader fails past its limit, where io.LimitReader would pass a part off as the whole.
type boundedReader struct {
	from        io.Reader
	read, limit int64
}

func bounded(from io.Reader, limit int64) io.Reader { return &boundedReader{from: from, limit: limit} }

func (r *boundedReader) Read(buffer []byte) (int, error) {
	count, err := r.from.Read(buffer)
	r.read += int64(count)
	if r.read > r.limit {
		return 0, errTooLarge(r.limit)
	}
	return count, err
}
