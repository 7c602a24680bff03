package object

import "github.com/klint-dev/klint/analyzer/internal/value"

// Kubeconfig is one kubeconfig: a file, the value of a Secret or ConfigMap, or a provider's input.
type Kubeconfig struct {
	Root *value.Node
	// Carrier is the value that holds an embedded kubeconfig, in Holder or in Provider.
	Carrier  *value.Node
	Holder   *Object
	Provider *Resource
	// Context and Cluster are a provider's inputs that override the kubeconfig's own choices.
	Context, Cluster *value.Node
}
