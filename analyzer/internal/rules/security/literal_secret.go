// Package security holds the one rule of the security pack that is written in Go, since no policy may see a secret.
package security

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/packs"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Rules lists the package's rules.
func Rules() []*rule.Rule { return []*rule.Rule{&literalSecret} }

var literalSecret = rule.Rule{
	ID: "literal-secret", Severity: finding.Warning, Pack: packs.Security,
	Summary: "A password, token or private key in a variable or a ConfigMap.",
	Check: func(pass *rule.Pass) {
		for o := range pass.Objects() {
			for container := range object.Containers(o.PodSpec()) {
				for variable := range container.Get("env").Items() {
					name := variable.Get("name")
					if isLiteralSecret(pass.Graph, o, name.Str(), variable.Get("value")) {
						subject := fmt.Sprintf("container %q of %s has %s", container.Get("name"), o, name)
						report(pass, o, variable.Get("value"), subject, "valueFrom.secretKeyRef")
					}
				}
			}
			if o.GroupKind != kinds.ConfigMap {
				continue
			}
			for key, content := range o.Get("data").Fields() {
				if isLiteralSecret(pass.Graph, o, key, content) {
					report(pass, o, content, fmt.Sprintf("%s has %s", o, content.ShownKey()), "secretRef or a secret volume")
				}
			}
		}
	},
}

func report(pass *rule.Pass, o *object.Object, content *value.Node, subject, reference string) {
	at := content.Span()
	if at.Origin != nil {
		origin := *at.Origin
		origin.Privacy = source.Hidden
		at.Origin = &origin
	}
	at.Secret = true
	pass.Report(rule.Fault{
		Object:  o,
		At:      content,
		Span:    at,
		Message: subject + " in plain text, which anyone who may read the object or its file can see",
		Help:    "Move the value to a Secret, and read it with " + reference + ". Then change it, since git keeps the old one.",
	})
}

// store matches the words for a place that keeps secrets.
const store = `(env|environ|file|[a-z]*vault|bao|ssm|kms|[a-z]*secrets?[_-]?manager)`

var (
	secretEndings = []string{"PASSWORD", "TOKEN", "SECRET", "SECRET_KEY", "ACCESS_KEY", "API_KEY"}
	privateKey    = lazy.Regexp(`-----BEGIN [A-Z ]*PRIVATE KEY-----\s*(\\n)?[A-Za-z0-9+/]{16}`)
	pathOrURL     = lazy.Regexp(`^(\.{0,2}/|~/|[A-Za-z]:\\|[A-Za-z][\w+.-]*://|arn:)`)
	// storeEntry names where a program or an injector finds the value. The place stands before the name, as in os.environ/KEY,
	// vault:app#key and $__file{/run/key}, or after it, as in key@azurekeyvault. The last form is Google's Secret Manager.
	storeEntry = lazy.Regexp(`(?i)^[$@_{]*([a-z]+[._-])*` + store + `[:/({]\S|^[\w./-]+@` + store + `(\?.*)?$|^projects/[^/]+/secrets/`)
	// variableName is how a shell, or the settings of Argo CD, refer to a value that is kept elsewhere.
	variableName = lazy.Regexp(`^\$[A-Za-z_][\w.:-]*$`)
	roleKind     = kinds.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "Role"}
)

// isLiteralSecret is false for a value that is marked as secret, since that came from a Secret or is encrypted in its file.
func isLiteralSecret(scope *graph.Scope, holder *object.Object, name string, content *value.Node) bool {
	text := strings.TrimSpace(content.Text())
	if content.IsSecret() || text == "" {
		return false
	}
	if strings.Contains(text, "PRIVATE KEY") && privateKey().MatchString(text) {
		return true
	}
	name = strings.ReplaceAll(strings.ReplaceAll(strings.ToUpper(name), "-", "_"), ".", "_")
	if !slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
		return false
	}
	_, notNumber := strconv.ParseFloat(text, 64)
	isBoolean := slices.Contains([]string{"true", "false", "yes", "no", "on", "off"}, strings.ToLower(text))
	isReference := pathOrURL().MatchString(text) || storeEntry().MatchString(text) || variableName().MatchString(text)
	if !graph.IsKnown(content) || notNumber == nil || isBoolean || isReference {
		return false
	}
	// Only SECRET can mean the kind. A password that equals the name of a Secret is just a weak one.
	return !strings.HasSuffix(name, "SECRET") || !namesSecret(scope, holder, text)
}

// namesSecret reports whether the input has a Secret of this name, or a Role that grants access to one.
func namesSecret(scope *graph.Scope, holder *object.Object, name string) bool {
	if len(scope.FindAll(holder, kinds.Secret, name)) > 0 {
		return true
	}
	for role := range scope.Visible(roleKind) {
		for granted := range role.Get("rules").Items() {
			if lists(granted.Get("resources"), "secrets") && lists(granted.Get("resourceNames"), name) {
				return true
			}
		}
	}
	return false
}

func lists(list *value.Node, text string) bool {
	for item := range list.Items() {
		if item.Text() == text {
			return true
		}
	}
	return false
}
