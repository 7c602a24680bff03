package render

import (
	"github.com/klint-dev/klint/analyzer/internal/parse"
)

// ownAPIs lists what the cluster serves once an install has created the files of crds/, which it does first.
func (in *installation) ownAPIs() (served []string) {
	if in.release.TemplateOnly || !in.mentions("APIVersions") {
		return nil
	}
	for _, file := range in.templates {
		if file.Verbatim {
			served = append(served, apisDefinedIn(file.Text)...)
		}
	}
	return served
}

var apisDefinedIn = keepRecent(32, func(text string) (served []string) {
	for _, document := range parse.Documents("", text) {
		spec := document.Root.Get("spec")
		for version := range spec.Get("versions").Items() {
			if version.Get("served").IsTrue() {
				api := spec.Get("group").Text() + "/" + version.Get("name").Text()
				served = append(served, api, api+"/"+spec.Get("names", "kind").Text())
			}
		}
	}
	return served
})
