package secret

import (
	"iter"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// This file finds the credentials that one line of text gives away by its own form.

var (
	// userInfo goes on to the last @, since a password that was not escaped may hold any character.
	userInfo = lazy.Regexp(`(?:://([^\s:/"']*)|(?:^|[\s"'=])([\w.-]+)):([^\s]*)@([\w\[{$(.-]*)`)
	// tokenAsUser is how git hosts take a token.
	tokenAsUser = lazy.Regexp(`https?://([^\s:/@"']+)@`)
	// spacedPassword starts with no digit, as a port would.
	spacedPassword = lazy.Regexp(`://[^\s:/"']*:([^\d\s"/][^"/@]* [^"/@]*)@`)
	portAndPath    = lazy.Regexp(`^\d+/`)
)

// inURLs finds the passwords of addresses. One with no scheme must look secret, since user:name@host has other uses.
func inURLs(text string) (found []source.Range) {
	if !strings.Contains(text, "@") {
		return nil
	}
	for _, match := range spacedPassword().FindAllStringSubmatchIndex(text, -1) {
		if !saysNothing(text[match[2]:match[3]]) {
			found = append(found, source.Range{Start: match[2], End: match[3]})
		}
	}
	for field := range runs(text, func(c byte) bool { return c > ' ' }) {
		// A field of JSON may hold several addresses.
		for start := field.Start; start < field.End; {
			part, _, _ := strings.Cut(text[start:field.End], `",`)
			if password, has := passwordOf(part); has && !saysNothing(part[password.Start:password.End]) {
				found = append(found, password.Shift(start))
			}
			start += len(part) + 1
		}
	}
	return found
}

func passwordOf(address string) (source.Range, bool) {
	if !strings.Contains(address, "@") {
		return source.Range{}, false
	}
	if match := tokenAsUser().FindStringSubmatchIndex(address); match != nil {
		return source.Range{Start: match[2], End: match[3]}, true
	}
	scheme := max(strings.Index(address, "://"), 0)
	match := userInfo().FindStringSubmatchIndex(address[scheme:])
	if match == nil {
		return source.Range{}, false
	}
	at := source.Range{Start: match[6], End: match[7]}.Shift(scheme)
	password, host := address[at.Start:at.End], address[scheme+match[8]:scheme+match[9]]
	if host == "sha256" {
		return at, false
	}
	if match[2] < 0 {
		return at, !strings.HasPrefix(password, "//") && (looksSecret(password) || strings.HasPrefix(host, "tcp("))
	}
	user := address[scheme+match[2] : scheme+match[3]]
	isHost := strings.Contains(user, ".") || user == "localhost"
	return at, !isHost || !portAndPath().MatchString(password)
}

// assignment is name=value, name: value or --name value.
type assignment struct {
	name      string
	separator byte
	value     source.Range
}

// assignments yields those whose name passes a test.
func assignments(line string, wanted func(name string) bool) iter.Seq[assignment] {
	return func(yield func(assignment) bool) {
		done, firstBracket := 0, strings.IndexAny(line, "{[")
		for run := range runs(line, isNameByte) {
			name := line[run.Start:run.End]
			if run.Start < done || run.End == len(line) || !wanted(name) {
				continue
			}
			rest := strings.TrimLeft(line[run.End:], `"'\`)
			isFlag := strings.HasPrefix(name, "--")
			rest = strings.TrimLeft(rest, " \t")
			found := assignment{name: name, separator: ' '}
			switch {
			case rest == "" || strings.HasPrefix(rest, "://"):
				continue
			case rest[0] == ':' || rest[0] == '=':
				found.separator = rest[0]
				rest = rest[1:]
			case isFlag && rest[0] != '-':
				rest = strings.TrimPrefix(rest, ",")
			default:
				continue
			}
			rest = strings.TrimLeft(rest, " \t")
			inFlow := firstBracket >= 0 && firstBracket < run.Start
			quoted := run.Start > 0 && strings.ContainsRune(`"'`, rune(line[run.Start-1])) &&
				line[run.End] != line[run.Start-1]
			length := valueLength(rest, found.separator == ':' && !quoted, inFlow)
			found.value = source.Range{End: length}.Shift(len(line) - len(rest))
			done = found.value.End
			if !yield(found) {
				return
			}
		}
	}
}

// valueLength measures a value that is quoted, or else ends as a YAML value or as a word of a shell does.
func valueLength(rest string, isYAML, inFlow bool) int {
	length := len(rest)
	switch {
	case rest == "", isYAML && startsMap(rest):
		// The fields of a map are judged one by one.
		return 0
	case isYAML && !inFlow:
		return len(strings.TrimRight(rest, " \t\r\n"))
	case rest[0] == '"' || rest[0] == '\'':
		for i := 1; i < length; i++ {
			if rest[i] == rest[0] && rest[i-1] != '\\' && (i+1 == length || !isWordByte(rest[i+1])) {
				return i + 1
			}
		}
		return length
	case strings.HasPrefix(rest, "{{") && strings.Contains(rest, "}}"):
		return strings.Index(rest, "}}") + len("}}")
	}
	for i := range length {
		if isYAML && strings.HasPrefix(rest[i:], ", ") ||
			!isYAML && (rest[i] <= ' ' || strings.HasPrefix(rest[i:], `",`)) {
			length = i
			break
		}
	}
	if strings.HasPrefix(rest, source.Mask) && !hasWord(rest[len(source.Mask):max(length, len(source.Mask))], isName) {
		return len(source.Mask)
	}
	if trimmed := strings.TrimRight(rest[:length], "\"',:]} \r\n"); !strings.HasPrefix(rest, "${") {
		return len(trimmed)
	}
	return length
}

var mapStart = lazy.Regexp(`^\[?\s*\{\s*["'\\]*[\w./-]+["'\\]*:`)

func startsMap(text string) bool {
	return (text[0] == '[' || text[0] == '{') && mapStart().MatchString(text)
}

// isCredential reports whether text under a name of this likelihood must be masked.
func isCredential(name likelihood, text string) bool {
	return name >= possible && !saysNothing(text) &&
		(name == certain || looksSecret(placeholder().ReplaceAllString(text, "")))
}

// inAssignments finds the values of credential-like names. In a message only name=value and "name:value" count,
// since any other colon there follows the name of an object.
func inAssignments(line string, isMessage bool) (found []source.Range) {
	if !hasStem(line) && !strings.Contains(line, "sig=") {
		return nil
	}
	// Azure signs an address with sig.
	for given := range assignments(line, func(name string) bool { return name == "sig" || likelihoodOf(name) >= possible }) {
		name := max(likelihoodOf(given.name), possible)
		if isMessage && isMadeUp(line[given.value.Start:given.value.End]) {
			continue
		}
		isOneWord := strings.HasSuffix(line[:given.value.Start], `"`+given.name+":")
		if (given.separator == '=' || isOneWord || !isMessage) && isCredential(name, line[given.value.Start:given.value.End]) {
			found = append(found, given.value)
		}
	}
	return found
}

// isMadeUp reports whether a value is one that klint itself puts into a command for the reader to run. It takes the
// value up to the next space, which includes the backtick at the end of the command.
func isMadeUp(text string) bool {
	text = strings.TrimRight(text, "'`.")
	return text == "true" || text == "false" || text == source.SampleText
}

var variableName = lazy.Regexp(`(?i)\bname\W{1,8}([\w.-]+)`)

// inVariables finds the value in {name: DB_PASSWORD, value: x}, whichever of the two comes first.
func inVariables(line string) (found []source.Range) {
	if !strings.Contains(line, "{") || !hasStem(line) {
		return nil
	}
	for item := range runs(line, func(c byte) bool { return c != '}' }) {
		text, name := line[item.Start:item.End], unrelated
		for _, match := range variableName().FindAllStringSubmatch(text, -1) {
			name = max(name, likelihoodOf(match[1]))
		}
		for given := range assignments(text, func(key string) bool { return name >= possible && setsVariable(key, "") }) {
			if isCredential(name, text[given.value.Start:given.value.End]) {
				found = append(found, given.value.Shift(item.Start))
			}
		}
	}
	return found
}

func inLine(line string) []source.Range {
	return append(append(byForm(line), inAssignments(line, false)...), inVariables(line)...)
}

// keyMaterial is PEM, plain or in base64, a JSON web token, or an address with a user.
var keyMaterial = lazy.Regexp(`-----BEGIN|LS0tLS1CRUdJTi|\beyJ[\w-]{10}|://.*@|^[^/@]*:[^@]*@|(?i:token|secret|password|key)[\w-]*=`)

// MayBeIn reports whether text that is meant as a name, a path or an address may hold a credential. It errs on the
// side of hiding, and suits a file that is made to hold credentials.
func MayBeIn(text string) bool { return keyMaterial().MatchString(text) }

// FollowsFlag reports whether the argument after this one may be a credential, as after --token.
func FollowsFlag(argument string) bool { return likelihoodOfFlag(argument) >= possible }

func likelihoodOfFlag(argument string) likelihood {
	if !strings.HasPrefix(argument, "-") || !isName(argument) {
		return unrelated
	}
	return likelihoodOf(argument)
}
