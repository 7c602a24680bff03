package manifest

import (
	"strings"
	"testing"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

func TestKindMayComeLateInALongDocument(t *testing.T) {
	const entry = "  key: value\n"
	data := "apiVersion: v1\ndata:\n" + strings.Repeat(entry, 2*source.SniffBytes/len(entry))
	if LooksLikeObject(data) || !LooksLikeObject(data+"kind: ConfigMap\n") {
		t.Error("the kind at the end does not decide")
	}
}
