package load

import (
	"strings"
	"testing"
)

func FuzzSkimmingFindsOnlyWhatIsWritten(f *testing.F) {
	f.Add("spec:\n  selector:\n    matchLabels:\n      tier: web # why\n{{- end }}\n", "tier", "web")
	f.Add(`{"apiVersion": "v1", "metadata": {"name": "web", "namespace": 'shop'}}`, "name", "web")
	f.Add("apiVersion: example.com/v1\r\n- selector: *a\r\n", "", "")
	f.Fuzz(func(t *testing.T, text, key, word string) {
		selectors, _ := skimSelectors(text)
		for _, selector := range selectors {
			for key, label := range selector {
				if !strings.Contains(text, key) || !strings.Contains(text, label) {
					t.Errorf("found the label %q: %q", key, label)
				}
			}
		}
		if (hasSetting(text, key, word) || hasWord(text, word) || mayBeName(text, word)) && !strings.Contains(text, word) {
			t.Errorf("found the word %q", word)
		}
		if mayHoldMaker(text) && !strings.Contains(text, "apiVersion") {
			t.Error("found a maker")
		}
	})
}
