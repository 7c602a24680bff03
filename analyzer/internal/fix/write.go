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

// Write replaces the file in one step, with the same mode.
func (f File) Write() error {
	now, err := os.ReadFile(f.Path)
	if err == nil && string(now) != f.Before {
		err = ErrChanged
	}
	if err == nil {
		err = atomic.WriteFile(f.Path, strings.NewReader(f.After))
	}
	if err != nil {
		return fmt.Errorf("left %s alone: %w", f.Name, discover.Cause(err))
	}
	return nil
}
