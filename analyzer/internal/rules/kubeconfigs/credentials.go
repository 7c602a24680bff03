package kubeconfigs

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var credentials = &rule.Rule{
	ID:       "kubeconfig-credentials",
	Severity: finding.Error,
	Summary:  "A kubeconfig's credentials or CA that cannot be decoded, conflict, or do not belong together.",
	Check:    each(checkCredentials),
}

func checkCredentials(s subject) {
	s.checkRedacted()
	for _, cluster := range s.entries[object.Clusters] {
		s.checkAuthority(cluster)
	}
	for _, user := range s.entries[object.Users] {
		s.checkKeyPair(user)
		s.checkSignIn(user)
	}
	if s.reader() == flux {
		s.checkForFlux()
	}
}

func isRedacted(setting *value.Node) bool {
	return setting.Str() == "DATA+OMITTED" || setting.Str() == "REDACTED"
}

// checkRedacted gives one finding for all the redacted values, since one command wrote them all.
func (s subject) checkRedacted() {
	var first *value.Node
	var severity finding.Severity
	for key := range s.Root.Fields() {
		for _, entry := range s.entries[object.Section(strings.TrimSuffix(key, "s"))] {
			weight := finding.Warning
			if s.Carrier != nil && (s.Holder == nil || s.Holder.Kind == "Secret") {
				weight = entry.Reach
			}
			for _, setting := range entry.Settings.Fields() {
				if setting.IsSecret() && isRedacted(setting) && weight > severity {
					first = setting
					severity = weight
				}
			}
		}
	}
	if first != nil {
		s.report(severity, first, first.Key()+" holds the mark that `kubectl config view` prints in place of the real value",
			"Export the kubeconfig again with `kubectl config view --raw`.")
	}
}

func (s subject) checkAuthority(cluster object.KubeconfigEntry) {
	authority, sound := s.decode(cluster, "certificate-authority")
	address := known(cluster, "server")
	if !sound || address != nil && !strings.HasPrefix(strings.ToLower(address.Str()), "https://") {
		// Without TLS a client never looks at the CA.
		return
	}
	if authority != nil {
		s.checkPEM(cluster, "certificate-authority-data", authority, certificates)
	}
	skip := cluster.Settings.Get("insecure-skip-tls-verify")
	if skip.IsTrue() &&
		cmp.Or(known(cluster, "certificate-authority"), known(cluster, "certificate-authority-data")) != nil {
		s.report(
			cluster.Reach,
			skip,
			fmt.Sprintf("clients refuse %s: it has both a CA and insecure-skip-tls-verify", describe(cluster)),
			"Remove insecure-skip-tls-verify, so that the CA verifies the server.",
		)
	}
}

func (s subject) checkKeyPair(user object.KubeconfigEntry) {
	certificate, soundCertificate := s.decode(user, "client-certificate")
	key, soundKey := s.decode(user, "client-key")
	noCertificate, noKey := absent(user, "client-certificate", "client-certificate-data"), absent(
		user,
		"client-key",
		"client-key-data",
	)
	switch {
	case !soundCertificate || !soundKey:
	case noKey && cmp.Or(known(user, "client-certificate"), known(user, "client-certificate-data")) != nil:
		s.report(
			user.Reach,
			user.Settings,
			fmt.Sprintf("clients refuse %s: it has a client certificate but no key", describe(user)),
			"Add client-key-data or client-key.",
		)
	case noCertificate && cmp.Or(known(user, "client-key"), known(user, "client-key-data")) != nil:
		s.report(user.Reach, user.Settings, describe(user)+" has a client key but no certificate, so clients ignore the key",
			"Add client-certificate-data or client-certificate.")
	default:
		s.checkPair(user, certificate, key)
	}
}

func (s subject) checkSignIn(user object.KubeconfigEntry) {
	token := known(user, "token")
	if basic := cmp.Or(known(user, "username"), known(user, "password")); token != nil && basic != nil {
		s.report(
			user.Reach,
			basic,
			fmt.Sprintf("clients refuse %s: it has both a token and a %s", describe(user), basic.Key()),
			"Keep the token, and remove username and password.",
		)
	}
	if strings.ContainsAny(token.Str(), "\r\n") {
		s.report(
			user.Reach,
			token,
			fmt.Sprintf("the token of %s holds a line break, so no request can be sent", describe(user)),
			"Write it on one line, without | or > before it.",
		)
	}
	if !absent(user, "as") {
		return
	}
	for _, key := range []string{"as-uid", "as-groups", "as-user-extra"} {
		if setting := user.Settings.Get(key); setting.Str() != "" || setting.Len() > 0 {
			s.report(
				user.Reach,
				setting,
				fmt.Sprintf("clients refuse %s: it has %s but no user to impersonate", describe(user), key),
				"Name the user in `as`.",
			)
			return
		}
	}
}

// checkForFlux looks at every entry, as Flux does.
func (s subject) checkForFlux() {
	for _, section := range object.Sections {
		for _, entry := range s.entries[section] {
			for _, key := range []string{"certificate-authority", "client-certificate", "client-key", "tokenFile"} {
				if file := known(entry, key); file != nil {
					s.report(finding.Error, file, fmt.Sprintf("Flux refuses the kubeconfig in %s: %s names a file", s.Holder, key),
						"Put the content itself in the kubeconfig, as `kubectl config view --raw --flatten` does.")
				}
			}
			if plugin := entry.Settings.Get("exec"); plugin.Kind() == value.Map && entry.Reach == finding.Error {
				s.report(
					finding.Note,
					plugin,
					"Flux drops the exec plugin of "+describe(entry),
					"Use a token, or start its controllers with --insecure-kubeconfig-exec.",
				)
			}
			if skip := entry.Settings.Get("insecure-skip-tls-verify"); skip.IsTrue() && entry.Reach == finding.Error {
				s.report(
					finding.Note,
					skip,
					"Flux ignores insecure-skip-tls-verify of "+describe(entry),
					"Give the CA, or start its controllers with --insecure-kubeconfig-tls.",
				)
			}
		}
	}
}
