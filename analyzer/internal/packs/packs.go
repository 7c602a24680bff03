// Package packs says which rules belong to the packs. Those are off until the user names them or their pack.
package packs

import "slices"

// The names of the packs.
const (
	Security   = "security"
	Resilience = "resilience"
)

// Pack is a set of rules.
type Pack struct {
	Name, Summary string
	Rules         []string
}

// PodSecurityRules are those of the security pack that Pod Security admission covers too.
var PodSecurityRules = []string{
	"privileged-container", "host-namespace", "host-path", "host-port", "added-capability", "kept-capability",
	"privilege-escalation", "root-user", "unconfined-container", "unsafe-sysctl",
}

// All lists the packs.
var All = []Pack{
	{
		Name:    Security,
		Summary: "Pods and roles that have more rights than most need, and secrets in plain text.",
		Rules: slices.Concat(PodSecurityRules, []string{
			"writable-root", "default-account", "literal-secret", "admin-binding", "wildcard-role",
		}),
	},
	{
		Name:    Resilience,
		Summary: "Workloads that a rollout, a drained node or a busy neighbour can take down.",
		Rules: []string{
			"floating-tag", "missing-requests", "missing-memory-limit", "missing-readiness", "identical-probes",
			"single-replica", "unspread-replicas", "missing-budget", "blocked-eviction", "autoscaled-replicas",
		},
	},
}

// Of returns the name of a rule's pack, or nothing.
func Of(id string) string {
	for _, pack := range All {
		if slices.Contains(pack.Rules, id) {
			return pack.Name
		}
	}
	return ""
}

// Named returns the pack with this name, or nil.
func Named(name string) *Pack {
	for i := range All {
		if All[i].Name == name {
			return &All[i]
		}
	}
	return nil
}
