package secret

import (
	"path"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// section is the part of a document that a value lies in, where that decides whether it is secret.
type section uint8

const (
	elsewhere section = iota
	// secretData is the data of a Secret.
	secretData
	// generator is an entry of secretGenerator. Any field of it that klint does not know is taken for literals.
	generator
	// generatorFiles and generatorEnvs are its lists of paths.
	generatorFiles
	generatorEnvs
	// plainSettings are its name and options, and all of a configMapGenerator.
	plainSettings
)

func (s section) listsPaths() bool { return s == generatorFiles || s == generatorEnvs }

// enter gives the section of a field. InSecret says that its map is the top of a Secret.
func (s section) enter(key string, inSecret bool) section {
	switch {
	case s == generator:
		switch strings.ToLower(key) {
		case "name", "namespace", "type", "behavior", "options":
			return plainSettings
		case "files", "file":
			return generatorFiles
		case "envs", "env":
			return generatorEnvs
		}
	case s != elsewhere:
	case resembles(key, "configMapGenerator"):
		return plainSettings
	case resembles(key, "secretGenerator"), resembles(key, "literals"):
		return generator
	case resembles(key, "stringData"), inSecret && resembles(key, "data"):
		return secretData
	}
	return s
}

// splitLiteral finds the secret part of a literal or of a line of an env file. Kustomize makes a key of all before the
// first =, or of the whole line, so after a slip that key holds the secret.
func splitLiteral(line string) (name string, content source.Range, slipped bool) {
	start := len(line) - len(strings.TrimLeft(line, " \t\"'"))
	if strings.HasPrefix(line[start:], "export ") {
		start += len("export ")
	}
	end := start
	for end < len(line) && isNameByte(line[end]) {
		end++
	}
	name, rest := line[start:end], strings.TrimLeft(line[end:], " \t")
	isKey := name != "" && !looksSecret(name)
	switch {
	case isKey && strings.HasPrefix(rest, "=") && (strings.Trim(rest, `="'`) != "" || rest == "=" && !isUnusual(name)):
		return name, source.Range{Start: len(line) - len(rest) + 1, End: len(line)}, false
	case isKey && isUpperCase(name) && strings.Trim(rest, "=") == "":
		return name, source.Range{}, false
	case isKey && rest != "" &&
		(strings.HasPrefix(rest, ": ") || likelihoodOf(name) >= possible || isUpperCase(name) && len(name) > 2):
		return name, source.Range{Start: len(line) - len(strings.TrimLeft(rest, `:" `)), End: len(line)}, true
	}
	return "", source.Range{End: len(line)}, true
}

// inPath finds the secret in an entry of files or envs, which has one only if a literal has slipped in.
func (s section) inPath(entry string) source.Range {
	start := strings.IndexAny(entry, "=: ") + 1
	file := strings.Trim(entry[start:], ` "'`)
	isPath := start == 0 || s == generatorFiles && (strings.Contains(file, "/") || path.Ext(file) != "")
	if isPath && !looksSecret(file) {
		return source.Range{}
	}
	return source.Range{Start: start, End: len(entry)}
}
