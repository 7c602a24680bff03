// Package providers holds the rules that concern Pulumi and Terraform themselves: providers, waits and damaged state.
package providers

import (
	"fmt"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

// Rules lists the rules of this package.
func Rules() []*rule.Rule {
	return []*rule.Rule{
		missingProvider, defaultProvider, reservedAnnotation, copiedMetadata, providerConfig,
		awaitBlocked, stateIntegrity, pendingOperation, plaintextSecret, stateEncrypted, previewFailed, stringifiedOutput,
	}
}

// describe names a resource as its author knows it.
func describe(format object.Format, resource *object.Resource) string {
	switch {
	case format.IsTerraform():
		return resource.Address
	case resource.Object != nil:
		return fmt.Sprintf("%s %q", resource.Object.Kind, resource.Name)
	case resource.Address == "":
		return "a resource"
	}
	return fmt.Sprintf("resource %q", resource.Name)
}
