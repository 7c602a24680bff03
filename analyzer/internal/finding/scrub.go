package finding

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/secret"
)

// Scrub masks the secrets in all the text of the findings. That includes what a fingerprint is made from, which
// could otherwise be used to test guesses.
func Scrub(findings []Finding, secrets *secret.Set) {
	for i := range findings {
		f := &findings[i]
		f.Secrets = secrets
		for _, text := range []*string{&f.Message, &f.Help, &f.Object, &f.Path.Exact, &f.Path.Stable, &f.Target} {
			*text = secrets.Scrub(*text)
		}
		if f.Fix != nil && secrets.Scrub(f.Fix.Old) != f.Fix.Old {
			f.Fix = nil
		}
		// Builds share the faults of their bases.
		f.Related = slices.Clone(f.Related)
		for j := range f.Related {
			f.Related[j].Message = secrets.Scrub(f.Related[j].Message)
		}
	}
}
