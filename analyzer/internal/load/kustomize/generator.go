package kustomize

import (
	"cmp"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// generator is an entry of configMapGenerator or secretGenerator.
type generator struct {
	kinds.GroupKind
	name string
	// node is the entry's name, at which all of the object stands.
	node *value.Node
	// unknownKeys means that one of its files is not at hand.
	unknownKeys bool
	// merges means that it changes an object which must be in the build already.
	merges bool
}

func merges(args types.GeneratorArgs) bool {
	return args.Behavior == "merge" || args.Behavior == "replace"
}

func (r *Reader) addGenerator(l *layer, kind kinds.GroupKind, args *types.GeneratorArgs, entry *value.Node) {
	added := &generator{GroupKind: kind, name: args.Name, merges: merges(*args), node: cmp.Or(field(entry, "name"), entry, l.root)}
	// The object exists without its files, and they make no other.
	creators := l.creators
	var files, envs []string
	for i, source := range args.FileSources {
		key, file, hasKey := strings.Cut(source, "=")
		if !hasKey {
			key, file = path.Base(source), source
		}
		if r.rewrite(l, &file, field(entry, "files").Index(i)) {
			files = append(files, key+"="+file)
		}
	}
	for i, file := range args.EnvSources {
		if name := r.dataFile(l, file, cmp.Or(field(entry, "envs").Index(i), field(entry, "env"))); name != "" && !r.isEncrypted(name) {
			envs = append(envs, l.relative(name))
		}
	}
	added.unknownKeys = len(files) < len(args.FileSources) || len(envs) < len(args.EnvSources)
	args.FileSources, args.EnvSources = files, envs
	l.generators, l.creators = append(l.generators, added), creators
}

// isEncrypted tells a file of variables that must be decrypted before a build, from one that holds ciphertexts as its values.
func (r *Reader) isEncrypted(name string) bool {
	text, _ := r.Text(name)
	return !build.IsText(text) || strings.Contains(text, "ENC[") && !strings.Contains(text, "=ENC[") ||
		strings.HasPrefix(text, "-----BEGIN ") || strings.HasPrefix(text, "$ANSIBLE_VAULT")
}
