package secret

import (
	"regexp"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// credentialForms have the credential as their first group. Each is tried only on text that holds its clue.
var credentialForms = []struct {
	clue string
	form func() *regexp.Regexp
}{
	{"earer ", lazy.Regexp(`\b[Bb]earer +([\w.~+/=-]{16,}|[a-zA-Z_.~+/=-]*\d[\w.~+/=-]{6,})`)},
	{"uthorization", lazy.Regexp(`[Aa]uthorization\W{1,4}(?i:bearer|basic|token|apikey) +([\w.~+/=-]+)`)},
	{"curl ", lazy.Regexp(`(?: -u| --user)[ =]*\\?["']?[^\s:"']*:([^\s"'\\]+)`)},
	{"hooks", lazy.Regexp(`(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks)/([\w/-]+)`)},
	{"</", lazy.Regexp(`(?i)<[\w-]*(?:password|secret|token|apikey)>([^<]+)</`)},
	{"PRIVATE KEY", lazy.Regexp(`-----BEGIN [A-Z ]*PRIVATE KEY-----(.{16,}?)(?:-----END|$)`)},
}

// byForm finds the credentials that stand in an address, a header, a command or an element.
func byForm(text string) []source.Range {
	found := inURLs(text)
	for _, known := range credentialForms {
		if !strings.Contains(text, known.clue) {
			continue
		}
		for _, match := range known.form().FindAllStringSubmatchIndex(text, -1) {
			if !saysNothing(text[match[2]:match[3]]) {
				found = append(found, source.Range{Start: match[2], End: match[3]})
			}
		}
	}
	return found
}

// markPrivateKeys marks the body of each PEM block with a private key, however it is indented.
func markPrivateKeys(lines []line) {
	inKey := false
	for i := range lines {
		l := &lines[i]
		switch {
		case strings.Contains(l.text, "-----"):
			inKey = strings.HasSuffix(strings.TrimSpace(l.text), "PRIVATE KEY-----") && !strings.Contains(l.text, "-----END")
		case inKey && l.key == "":
			l.name = certain
			l.continues = true
		case l.key != "Proc-Type" && l.key != "DEK-Info":
			inKey = false
		}
	}
}
