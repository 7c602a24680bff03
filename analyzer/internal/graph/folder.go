package graph

import (
	"path"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
)

// folderNamespaces holds, for each folder of plain files, the one namespace that its objects state.
type folderNamespaces struct{ byFolder map[string]string }

// findFolderNamespaces leaves a folder empty if it states several, or has a pod or a Service that states none.
func findFolderNamespaces(s *Scope) folderNamespaces {
	stated := map[string]string{}
	for _, o := range s.unit.Objects {
		folder := path.Dir(o.Span().File())
		earlier, seen := stated[folder]
		switch {
		case o.NamespaceGuessed && (o.PodTemplate() != nil || o.GroupKind == kinds.Service):
			stated[folder] = ""
		case o.NamespaceGuessed || o.Namespace == "":
		case !seen:
			stated[folder] = o.Namespace
		case earlier != o.Namespace:
			stated[folder] = ""
		}
	}
	return folderNamespaces{stated}
}

// secondNamespace is the second guess for a plain object that states no namespace: that of the objects beside it.
func (s *Scope) secondNamespace(ref *Reference) string {
	if !ref.namespaceGuessed || s.unit.Built {
		return ""
	}
	return Derived(s, findFolderNamespaces).byFolder[path.Dir(ref.From.Span().File())]
}
