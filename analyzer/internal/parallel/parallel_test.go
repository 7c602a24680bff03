package parallel_test

import (
	"strings"
	"testing"

	"github.com/klint-dev/klint/analyzer/internal/parallel"
)

func explode(int) int { panic("boom") }

func TestAPanicInNestedWorkReachesTheCallerWithItsStack(t *testing.T) {
	defer func() {
		got := parallel.Recovered(recover())
		if got.Cause != "boom" || !strings.Contains(string(got.Stack), "explode") {
			t.Errorf("got %v", got)
		}
	}()
	items := make([]int, 100)
	_, _ = parallel.Map(t.Context(), items, func(int) error {
		_, err := parallel.Map(t.Context(), items, explode)
		return err
	})
}
