package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

const longestQuote, longestDetail = 100, 400

func quote(text string) string { return strconv.Quote(source.Clip(text, longestQuote)) }

// word says what the server's error says, for a person.
func (ov *objectValidator) word(r *refusal) (message, help string) {
	subject := cmp.Or(r.at.short(), "the object")
	switch {
	case r.onKey:
		subject = fmt.Sprintf("the key %s of %s", quote(r.node.ShownKey()), r.at.parent().short())
	case r.isOnScalar() && r.node.IsSet():
		subject += " " + ov.shown(r.at, r.node)
	}
	if message, help = ov.wordRelation(r, subject); message == "" {
		message, help = ov.wordError(r, subject)
	}
	if r.onKey {
		help = cmp.Or(keyHelp(r), help)
	}
	return fmt.Sprintf("%s: %s", ov.object, message), help
}

func keyHelp(r *refusal) string {
	key := r.node.Key()
	if !r.node.IsSet() && strings.Contains(key, ":") {
		return spaceAfterColon
	}
	nearest, ok := nearmiss.Nearest(key, standardResources)
	if ok && nearmiss.Typo(key, nearest) && r.at.passes("requests", "limits", "hard") {
		return fmt.Sprintf("Did you mean %q?", nearest)
	}
	return ""
}

// wordRelation is for the common faults whose message does not name the other party.
func (ov *objectValidator) wordRelation(r *refusal, subject string) (message, help string) {
	switch {
	case r.isSelectorMismatch():
		const help = "Give the pod template every label that spec.selector asks for."
		switch wanted, found := ov.unmatchedLabel(); {
		case wanted == nil:
			return "the selector does not match the labels of the pod template", help
		case found == nil:
			return fmt.Sprintf("the selector asks for the label %s, which the pod template lacks", quote(wanted.Key())), help
		default:
			return fmt.Sprintf("the selector asks for the label %s to be %q, but the pod template has %q", quote(wanted.Key()), wanted, found), help
		}
	case r.Detail == "`selector` not auto-generated":
		return subject + " is set by the server in a Job", "Remove it, or set manualSelector: true."
	case r.isAlternatives():
		return ov.wordAlternatives(r, subject)
	case r.Type == field.ErrorTypeNotFound && r.at.passes("volumeMounts", "volumeDevices"):
		help = "Add a volume of that name to the pod, or remove the mount."
		if nearest, ok := nearmiss.Nearest(r.node.Str(), ov.volumeNames()); ok && !r.node.IsSecret() {
			help = fmt.Sprintf("Did you mean %q?", nearest)
		}
		return subject + " names no volume of the pod", help
	case r.Type == field.ErrorTypeRequired && strings.HasSuffix(r.Field, ".name") && r.at.passes("ports") && ov.object.Kind == "Service":
		return subject + " is required", "Name every port of a Service that has more than one."
	case strings.Contains(r.Detail, "at least one letter") && parse.PlainKind(r.node.Str()) == value.Int:
		return subject + " is in quotes, so it is taken as the name of a port", "Remove the quotes."
	case strings.Contains(r.Detail, "0777 (octal)"):
		return subject + " is not a file mode from 0 to 0777; without a leading 0 a number is decimal",
			"Write it in octal, like 0644. JSON has no octal: there, 0644 is 420."
	case ov.object.GroupKind == kinds.Secret && r.Type == field.ErrorTypeInvalid &&
		r.isOnScalar() && !r.onKey && r.at.passes("data", "stringData"):
		// The server parses only a registry's credentials, and its parser quotes them.
		return subject + " is not valid JSON", "Correct it; under data, it is the base64 of the JSON text."
	}
	return "", ""
}

const change = "Change it: the API server refuses the object as it is."

func (ov *objectValidator) wordError(r *refusal, subject string) (message, help string) {
	detail, example := plainDetail(ov.detail(r))
	detail = source.Clip(detail, longestDetail)
	with := func(verdict string) string {
		return strings.TrimSuffix(subject+" "+verdict+": "+detail, ": ")
	}
	switch r.Type {
	case field.ErrorTypeRequired:
		return wordRequired(r, with)
	case field.ErrorTypeNotSupported:
		return ov.wordChoices(r, subject)
	case field.ErrorTypeDuplicate:
		return with("repeats an earlier one"), "Change or remove one of them."
	case field.ErrorTypeNotFound:
		return with("names something that the object does not define"), "Correct the name, or define it."
	case field.ErrorTypeForbidden:
		if r.absent && strings.HasPrefix(detail, "must specify") {
			return wordRequired(r, with)
		}
		return with("is not allowed"), "Remove it, or change what rules it out."
	case field.ErrorTypeInternal:
		return with("could not be validated"), change
	default:
	}
	help = cmp.Or(example, patternHelp(detail), change)
	if r.scope != nil {
		return with("fails a rule of its CRD"), help
	}
	if bad := r.badText(); r.isUnset() && (bad == "" || bad == "0") && len(r.at) > 0 && !r.isOnQuantity() {
		return with("is required"), fmt.Sprintf("Set %s.", r.at)
	}
	for _, verb := range []string{"must ", "may ", "cannot ", "can't ", "should ", "is ", "does not compile"} {
		if strings.HasPrefix(detail, verb) {
			return subject + " " + detail, help
		}
	}
	return with("is not valid"), help
}

func wordRequired(r *refusal, with func(verdict string) string) (message, help string) {
	switch {
	case !r.absent && r.node.Kind() == value.Map:
		return with("is incomplete"), "Add what it lacks."
	case !r.isUnset() && r.node.Text() != "":
		return with("is not valid"), change
	case !r.isUnset():
		return with("must not be empty"), "Give it a value."
	case len(r.gap) < len(r.at) && !slices.Contains([]string{"annotations", "labels", "data"}, r.gap.name()):
		return r.gap.short() + " is required", fmt.Sprintf("Add it, with at least %s.", r.at)
	}
	return with("is required"), fmt.Sprintf("Set %s.", r.at)
}

// wordAlternatives names the fields of a oneOf or anyOf whose forms each require one.
func (ov *objectValidator) wordAlternatives(r *refusal, subject string) (message, help string) {
	s, isSchema := shapeAt(ov.shape, r.at).(schemaShape)
	if !isSchema || s.ValueValidation == nil {
		return "", ""
	}
	forms, count := s.ValueValidation.OneOf, "exactly"
	if strings.Contains(r.Detail, "at least one schema") {
		forms, count = s.ValueValidation.AnyOf, "at least"
	} else if !strings.Contains(r.Detail, "only one schema") {
		return "", ""
	}
	var names []string
	for _, form := range forms {
		if len(form.Required) != 1 || len(form.Properties) > 0 || slices.Contains(names, form.Required[0]) {
			return "", ""
		}
		names = append(names, form.Required[0])
	}
	return fmt.Sprintf("%s must have %s one of %s", subject, count, source.Clip(strings.Join(names, ", "), longestDetail)), change
}

func (ov *objectValidator) wordChoices(r *refusal, subject string) (message, help string) {
	listed, ok := strings.CutPrefix(r.Detail, "supported values: ")
	if !ok {
		return subject + " is not supported", "Remove it."
	}
	if r.absent {
		subject += " is required, and"
	}
	choices := strings.Split(strings.Trim(listed, `"`), `", "`)
	if r.node.Kind() == value.Map && !r.absent {
		return subject + " takes only " + source.Clip(listed, longestDetail), "Set that, and nothing else."
	}
	if r.isOnScalar() && slices.Contains(choices, r.node.Str()) {
		return fmt.Sprintf(
			"%s needs a feature gate that is off in Kubernetes %s",
			subject, ov.version,
		), "Use another value, unless the cluster turns that gate on."
	}
	if len(choices) == 1 {
		return subject + " must be " + source.Clip(listed, longestDetail), "Set it to that."
	}
	message = fmt.Sprintf("%s must be one of %s", subject, source.Clip(listed, longestDetail))
	if nearest, ok := nearmiss.Nearest(r.node.Str(), choices); ok && r.isOnScalar() && !r.node.IsSecret() {
		return message, fmt.Sprintf("Did you mean %q?", nearest)
	}
	return message, "Use one of these."
}

// plainWords replaces messages that cite a standard with what the standard asks.
var plainWords = [...]struct{ mark, words string }{
	{"wildcard DNS-1123 subdomain", "must be '*.' and then a host name in lower case"},
	{"RFC 1123 subdomain must", "must be lower-case letters, digits, '-' and '.', with a letter or digit at each end"},
	{"RFC 1123 label must", "must be lower-case letters, digits and '-', with a letter or digit at each end"},
	{"DNS-1035 label must", "must be lower-case letters, digits and '-', start with a letter and not end in '-'"},
	{"a valid label must be", "must be letters, digits, '-', '_' and '.', with a letter or digit at each end"},
	{
		"name part must consist of",
		"must be letters, digits, '-', '_' and '.', with a letter or digit at each end, after an optional prefix and '/'",
	},
	{"a valid config key must", "must be letters, digits, '-', '_' and '.'"},
	{"must validate one and only one schema", "must have exactly one of the forms that its CRD allows"},
	{"must validate at least one schema", "must have one of the forms that its CRD allows"},
	{"must not validate the schema", "has a form that its CRD rules out"},
	{"must validate all the schemas", "must meet every condition that its CRD sets"},
}

// plainDetail strips the server's text of regular expressions and repeated paths. Its examples become the help.
func plainDetail(detail string) (words, help string) {
	if cause, rule, found := strings.Cut(detail, " evaluating rule: "); found {
		detail = rule + " (" + cause + ")"
	}
	detail = strings.TrimPrefix(detail, "failed rule: ")
	if _, rest, found := strings.Cut(detail, "compilation failed: ERROR: <input>:"); found {
		// CEL goes on to draw the expression, with a caret under the fault.
		first, _, _ := strings.Cut(rest, "\n")
		place, cause, _ := strings.Cut(first, ": ")
		return "does not compile, at " + place + ": " + strings.TrimSuffix(cause, " (in container '')"), ""
	}
	if _, rest, found := strings.Cut(detail, "in body "); found {
		detail = strings.Replace(rest, "should ", "must ", 1)
		detail, _, _ = strings.Cut(detail, `: "`)
	}
	if before, aside, found := strings.Cut(detail, " (e.g. "); found && strings.Contains(aside, "regex used") {
		examples, _, _ := strings.Cut(aside, "regex used")
		detail, help = before, "Write it like "+strings.Join(strings.Fields(strings.ReplaceAll(examples, ",", "")), " ")+"."
	}
	detail, _, _ = strings.Cut(detail, " (regex used")
	for _, plain := range plainWords {
		if strings.Contains(detail, plain.mark) {
			if strings.HasPrefix(detail, "prefix part") {
				return "its prefix " + plain.words, help
			}
			return plain.words, help
		}
	}
	if words = strings.Join(strings.Fields(detail), " "); strings.HasSuffix(words, " .") {
		return strings.TrimSuffix(words, ".") + "'.'", help
	}
	return strings.TrimRight(words, "."), help
}

// wordType completes a sentence that starts with the name of a field.
func wordType(node *value.Node, is string, wanted want) (message, help string) {
	kind := node.Kind()
	switch {
	case kind == value.Null:
		is = "empty"
	case kind == value.Unknown:
		is = fmt.Sprintf("the string %q, whatever fills it in", node)
	case kind != value.Map && kind != value.List:
		is = fmt.Sprintf("the %s %s", kind, is)
	}
	message = fmt.Sprintf("must be %s, but is %s", wanted, is)
	unquoted := parse.PlainKind(node.Str())
	switch {
	case wanted == wantQuantity:
		return message, quantityHelp(node)
	case wanted == wantBase64:
		return message, "Encode it with base64, or put the plain text under stringData (in a ConfigMap, data)."
	case wanted == wantList && kind != value.List:
		return message, "Start each item with a dash."
	case wanted == wantMap && kind == value.List:
		return message, "Remove the dashes, and write each entry as `key: value`."
	case wanted == wantMap:
		return message, "Write its fields below it, each as `key: value` with a space after the colon."
	case wanted == wantString && kind == value.Bool:
		return message, "Put it in quotes: kubectl reads yes, no, on, off, y and n as booleans too."
	case wanted == wantString && (kind == value.Int || kind == value.Float):
		return message, "Put it in quotes."
	case wanted == wantBool && unquoted == value.Bool, (wanted == wantInteger || wanted == wantNumber) && unquoted == value.Int:
		return message, "Remove the quotes."
	}
	return message, fmt.Sprintf("Give it %s.", wanted)
}

func quantityHelp(node *value.Node) string {
	const general = "Write a number with an optional suffix, such as 250m, 2, 512Mi or 1G."
	unit := strings.TrimLeft(node.Str(), "0123456789.")
	number := strings.TrimSuffix(node.Str(), unit)
	unit = strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(unit)), "B"), "I")
	isSize := len(unit) == 1 && strings.ContainsAny(unit, "KMGTP") && countsBytes().MatchString(node.Key())
	if number == "" || len(number) > longestQuote || !isSize || node.IsSecret() {
		return general
	}
	return fmt.Sprintf("Did you mean %s%si? %s", number, unit, general)
}
