package secret

import (
	"context"
	"encoding/base64"
	"maps"
	"net/url"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Collector is what a reader tells of a unit's secrets.
type Collector struct {
	pieces map[piece]strength
	// short holds whole secrets, and the words of credentials, up to phraseLength.
	short map[string]strength
	seen  map[string]strength

	// trees, values and texts are the input as people wrote it. What is no secret there is open.
	trees     []*value.Node
	values    []*value.Node
	texts     []*Text
	openWords func() map[string]bool
}

// Input adds trees that a person wrote: objects, kustomizations or patches.
func (c *Collector) Input(roots ...*value.Node) {
	c.trees = append(c.trees, roots...)
	c.Output(roots...)
}

// Values adds Helm values.
func (c *Collector) Values(root *value.Node) {
	c.values = append(c.values, root)
	walker{secret: c.add, plain: c.addWithin, inValues: true}.walk(root, place{})
}

// Output adds trees that a build made. A secret may have been copied to any field of them, so none counts as open.
func (c *Collector) Output(roots ...*value.Node) {
	// Most trees have nothing to add, so all processors sift them first. This is never cut short, as that could leak.
	toAdd, _ := parallel.Map(context.Background(), roots, mayHoldSecret)
	for i, root := range roots {
		if toAdd[i] {
			walker{secret: c.add, plain: c.addWithin}.walk(root, place{})
		}
	}
}

func mayHoldSecret(root *value.Node) (found bool) {
	walker{
		secret: func(string, strength) { found = true },
		plain:  func(text string) { found = found || mayHoldCredential(text) },
	}.walk(root, place{})
	return found
}

// mayHoldCredential runs for every key and value of a unit. They are mostly too short for strings.ContainsAny to be fast.
func mayHoldCredential(text string) bool {
	for i := range len(text) {
		if c := text[i]; c == ':' || c == '=' || c == ' ' {
			return strings.Contains(text, "@") || hasStem(text)
		}
	}
	return false
}

// SecretPatch adds a patch that is applied to a Secret.
func (c *Collector) SecretPatch(root *value.Node) {
	c.Input(root)
	walker{secret: c.add, plain: c.addWithin}.walk(root, place{inSecret: true})
}

// Text adds input that is not parsed, such as a template.
func (c *Collector) Text(text *Text) {
	c.texts = append(c.texts, text)
	c.addCredentials(text.credentials())
}

// File adds the content of a file that becomes one value of a Secret.
func (c *Collector) File(name, content string) { c.add(content, strengthOf(likelihoodOf(name))) }

// EnvFile adds the content of a secretGenerator's env file.
func (c *Collector) EnvFile(content string) {
	for line := range strings.Lines(content) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			walker{secret: c.add}.literal(line)
		}
	}
}

func strengthOf(name likelihood) strength {
	if name == certain {
		return credential
	}
	return setting
}

func (c *Collector) addWithin(text string) { c.addCredentials(credentialsWithin(text)) }

func (c *Collector) addCredentials(credentials []credentialText) {
	for _, found := range credentials {
		c.index(found.text, found.known)
	}
}

func (c *Collector) add(text string, known strength) {
	if c.seen[strings.Trim(text, padding)] >= known {
		return
	}
	c.index(text, known)
	c.addWithin(text)
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	if err == nil && len(decoded) > 0 && isText(string(decoded)) {
		c.add(string(decoded), known)
	}
}

func isText(text string) bool {
	return utf8.ValidString(text) &&
		!strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
}

const padding = " \t\r\n\"'"

// index records a secret in each form that a message may give it, apart from base64, which is undone in the message.
func (c *Collector) index(text string, known strength) {
	text = strings.Trim(text, padding)
	if saysNothing(text) || c.seen[text] >= known {
		return
	}
	c.seen[text] = known
	if strings.Contains(text, "\n") || strings.Contains(text, "://") {
		// A file or an address has names in it too. The credentials within it are added by themselves.
		known = setting
	}
	c.indexForm(withoutProse(text), known)
	// A message quotes only the start of a long value.
	const longestQuoted = 512
	start := text[:min(len(text), longestQuoted)]
	quoted := strconv.Quote(start)
	unescaped, _ := url.PathUnescape(start)
	for _, form := range []string{quoted[1 : len(quoted)-1], url.QueryEscape(start), unescaped} {
		if form != start && form != "" {
			c.indexForm(form, known)
		}
	}
	if known == credential && len(text) < pieceLength {
		c.indexForm(strings.ToLower(text), known)
		c.indexForm(strings.ToUpper(text), known)
	}
	for word := range words(start) {
		// A parser quotes the one word that it stumbled over.
		if len(word) > 2 && len(word) <= phraseLength && (known == credential || isUnusual(word)) {
			c.short[word] = max(c.short[word], setting)
		}
	}
	for length := 3; known == credential && length < min(len(text), pieceLength); length++ {
		// A message that was cut short may end in the first letters of a secret.
		c.short[text[:length]+"…"] = credential
	}
}

// withoutProse drops the comments of a file that are made of ordinary words, which klint's own sentences share.
func withoutProse(text string) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	var kept strings.Builder
	for line := range strings.Lines(text) {
		isComment := strings.HasPrefix(strings.TrimSpace(line), "# ") && strings.Count(line, " ") > 3
		if !isComment || hasWord(line, isUnusual) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func (c *Collector) indexForm(text string, known strength) {
	if len(text) <= phraseLength {
		c.short[text] = max(c.short[text], known)
	}
	// Certificates and archives make up most of the bytes. Pieces that lie end to end are enough to know them by.
	const longRun = 60
	run := 0
	for start := 0; start+pieceLength <= len(text); start++ {
		if run++; !isBase64Byte(text[start]) {
			run = 0
		}
		if run > longRun && run%pieceLength != 0 {
			continue
		}
		at := pieceAt(text, start)
		c.pieces[at] = max(c.pieces[at], known)
	}
}

// readOpenWords runs only once a message has text in common with a secret.
func (c *Collector) readOpenWords() map[string]bool {
	open := map[string]bool{}
	openParts := walker{secret: func(string, strength) {}, plain: func(text string) { addOpenWords(open, text) }}
	for _, root := range c.trees {
		openParts.walk(root, place{})
	}
	openParts.inValues = true
	for _, root := range c.values {
		openParts.walk(root, place{})
	}
	for _, text := range c.texts {
		maps.Copy(open, text.openWords())
	}
	return open
}

func addWords(set map[string]bool, text string) {
	for word := range words(strings.ToLower(text)) {
		set[word] = true
	}
}
