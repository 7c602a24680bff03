package fix

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/klint-dev/klint/analyzer/internal/discover"
)

// ErrChanged means that someone else wrote a file after it was read.
var ErrChanged = errors.New("it has changed since it was read")

// ErrReadOnly means that the file's mode forbids an edit. To replace the file would get round that.
var ErrReadOnly = errors.New("it is read-only")

// Write replaces the file in one step, with the same mode and, where the system allows it, the same owner.
func (f File) Write() error {
	if err := f.replace(); err != nil {
		return fmt.Errorf("left %s alone: %w", f.Name, discover.Cause(err))
	}
	return nil
}

func (f File) replace() error {
	const ownerMayWrite = 0o200
	info, err := os.Stat(f.Path)
	if err != nil {
		return err
	}
	if info.Mode()&ownerMayWrite == 0 {
		return ErrReadOnly
	}
	now, err := os.ReadFile(f.Path)
	if err != nil {
		return err
	}
	if string(now) != f.Before {
		return ErrChanged
	}
	if err := atomic.WriteFile(f.Path, strings.NewReader(f.After)); err != nil {
		return err
	}
	restoreOwner(f.Path, info)
	return nil
}
