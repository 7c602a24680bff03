package update

import (
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

var (
	// varyingAction is what makes a template's output differ with each upgrade. klint's renders always give one value.
	varyingAction = lazy.Regexp(`\.Release\.Revision|\b(rand(Alpha|Numeric|Ascii|Int|Bytes)\w*|uuidv4|now)\b`)
	// varyingWord is how those values look in a name: the first revision, letters without a vowel, or a run of digits.
	varyingWord = lazy.Regexp(`(^|[-.])(v|r|rev)?(0*1|[b-df-hj-np-tv-z]{3,}|[a-f0-9]*[0-9][a-f0-9]{3,})($|[-.])`)
)

// isMadeAnew goes by the template's line for the name. If that line leaves the name to a helper or a variable, both
// the name and the chart's text must show the signs.
func (h *gitHistory) isMadeAnew(after *object.Object) bool {
	at := after.Span()
	places := []source.Span{at}
	if at.Origin != nil && at.Origin.Also != nil {
		places = append(places, at.Origin.Also.At)
	}
	var texts []string
	for _, place := range places {
		if !strings.Contains("/"+place.File(), "/templates/") {
			continue
		}
		text := h.Text(place.File())
		if lines := strings.Split(text, "\n"); place.Line <= len(lines) && place.Line > 0 {
			_, actions, _ := strings.Cut(lines[place.Line-1], "{{")
			if varyingAction().MatchString(actions) {
				return true
			}
		}
		texts = append(texts, text)
	}
	if !after.Unit.Built || !varyingWord().MatchString(after.Name) {
		return false
	}
	for _, name := range after.Unit.Files {
		if path.Ext(name) == ".tgz" && len(texts) == 0 {
			// The templates of a dependency in an archive are not at hand.
			return true
		}
		if strings.HasPrefix(path.Base(name), "_") {
			texts = append(texts, h.Text(name))
		}
	}
	return slices.ContainsFunc(texts, varyingAction().MatchString)
}
