package providers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

const (
	authority         = "cluster_ca_certificate"
	clientCertificate = "client_certificate"
	clientKey         = "client_key"
)

func checkTerraformProviders(pass *rule.Pass) {
	firstUse, plansOnline := map[*object.Provider]object.Use{}, map[*object.Provider]bool{}
	for _, use := range slices.Backward(pass.Unit.Stack.Uses) {
		firstUse[use.Provider] = use
	}
	for _, resource := range pass.Unit.Resources {
		// A resource with an unknown count is commonly switched on only once the cluster exists.
		if resource.Type == "kubernetes_manifest" && (resource.Object == nil || resource.Object.Role == object.Whole) {
			plansOnline[resource.Through] = true
		}
	}
	for _, provider := range pass.Unit.Stack.Providers {
		s := settings{pass, provider}
		s.checkBlock()
		if provider.Cluster == nil {
			continue
		}
		s.checkCertificates()
		s.checkPath()
		s.checkVersion()
		s.checkCombinations()
		s.checkHost()
		s.checkGaps()
		if use, isUsed := firstUse[provider]; isUsed {
			s.checkEmpty(use)
			s.checkOrigin(plansOnline[provider])
		}
	}
}

func (s settings) checkBlock() {
	if s.Repeats != nil {
		s.pass.Report(rule.Fault{
			Resource: s.Resource,
			At:       s.Resource.At,
			Related:  []source.Related{{Message: "the first block", At: s.Repeats.Resource.At.Span()}},
			Message:  fmt.Sprintf("provider %q is configured twice, which is refused", s.Name),
			Help:     "Remove one block, or give it an alias of its own.",
		})
	}
	for _, argument := range s.CalledWith {
		s.pass.Report(rule.Fault{
			Resource: s.Resource,
			At:       argument,
			Related:  []source.Related{{Message: "provider " + s.Name, At: s.Resource.At.Span()}},
			Message:  fmt.Sprintf("a module that configures its own provider cannot be called with %s", argument.Key()),
			Help:     "Move the provider block to the root module, and pass it with providers = { ... }.",
		})
	}
}

// encodedAttributes are where the clouds give certificates and keys in base64.
var encodedAttributes = map[string][]string{
	"aws_eks_cluster":            {"certificate_authority.data"},
	"google_container_cluster":   {"master_auth."},
	"azurerm_kubernetes_cluster": {"kube_config.", "kube_admin_config."},
}

// choices are the functions that return one of their arguments, or a part of one, unchanged. That may be null.
var choices = []string{"?:", "try", "coalesce", "one", "element", "concat", "lookup"}

// lastChange is the outermost function that changes a setting's value, if any does.
func lastChange(from object.Source) string {
	for _, call := range from.Calls {
		if !slices.Contains(choices, call) {
			return call
		}
	}
	return ""
}

func (s settings) checkCertificates() {
	for _, key := range []string{authority, clientCertificate, clientKey} {
		setting, from := s.Setting(key), s.Sources[key]
		encoded := slices.ContainsFunc(
			encodedAttributes[from.Type],
			func(prefix string) bool { return strings.HasPrefix(from.Attribute, prefix) },
		)
		switch {
		case setting.Str() != "" && !strings.Contains(setting.Str(), "-----BEGIN ") && !slices.Contains(from.Calls, "file"):
			s.report(finding.Error, setting, fmt.Sprintf("has a %s that is not PEM text, so it cannot connect", key),
				"Wrap base64 in base64decode(), and a path in file().")
		case !setting.IsUnknown():
		case lastChange(from) == "base64encode" || lastChange(from) == "filebase64":
			s.report(
				finding.Error,
				setting,
				fmt.Sprintf("gets its %s in base64, where PEM text is needed", key),
				"Pass the text as it is, or read it with file().",
			)
		case lastChange(from) != "":
		case encoded:
			s.report(
				finding.Error,
				setting,
				fmt.Sprintf("takes its %s from %s, which gives base64 where PEM text is needed", key, from.Address),
				"Wrap the value in base64decode().",
			)
		case from.Type == "module" && from.Attribute == "cluster_certificate_authority_data":
			s.report(
				finding.Warning,
				setting,
				fmt.Sprintf("takes its %s from %s, whose output of that name is usually base64 and not PEM text", key, from.Address),
				"Wrap the value in base64decode().",
			)
		}
	}
}

func (s settings) checkPath() {
	path, from := s.Setting("config_path"), s.Sources["config_path"]
	makesContent := slices.Contains([]string{"file", "templatefile", "yamlencode", "jsonencode", "<<"}, lastChange(from))
	switch text := strings.TrimSpace(path.Str()); {
	case strings.Contains(text, "\n") || strings.HasPrefix(text, "{"),
		path.IsUnknown() && (makesContent || lastChange(from) == "" && from.Attribute == "kube_config_raw"):
		s.report(
			finding.Error,
			path,
			"has a kubeconfig's content in config_path, which takes a path, so it calls localhost instead",
			"Give the path itself, or set host, cluster_ca_certificate and the credentials from the content.",
		)
	case strings.HasPrefix(text, "$HOME") || strings.HasPrefix(text, "${HOME}"):
		s.report(
			finding.Error,
			path,
			"has a config_path that starts with $HOME, which is not expanded, so it calls localhost instead",
			"Write ~ for $HOME.",
		)
	}
}

// lastAlphaExec holds the release of each provider that dropped v1alpha1.
var lastAlphaExec = map[string]string{"kubernetes": "2.17.0", "helm": "2.6.0", "kubectl": "1.15.0"}

func (s settings) checkVersion() {
	exec := s.Setting("exec")
	version := cmp.Or(exec.Index(0), exec).Get("api_version")
	if strings.HasSuffix(version.Str(), "v1alpha1") && !s.Before(lastAlphaExec[s.Package]) {
		s.report(finding.Error, version, "asks its exec plugin for v1alpha1, which current clients reject",
			`Set api_version = "client.authentication.k8s.io/v1beta1", or v1.`)
	}
	// A provider that has made a plan has accepted its arguments.
	load := s.Setting("load_config_file")
	if load != nil && s.Package == "kubernetes" && !s.Before("2.0.0") && s.pass.Unit.Format != object.TerraformPlan {
		s.report(finding.Error, load, "sets load_config_file, which was removed in version 2",
			"Remove it: a kubeconfig is now read only if config_path or config_paths names one.")
	}
	if s.SettingsBlock != nil && s.AtLeast("3.0.0") {
		s.report(finding.Error, s.SettingsBlock, "has a kubernetes block, which version 3 takes only as an argument",
			"Write kubernetes = { ... }, and likewise exec = { ... } inside it.")
	}
}

// given reports whether a setting has a value.
// An unknown one counts if a resource or a function makes it, since it is then not null.
func (s settings) given(key string) bool {
	from := s.Sources[key]
	mayBeNull := s.Settings.IsUnknown() ||
		slices.ContainsFunc(from.Calls, func(call string) bool { return slices.Contains(choices, call) })
	return s.surelyHas(key) ||
		s.Has(key) && !mayBeNull && (len(from.Calls) > 0 || from.Address != "" && from.Type != "module")
}

func (s settings) checkCombinations() {
	if insecure := s.Setting("insecure"); insecure.Canonical() == "true" && s.given(authority) {
		s.report(finding.Error, insecure, "sets insecure together with "+authority+", which the client refuses", "Remove insecure.")
	}
	for _, pair := range [][2]string{{"config_path", "config_paths"}, {"token", "username"}} {
		if s.given(pair[0]) && s.given(pair[1]) {
			later := slices.MaxFunc(
				[]*value.Node{s.Setting(pair[0]), s.Setting(pair[1])},
				func(a, b *value.Node) int { return a.Span().Compare(b.Span()) },
			)
			s.report(finding.Error, later, fmt.Sprintf("sets both %s and %s, which is refused", pair[0], pair[1]), "Remove one of them.")
		}
	}
}

func (s settings) checkHost() {
	host := s.Setting("host")
	if host.Str() != "" && !strings.Contains(host.Str(), "://") && !s.Has(authority) && !s.Has(clientCertificate) &&
		s.Setting("insecure").Canonical() != "true" {
		s.report(
			finding.Warning,
			host,
			"has a host with no scheme and no certificate, so it speaks plain HTTP",
			"Start the host with https://.",
		)
	}
}

// checkGaps looks for settings that are left out. It gives only notes, since KUBE_* variables can supply them.
func (s settings) checkGaps() {
	// The kubectl provider reads ~/.kube/config unless it is told not to, and so did old releases of the others.
	hasFile := s.Has("config_path") || s.Has("config_paths") ||
		(s.Package == "kubectl" || s.Before("2.0.0")) && s.Setting("load_config_file").Canonical() != "false"
	lacks := func(key, missing, variable string) {
		s.report(
			finding.Note,
			s.Setting(key),
			fmt.Sprintf("sets %s without %s, which works only if the environment supplies it", key, missing),
			fmt.Sprintf("Set %s, or %s in the environment.", missing, variable),
		)
	}
	credentials := []string{"token", "username", clientCertificate, "exec"}
	switch credential := slices.IndexFunc(credentials, s.Has); {
	case hasFile:
	case s.Has("config_context"):
		lacks("config_context", "config_path", "KUBE_CONFIG_PATH")
	case s.Has(clientCertificate) && !s.Has(clientKey):
		lacks(clientCertificate, clientKey, "KUBE_CLIENT_KEY_DATA")
	case credential >= 0 && !s.Has("host"):
		lacks(credentials[credential], "host", "KUBE_HOST")
	}
}

// checkEmpty judges a provider without settings that default-provider leaves alone, because no provider beside it has
// any either.
func (s settings) checkEmpty(first object.Use) {
	if fallsToAmbient(first) && neighbourOf(s.pass.Unit, s.Provider) == nil {
		s.report(
			finding.Note,
			cmp.Or(s.Resource.At, first.At),
			"has no settings, and does not read KUBECONFIG or ~/.kube/config",
			"Set config_path, or supply KUBE_CONFIG_PATH or KUBE_HOST in the environment.",
		)
	}
}

// checkOrigin finds a provider that is set up from a cluster which the same apply makes.
func (s settings) checkOrigin(plansOnline bool) {
	for _, key := range []string{"host", "config_path", authority, "token", clientCertificate, clientKey} {
		from := s.Sources[key]
		if !from.Managed || !s.Setting(key).IsUnknown() {
			continue
		}
		severity, consequence := finding.Note, "so whenever that is replaced the refresh goes to localhost"
		if plansOnline && !from.Exists {
			severity = finding.Warning
			consequence = "but kubernetes_manifest needs the cluster to plan, so the first plan fails"
		}
		s.report(
			severity,
			cmp.Or(s.Setting("host"), s.Setting(key)),
			fmt.Sprintf("is set up from %s, which this configuration makes, %s", from.Address, consequence),
			fmt.Sprintf("Make the cluster in a configuration of its own, or first run `terraform apply -target=%s`.", from.Address),
		)
		return
	}
}
