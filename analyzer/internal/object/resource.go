package object

import (
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Resource is one entry of a stack, state or plan, of any provider.
type Resource struct {
	// Address is the URN, or the Terraform address.
	Address    string
	Type, Name string
	// Provider is the URN or address of the provider configuration.
	Provider string
	// Entry is the whole record in the file, and Inputs what the author gave it.
	Entry, Inputs *value.Node
	// Program is where the author's code declares the resource, if the input tells.
	Program *source.Related
}
