package providers

import (
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var providerConfig = &rule.Rule{
	ID: "provider-config", Severity: finding.Error,
	Summary: "Provider settings that cannot work, other than a kubeconfig.",
	Check:   checkProviderConfig,
}

func checkProviderConfig(pass *rule.Pass) {
	if pass.Unit.Format.IsTerraform() {
		checkTerraformProviders(pass)
		checkOwnCRDs(pass)
		return
	}
	for _, provider := range pass.Unit.Stack.Providers {
		settings{pass, provider}.checkPulumi()
	}
	for _, resource := range pass.Unit.Resources {
		// A provider that the input does not show may have any setting.
		if resource.Object != nil && resource.Through != nil && resource.Through.Settings != nil {
			checkApplyMode(pass, resource)
		}
	}
}

// settings judges one provider.
type settings struct {
	pass *rule.Pass
	*object.Provider
}

// report completes a message that starts with the provider's name.
func (s settings) report(severity finding.Severity, at *value.Node, problem, help string) {
	s.pass.Report(rule.Fault{
		Severity: severity, Resource: s.Resource, At: at, Message: fmt.Sprintf("provider %q %s", s.Name, problem), Help: help,
	})
}

// surelyHas reports whether a setting is given. It is false for an unknown value, which may yet turn out to be null.
func (s settings) surelyHas(key string) bool {
	setting := s.Setting(key)
	return s.Has(key) && (!setting.IsUnknown() || setting.IsSecret() && s.pass.Unit.Format.IsPulumi())
}

func (s settings) checkPulumi() {
	const render = "renderYamlToDirectory"
	for _, key := range []string{"context", "cluster"} {
		if s.surelyHas(render) && s.surelyHas(key) {
			s.report(finding.Error, s.Setting(key), fmt.Sprintf("sets %s together with %s, which it refuses", key, render),
				fmt.Sprintf("Remove %s: a provider that renders files uses no cluster.", key))
		}
	}
	if always := s.Setting("alwaysRender"); always.Canonical() == "true" && !s.Has(render) {
		s.report(
			finding.Error,
			always,
			"sets alwaysRender without "+render+", which it refuses",
			"Set "+render+", or remove alwaysRender.",
		)
	}
	if namespace := s.Setting("namespace"); namespace.Str() != "" && len(validation.IsDNS1123Label(namespace.Str())) > 0 {
		s.report(finding.Error, namespace, fmt.Sprintf("has the namespace %q, which no cluster can have", namespace),
			"Use at most 63 lower-case letters, digits and dashes, with no dash at either end.")
	}
	for _, key := range []string{"kubeClientSettings", "helmReleaseSettings"} {
		if text := s.Setting(key).Str(); text != "" && !json.Valid([]byte(text)) {
			s.report(finding.Error, s.Setting(key), fmt.Sprintf("cannot read its %s, which is not JSON", key),
				"Pass an object from the program, or set each field with `pulumi config set --path`.")
		}
	}
}

func checkApplyMode(pass *rule.Pass, resource *object.Resource) {
	provider, o := resource.Through, resource.Object
	serverSide := provider.Setting("enableServerSideApply")
	fault := rule.Fault{Resource: resource, At: resource.At}
	switch name := describe(pass.Unit.Format, resource); {
	case o.Role == object.Fragment && serverSide.Canonical() == "false":
		fault.Message = fmt.Sprintf("the patch of %s needs server-side apply, which provider %q turns off", name, provider.Name)
		fault.Help = "Give the patch a provider with enableServerSideApply: true."
	case o.Get("metadata", "generateName").Str() != "" && !o.Get("metadata", "name").IsSet() &&
		!provider.Has("renderYamlToDirectory") &&
		(serverSide.Canonical() == "true" || !serverSide.IsSet() && !provider.Before("4.0.0")):
		fault.Message = fmt.Sprintf(
			"%s has generateName and no name, which provider %q cannot apply on the server side",
			name, provider.Name,
		)
		fault.Help = "Remove generateName and let Pulumi name it, or use a provider with enableServerSideApply: false."
	default:
		return
	}
	pass.Report(fault)
}
