package kustomize

import (
	"path"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// collectSecrets tells of all that the build is made from, since a replacement may copy any of it.
func (v *overlay) collectSecrets(secrets *secret.Collector) {
	for _, l := range v.layers {
		secrets.Input(l.root)
		v.collectGeneratorFiles(secrets, l)
		for _, child := range l.children {
			if child.file == "" {
				continue
			}
			for _, o := range v.resource(child.file).objects {
				secrets.Input(o.Root)
			}
		}
		for _, p := range l.patches {
			for _, document := range p.read(v.Workspace) {
				if field(p.target, "kind").Text() == "Secret" {
					secrets.SecretPatch(document.Root)
				} else {
					secrets.Input(document.Root)
				}
			}
		}
	}
}

// collectGeneratorFiles goes by the paths that Kustomize is given, which are all in the tree.
func (v *overlay) collectGeneratorFiles(secrets *secret.Collector, l *layer) {
	read := func(entry string) string {
		text, _ := v.Text(l.data[path.Join(l.dir, entry)])
		return source.Decode(text)
	}
	for _, generator := range l.spec.SecretGenerator {
		for _, entry := range generator.EnvSources {
			secrets.EnvFile(read(entry))
		}
		for _, entry := range generator.FileSources {
			key, file, _ := strings.Cut(entry, "=")
			secrets.File(key, read(file))
		}
	}
	for _, generator := range l.spec.ConfigMapGenerator {
		for _, entry := range generator.EnvSources {
			secrets.Text(secret.NewText(read(entry)))
		}
	}
}
