package build

import (
	"path"
	"slices"
	"strings"
)

// Serve says what the cluster serves beside the built-in APIs: the kinds of each group and version.
// Nothing may be rendered meanwhile.
func (w *Workspace) Serve(kindsByAPI map[string][]string) { w.served = kindsByAPI }

// apiUse is what one file of a remote chart has to do with .Capabilities.APIVersions.
type apiUse struct {
	asks bool
	// named holds the words of the form GROUP/VERSION.
	named []string
}

func (w *Workspace) apiUseOf(name string) apiUse {
	if !strings.Contains(name, "/templates/") && path.Base(name) != "values.yaml" || w.SourceOf(name) == "" {
		return apiUse{}
	}
	return w.apiUses.Get(name, func() apiUse {
		text, _ := w.Text(name)
		return apiUse{asks: strings.Contains(text, ".APIVersions"), named: groupVersionsIn(text)}
	})
}

func groupVersionsIn(text string) (named []string) {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyz0123456789"
	for {
		before, after, found := strings.Cut(text, "/v")
		if !found {
			return named
		}
		text = strings.TrimLeft(after, alphanumeric)
		group := before[len(strings.TrimRight(before, alphanumeric+".-")):]
		api := group + "/v" + after[:len(after)-len(text)]
		if strings.Contains(group, ".") && !slices.Contains(named, api) {
			named = append(named, api)
		}
	}
}

// AsksForAPIs reports whether a remote chart among the files reads .Capabilities.APIVersions.
func (w *Workspace) AsksForAPIs(files []string) bool {
	return slices.ContainsFunc(files, func(name string) bool { return w.apiUseOf(name).asks })
}

// ServedTo lists what the remote charts among the files are told of Serve's APIs. That is only the groups which they
// name, so that a new kind elsewhere in the repository does not have every chart rendered again.
func (w *Workspace) ServedTo(files []string) (served []string) {
	if len(w.served) == 0 || !w.AsksForAPIs(files) {
		return nil
	}
	groups := map[string]bool{}
	for _, name := range files {
		for _, api := range w.apiUseOf(name).named {
			groups[path.Dir(api)] = true
		}
	}
	for api, kinds := range w.served {
		if !groups[path.Dir(api)] {
			continue
		}
		served = append(served, api)
		for _, kind := range kinds {
			served = append(served, api+"/"+kind)
		}
	}
	slices.Sort(served)
	return served
}
