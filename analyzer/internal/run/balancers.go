package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/traffic/balancer"
)

// Balancers lists the load balancers of the named paths, and says what cannot be known of them.
func (m *Model) Balancers(cluster string, warn func(string)) (found []*balancer.Balancer) {
	for _, file := range m.unreadFiles() {
		warn(m.Shown(file) + " could not be read or built, and may make a load balancer: see `klint check --verbose`")
	}
	for _, b := range balancer.Of(m.Graph, m.unshadowedUnits()) {
		named := slices.ContainsFunc(b.Members, func(member *balancer.Member) bool {
			return m.isNamed(member.Object)
		})
		switch {
		case !named:
		case b.StackUnknown:
			warn(fmt.Sprintf("left out the %s load balancer of %s: its name, namespace or group is not known yet", b.Type, b.Members[0]))
		default:
			if found = append(found, b); cluster != "" {
				b.Cluster = cluster
			}
		}
	}
	if at := slices.IndexFunc(found, m.assumesNamespace); at >= 0 {
		warn(
			fmt.Sprintf(
				"%s names no namespace, so its stack is taken to be %s: pass --namespace if it is applied to another",
				found[at], found[at].Stack,
			),
		)
	}
	if at := slices.IndexFunc(found, usesDefaults); at >= 0 {
		warn(fmt.Sprintf("%s goes by the defaults of its variables: pass --var-file if it is applied with other values", found[at].Members[0]))
	}
	if len(found) == 0 {
		warn("found no load balancer of the AWS Load Balancer Controller")
	} else if found[0].Cluster == "" {
		warn("cluster name unknown: pass --cluster-name to get exact names and lookups that match only this cluster")
	}
	return found
}

func (m *Model) assumesNamespace(b *balancer.Balancer) bool {
	return !b.Explicit && b.Members[0].NamespaceGuessed && m.Request.Settings.Namespace == ""
}

func usesDefaults(b *balancer.Balancer) bool {
	resource := b.Members[0].Resource
	return resource != nil && resource.Guessed
}

// unreadFiles lists the failed builds, and the broken or templated manifests that speak of an Ingress or a LoadBalancer.
func (m *Model) unreadFiles() (files []string) {
	for _, unit := range m.namedUnits() {
		for _, fault := range unit.Faults {
			if fault.Rule == finding.RenderFailed && fault.Severity == finding.Error {
				files = append(files, fault.At.File())
			}
		}
		for _, unread := range unit.Unread {
			has := func(word string) bool { return strings.Contains(unread.Text, word) }
			if m.Request.Covers(unread.File) && has("apiVersion") && (has("Ingress") || has("LoadBalancer")) {
				files = append(files, unread.File)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
