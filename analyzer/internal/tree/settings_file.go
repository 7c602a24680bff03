package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// ReadSettingsFile reads and decodes a file of the disk that steers a run, such as a policy. Its error is for the user.
func ReadSettingsFile(file string) (string, error) {
	info, err := os.Stat(file)
	if err == nil && !info.Mode().IsRegular() {
		// Opening a FIFO would block.
		err = errors.New("not a regular file")
	}
	var raw string
	if err == nil {
		raw, err = Read(NewDisk(filepath.Dir(file)), filepath.Base(file), source.MaxDocumentBytes, 0)
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	if err != nil {
		return "", fmt.Errorf("cannot read %q: %w", file, err)
	}
	return source.Decode(raw), nil
}
