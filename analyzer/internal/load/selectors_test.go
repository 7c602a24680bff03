package load

import (
	"slices"
	"testing"
)

func TestSkimmingFindsASelectorOrAsksForParsing(t *testing.T) {
	const matched, other, parsed = "matched", "other", "parsed"
	labels := map[string]string{"tier": "web", "part-of": "shop"}
	for text, want := range map[string]string{
		"spec:\n  selector:\n    tier: web\n  type: NodePort\n":                      matched,
		"selector:\r\n\r\n# why\r\n  'tier': \"web\" # too\r\n---\r\na: b\r\n":       matched,
		"- podSelector:\n    matchLabels:\n      tier: web\n  ports: [{port: 80}]\n": matched,
		"name: {{ .Release.Name }}\nselector:\n  tier: web\n":                        matched,
		"selector:\n  part-of: shop\n  tier: db\n":                                   other,
		"selector:\n  part-of: shop\n  tier: {{ .Values.tier }}\n":                   other,
		"selector:\n  part-of: shop\n  {{- include \"labels\" . | nindent 2 }}\n":    matched,
		"nodeSelector: {}\nlabels:\n  tier: web\n":                                   other,
		"selector:\n{{- if .Values.on }}\n  tier: web\n{{- end }}\n":                 matched,
		`{"a": "#{{", "selector": {"tier": "web"}}`:                                  parsed,
		"selector: {tier: web}\n":                                                    parsed,
		"spec: {selector: {matchLabels: {tier: web}}}\n":                             parsed,
		"\"selector\": {\n  \"tier\": \"web\"\n}\n":                                  parsed,
		"labels: &labels\n  tier: web\nselector: *labels\n":                          parsed,
		"labels: &labels\n  tier: web\nselector:\n  <<: *labels\n":                   parsed,
		"selector:\n  matchExpressions:\n    - key: tier\n      operator: Exists\n":  parsed,
	} {
		selectors, needsParsing := skimSelectors(text)
		got := other
		if slices.ContainsFunc(selectors, func(selector map[string]string) bool { return matches(selector, labels) }) {
			got = matched
		} else if needsParsing {
			got = parsed
		}
		if got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}
