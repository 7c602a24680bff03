package build

import "github.com/klint-dev/klint/analyzer/internal/lazy"

// Memo computes the value for each path or name once.
type Memo[Value any] = lazy.Map[string, Value]
