package providers

import (
	"fmt"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

var defaultProvider = &rule.Rule{
	ID: "default-provider", Severity: finding.Warning,
	Summary: "A resource that falls to the ambient default provider while its neighbours use an explicit one.",
	Check:   checkDefaultProvider,
}

func checkDefaultProvider(pass *rule.Pass) {
	neighbours := map[*object.Provider]*object.Provider{}
	reported := map[string]bool{}
	for _, use := range pass.Unit.Stack.Uses {
		if !fallsToAmbient(use) {
			continue
		}
		neighbour, known := neighbours[use.Provider]
		if !known {
			neighbour = neighbourOf(pass.Unit, use.Provider)
			neighbours[use.Provider] = neighbour
		}
		// One helm block repairs every release.
		repair := use.At.Span().String()
		if use.Provider.Package == "helm" {
			repair = use.Provider.Name
		}
		if neighbour != nil && !reported[repair] {
			reported[repair] = true
			pass.Report(ambientFault(pass.Unit.Format, use, neighbour))
		}
	}
}

// fallsToAmbient reports whether a provider uses whichever cluster the environment chooses.
// It is false for kubectl, whose empty provider reads ~/.kube/config by design.
func fallsToAmbient(use object.Use) bool {
	provider := use.Provider
	return provider != nil && provider.Default && provider.Ambient &&
		(provider.Package == "kubernetes" || provider.Package == "helm")
}

// neighbourOf finds the provider that the author more probably meant. In Pulumi that is an explicit
// one that is in use, even if it is ambient too; in Terraform, any block that has settings.
func neighbourOf(unit *object.Unit, ambient *object.Provider) *object.Provider {
	if unit.Format.IsTerraform() {
		for _, provider := range unit.Stack.Providers {
			if !provider.Ambient && provider.Settings != nil && (provider.Package == ambient.Package && !provider.Default ||
				provider.Package == "kubernetes" && ambient.Package == "helm") {
				return provider
			}
		}
		return nil
	}
	var found *object.Provider
	for _, use := range unit.Stack.Uses {
		if provider := use.Provider; provider != nil && provider.Package == ambient.Package && !provider.Default &&
			(found == nil || found.Ambient) {
			found = provider
		}
	}
	return found
}

func ambientFault(format object.Format, use object.Use, neighbour *object.Provider) rule.Fault {
	fault := rule.Fault{Resource: use.User, At: use.At}
	if at := neighbour.Resource.At; at != nil {
		fault.Related = []source.Related{{Message: "provider " + neighbour.Name, At: at.Span()}}
	}
	user := describe(format, use.User)
	switch {
	case format.IsPulumi():
		fault.Message = fmt.Sprintf(
			"%s has no provider option, so it goes to whichever cluster the ambient kubeconfig names, "+
				"while its neighbours use provider %q",
			user,
			neighbour.Name,
		)
		fault.Help = "Give it the provider option, or a parent that has one. To rule this out, " +
			"run `pulumi config set --path 'pulumi:disable-default-providers[0]' kubernetes`."
		if neighbour.Ambient {
			fault.Severity = finding.Note
		}
	case use.Provider.Package != neighbour.Package:
		fault.Message = fmt.Sprintf(
			"%s uses a helm provider with no cluster settings; helm does not share those of provider %s",
			user, neighbour.Name,
		)
		fault.Help = `Add a provider "helm" block, and repeat the cluster's settings under its kubernetes argument.`
	default:
		fault.Message = fmt.Sprintf(
			"%s falls to the default %s provider, which has no settings, and not to %s",
			user, use.Provider.Package, neighbour.Name,
		)
		fault.Help = fmt.Sprintf("Add provider = %s, or configure the default provider.", neighbour.Name)
		if use.User.Type == "module" {
			fault.Help = fmt.Sprintf("Add providers = { %s = %s }, or configure the default provider.", use.Provider.Name, neighbour.Name)
		}
	}
	return fault
}
