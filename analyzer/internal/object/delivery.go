package object

import "strings"

// IsAppliedServerSide reports whether the object is known to reach the API server by server-side apply.
func (o *Object) IsAppliedServerSide() bool {
	deployer := o.Unit.Deployer
	if deployer == nil {
		return o.Resource != nil && (o.Resource.Type == "kubernetes_manifest" || o.Resource.Inputs.Get("server_side_apply").IsTrue())
	}
	if own := o.Annotation("argocd.argoproj.io/sync-options").Str(); deployer.Group == "argoproj.io" {
		if strings.Contains(own, "ServerSideApply=") || strings.Contains(own, "Replace=true") {
			return strings.Contains(own, "ServerSideApply=true") && !strings.Contains(own, "Replace=true")
		}
	}
	for option := range deployer.Get("spec", "syncPolicy", "syncOptions").Items() {
		if option.Str() == "ServerSideApply=true" {
			return true
		}
	}
	return deployer.Group == "kustomize.toolkit.fluxcd.io"
}

// FluxRoot returns the unit from which Flux reaches this one, all within one cluster. That is the unit itself
// if no deployer of Flux applies it, or if one sends it to another cluster.
func (u *Unit) FluxRoot() *Unit {
	root := u.FirstGuess()
	seen := map[*Unit]bool{}
	for !seen[root] {
		seen[root] = true
		deployer := root.Deployer
		if deployer == nil || deployer.Unit == nil || !strings.HasSuffix(deployer.Group, ".fluxcd.io") ||
			deployer.Get("spec", "kubeConfig").IsSet() {
			break
		}
		root = deployer.Unit
	}
	return root
}
