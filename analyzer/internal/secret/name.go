package secret

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
)

// likelihood says how surely a key or a variable holds a credential.
type likelihood uint8

const (
	// unrelated names say nothing of their value.
	unrelated likelihood = iota
	// reference names, such as secretName, only say where a credential is kept.
	reference
	// possible names, such as tlsSecret, hold a credential in one chart and a name in the next, so the value decides.
	possible
	// certain names, such as password, hold one whatever the value looks like.
	certain
)

// stems let most names pass without being split into words. Each word that likelihoodOf looks for holds one.
var stems = []string{"pass", "pw", "token", "secret", "key", "cred", "auth", "salt", "dsn", "signature"}

// secondLetters gives, for the first letter of a stem, those that may follow it. A letter is its place in the alphabet.
var secondLetters = func() (following [32]uint32) {
	for _, stem := range stems {
		following[stem[0]%32] |= 1 << (stem[1] % 32)
	}
	return following
}()

// likelihoodOf judges a name by its words, in any of the usual spellings: dbPassword, DB_PASSWORD, --db-password.
func likelihoodOf(name string) likelihood {
	const longest = 128
	if len(name) > longest || !hasStem(name) {
		return unrelated
	}
	words := wordsOfName(name)
	if len(words) == 0 {
		return unrelated
	}
	last := words[len(words)-1]
	qualifier := ""
	if len(words) > 1 {
		qualifier = words[len(words)-2]
	}
	switch {
	case slices.Contains(words, "existing"), qualifier == "pull", qualifier == "public", qualifier == "topology",
		isReferenceWord(last):
		return reference
	case last == "key" && (isPasswordWord(qualifier) || qualifier == "token"):
		return possible
	case slices.ContainsFunc(words, isPasswordWord), strings.HasSuffix(last, "token"),
		strings.HasSuffix(last, "apikey"):
		if last == "secret" {
			return possible
		}
		return certain
	case last == "pass" && qualifier != "proxy", last == "authorization", last == "salt":
		return certain
	case isUpperCase(name) && strings.HasSuffix(last, "pass") && !slices.Contains([]string{"pass", "bypass", "compass"}, last):
		return certain
	case (last == "key" || last == "secret") && isQualifier(qualifier):
		return certain
	case isUpperCase(name) && (last == "secret" || qualifier == "secret" || strings.Contains(name, "SECRET_KEY")):
		return certain
	case slices.ContainsFunc(words, isVagueWord):
		return possible
	}
	return unrelated
}

// hasStem runs for every key of a unit, so it allocates nothing.
func hasStem(name string) bool {
	for i := range len(name) - 1 {
		if secondLetters[name[i]%32]&(1<<(name[i+1]%32)) == 0 {
			continue
		}
		for _, stem := range stems {
			if stem[0] == name[i]|0x20 && len(name)-i >= len(stem) && strings.EqualFold(name[i:i+len(stem)], stem) {
				return true
			}
		}
	}
	return false
}

// wordsOfName splits at punctuation, digits and capitals, and gives the words in lower case.
func wordsOfName(name string) []string {
	var spaced strings.Builder
	for i := range len(name) {
		c := name[i]
		if !isLower(c) && !isUpper(c) {
			spaced.WriteByte(' ')
			continue
		}
		if i > 0 && isUpper(c) && (isLower(name[i-1]) || i+1 < len(name) && isLower(name[i+1])) {
			spaced.WriteByte(' ')
		}
		spaced.WriteByte(c | 0x20)
	}
	return strings.Fields(spaced.String())
}

func isPasswordWord(word string) bool {
	word = strings.TrimSuffix(word, "s")
	return strings.HasSuffix(word, "password") || strings.HasSuffix(word, "passwd") ||
		word == "passphrase" || word == "pwd" || word == "pw"
}

func isVagueWord(word string) bool {
	vagueWords := []string{"secret", "key", "token", "credential", "cred", "auth", "dsn", "signature"}
	return slices.ContainsFunc(vagueWords, func(vague string) bool {
		return strings.HasSuffix(strings.TrimSuffix(word, "s"), vague)
	})
}

// isQualifier holds for the words that make a key or a secret a credential, as in apiKey and clientSecret.
func isQualifier(word string) bool {
	switch word {
	case "api", "access", "private", "client", "encryption", "signing", "license", "master", "app", "jwt", "hmac",
		"shared", "session", "cookie":
		return true
	}
	return false
}

// isReferenceWord holds for the last words of names that locate or describe a credential.
func isReferenceWord(word string) bool {
	switch strings.TrimSuffix(word, "s") {
	case "name", "namespace", "ref", "file", "filename", "path", "dir", "url", "uri", "endpoint", "type", "kind", "mode",
		"method", "enabled", "length", "ttl", "policy", "annotation", "label", "selector", "from", "second", "field",
		"header", "provider", "store", "username", "user", "host", "port", "database", "image", "tag", "version":
		return true
	}
	return false
}

// resembles allows for a slip in a field's name, which is often the very fault that is being reported.
func resembles(key, field string) bool {
	if len(key) < len(field)-1 || len(key) > len(field)+1 {
		return false
	}
	// This runs for every key of a unit. One slip changes the set of letters by two at most.
	if bits.OnesCount32(lettersOf(key)^lettersOf(field)) > 2 {
		return false
	}
	return strings.EqualFold(key, field) || nearmiss.Typo(strings.ToLower(key), strings.ToLower(field))
}

func lettersOf(word string) (letters uint32) {
	for i := range len(word) {
		letters |= 1 << (word[i] % 32)
	}
	return letters
}

// setsVariable reports whether a field beside `name: DB_PASSWORD` holds that variable's value.
func setsVariable(key, variable string) bool {
	if resembles(key, "value") || strings.EqualFold(key, "val") {
		return true
	}
	// A name in capitals is no volume's or object's, so a field that klint does not know is meant as its value.
	return isUpperCase(variable) && !resembles(key, "name") && !isReferenceWord(key) &&
		!slices.Contains([]string{"key", "optional", "description", "displayName", "required"}, key) &&
		likelihoodOf(key) != reference
}

// below gives the likelihood of a field or a list item, which has no key, under a parent with the given one.
func below(parent likelihood, key string) likelihood {
	own := likelihoodOf(key)
	switch {
	case own != unrelated || parent < possible:
		return own
	case key == "" || key == "value":
		return parent
	}
	if words := wordsOfName(key); len(words) > 0 && isReferenceWord(words[len(words)-1]) {
		return reference
	}
	return possible
}
