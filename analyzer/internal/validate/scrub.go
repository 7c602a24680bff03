package validate

import (
	"fmt"

	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// The secrets of the unit are masked in every finding later. That leaves a short or common one readable, as it cannot
// tell it from the words around it. Here it is known which value a text is about.

func (ov *objectValidator) isSecret(at path, node *value.Node) bool {
	holder, _ := at.parent().follow(ov.object.Root)
	return node.IsSecret() || secret.IsCredential(holder, node)
}

// detail is the server's text about a value, which may quote any piece of it.
func (ov *objectValidator) detail(r *refusal) string {
	if !ov.isSecret(r.at, r.node) {
		return r.Detail
	}
	return secret.HideWords(r.Detail, r.node.Text()+" "+r.node.Canonical())
}

// shown is a scalar as a message quotes it.
func (ov *objectValidator) shown(at path, node *value.Node) string {
	switch {
	case ov.isSecret(at, node):
		return source.Mask
	case node.Kind() == value.String:
		return fmt.Sprintf("%q", node)
	}
	return fmt.Sprintf("%s", node)
}
