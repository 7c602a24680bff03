package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// The functions here settle what a row of the table of edges cannot say with paths.

// onlyItsKind passes over a Gateway API reference whose group or kind is another than the default.
func onlyItsKind(_ *Scope, ref *Reference) bool {
	group, kind := ref.Holder.Get("group"), ref.Holder.Get("kind")
	return (!kind.IsSet() || kind.Str() == ref.Kind) && (!group.IsSet() || group.Kind() == value.String && group.Str() == ref.Group)
}

// statedKind takes the kind from the reference, among those of one group.
func statedKind(choices ...kinds.GroupKind) func(*Scope, *Reference) bool {
	return func(_ *Scope, ref *Reference) bool {
		if stated := ref.Holder.Get("kind"); stated.IsSet() {
			ref.Kind = stated.Str()
		}
		return slices.Contains(choices, ref.GroupKind) && cmp.Or(ref.Holder.Get("group").Text(), ref.Group) == ref.Group
	}
}

var scalableKinds = []kinds.GroupKind{kinds.Deployment, kinds.StatefulSet, kinds.DaemonSet, kinds.Rollout}

func statedWorkload(_ *Scope, ref *Reference) bool {
	apiVersion, stated := ref.Holder.Get("apiVersion"), ref.Holder.Get("kind")
	if stated.IsSet() {
		ref.Kind = stated.Str()
	}
	// Autoscalers look the kind up through discovery, which also knows it in lower case.
	for _, workload := range scalableKinds {
		if ref.Kind == strings.ToLower(workload.Kind) {
			ref.Kind = workload.Kind
		}
	}
	if apiVersion.Str() != "" {
		ref.GroupKind = kinds.Parse(apiVersion.Str(), ref.Kind)
	}
	// People leave the version out, or give the autoscaler's own; the kind still says what they mean.
	for _, group := range []string{"apps", "batch", "", kinds.Rollout.Group} {
		if _, isWorkload := kind(group, ref.Kind).PodTemplate(); isWorkload && ref.BuiltIn() {
			ref.Group = group
			break
		}
	}
	return ref.Kind != "" && !apiVersion.IsUnknown()
}

func isServiceAccount(_ *Scope, ref *Reference) bool {
	return ref.Holder.Get("kind").Str() == kinds.ServiceAccount.Kind
}

func noNewerAccountField(_ *Scope, ref *Reference) bool {
	return ref.Holder.Get("serviceAccountName").Text() == ""
}

// notReplacedByClaim passes over a StatefulSet's volume that a claim template of its name replaces.
func notReplacedByClaim(_ *Scope, ref *Reference) bool {
	for claim := range ref.From.Get("spec", "volumeClaimTemplates").Items() {
		for volume := range ref.From.PodTemplate().Get("spec", "volumes").Items() {
			if volume.Get(ref.Holder.Key()) == ref.Holder && volume.Get("name").Str() == claim.Get("metadata", "name").Str() {
				return false
			}
		}
	}
	return true
}

// notStaticallyBound passes over a class name that only pairs a claim with a PersistentVolume, and needs no StorageClass.
func notStaticallyBound(s *Scope, ref *Reference) bool {
	return !s.own().staticClasses()[ref.name]
}

// notOfAnotherProvider passes over Traefik's NAME@PROVIDER, which is no Kubernetes object.
func notOfAnotherProvider(_ *Scope, ref *Reference) bool { return !strings.Contains(ref.name, "@") }

func traefikService(s *Scope, ref *Reference) bool {
	return notOfAnotherProvider(s, ref) && cmp.Or(ref.Holder.Get("kind").Text(), "Service") == ref.Kind
}

// istioHost takes a short name, or a Service's full name, unless a ServiceEntry gives that host.
func istioHost(s *Scope, ref *Reference) bool {
	host := ref.name
	if qualified, ok := strings.CutSuffix(host, ".svc.cluster.local"); ok {
		var namespace string
		ref.name, namespace, _ = strings.Cut(qualified, ".")
		ref.setNamespace(namespace, ref.At.IsUnknown())
		if namespace == "" || strings.Contains(namespace, ".") || ref.At.IsSecret() {
			return false
		}
	}
	if strings.ContainsAny(ref.name, ".*") {
		return false
	}
	entries := s.graph.world().serviceEntryHosts()
	return !entries[host] && !entries[ref.name+"."+ref.Namespace+".svc.cluster.local"]
}

// routePort gives an OpenShift Route's one port to its alternate backends.
func routePort(_ *Scope, ref *Reference) bool {
	ref.Port = PortRule{Number: "port.targetPort", Name: "port.targetPort"}.read(ref.From.Get("spec"))
	return true
}

// hasEndpointsFromPods passes over a Service whose endpoints come from elsewhere.
func hasEndpointsFromPods(_ *Scope, ref *Reference) bool {
	serviceType := ref.Holder.Get("type")
	return !ref.Selector.SelectsAll() && serviceType.Str() != "ExternalName"
}

func monitoredNamespaces(_ *Scope, ref *Reference) bool {
	choice := ref.Holder.Get("namespaceSelector")
	names := choice.Get("matchNames")
	switch {
	case choice.Get("any").IsTrue():
		ref.Selector.namespaces = []string{anyNamespace}
		ref.setNamespace("", false)
	case choice.Get("any").IsUnknown() || names.IsUnknown():
		ref.Selector.namespaces = []string{anyNamespace}
		ref.setNamespace("", true)
	case names.Kind() == value.List && names.Len() > 0:
		ref.setNamespace(names.Index(0).Text(), false)
		for name := range names.Items() {
			if name.IsSecret() {
				return false
			}
			ref.namespaceUnknown = ref.namespaceUnknown || !known(name)
			ref.Selector.namespaces = append(ref.Selector.namespaces, name.Text())
		}
	case names.IsSet() && names.Kind() != value.List, choice.IsSet() && choice.Kind() != value.Map:
		return false
	}
	return true
}
