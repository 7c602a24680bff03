// Package peers knows the checks of kube-linter, kube-score and Polaris, and the annotations that silence them.
package peers

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Peer is another linter, by the name that its makers give it.
type Peer string

// The peers.
const (
	KubeLinter Peer = "kube-linter"
	KubeScore  Peer = "kube-score"
	Polaris    Peer = "Polaris"
)

// All lists the peers.
var All = []Peer{KubeLinter, KubeScore, Polaris}

// Row holds checks of the peers that look for the same thing.
type Row struct {
	// Rules replace the checks. If there are none, LeftOut says why.
	Rules   []string `yaml:"rules"`
	LeftOut string   `yaml:"leftOut"`

	KubeLinter []string `yaml:"kubeLinter"`
	KubeScore  []string `yaml:"kubeScore"`
	Polaris    []string `yaml:"polaris"`
}

//go:embed checks.yaml
var table string

// Rows lists all that is known of the peers' checks.
var Rows = sync.OnceValue(func() (rows []Row) {
	if err := yaml.Unmarshal([]byte(table), &rows); err != nil {
		panic("peers/checks.yaml: " + err.Error())
	}
	return rows
})

// Of lists one peer's checks.
func (r Row) Of(peer Peer) []string {
	switch peer {
	case KubeLinter:
		return r.KubeLinter
	case KubeScore:
		return r.KubeScore
	}
	return r.Polaris
}

// Check is what klint does about one check of a peer.
type Check struct {
	Peer    Peer
	Rules   []string
	LeftOut string
}

// Find looks a check up by its id. No two peers share one.
func Find(id string) (check Check, found bool) {
	for _, row := range Rows() {
		for _, peer := range All {
			if slices.Contains(row.Of(peer), id) {
				check = Check{peer, append(check.Rules, row.Rules...), row.LeftOut}
				found = true
			}
		}
	}
	return check, found
}

// Silenced returns the rules that the peers' annotations turn off for an object, and whether one turns off all checks.
func Silenced(o *object.Object) (rules []string, blanket bool) {
	add := func(peer Peer, id string) {
		if check, found := Find(id); found && check.Peer == peer {
			rules = append(rules, check.Rules...)
		}
	}
	for key, annotation := range o.Get("metadata", "annotations").Fields() {
		// For kube-linter the value is the reason, and may be empty (pkg/ignore).
		if id, found := strings.CutPrefix(key, "ignore-check.kube-linter.io/"); found {
			add(KubeLinter, id)
		}
		blanket = blanket || key == "kube-linter.io/ignore-all"
		// Polaris wants "true", in any case (pkg/validator/schema.go).
		if name, found := strings.CutPrefix(key, "polaris.fairwinds.com/"); found && strings.EqualFold(annotation.Text(), "true") {
			blanket = blanket || name == "exempt"
			if id, isExemption := strings.CutSuffix(name, "-exempt"); isExemption {
				add(Polaris, id)
			}
		}
	}
	// kube-score also reads the pod template (scorecard/enabled.go).
	for _, holder := range [...]*value.Node{o.Root, o.PodTemplate()} {
		if listed := holder.Get("metadata", "annotations", "kube-score/ignore").Str(); listed != "" {
			for id := range strings.SplitSeq(listed, ",") {
				add(KubeScore, strings.TrimSpace(id))
			}
		}
	}
	return rules, blanket
}
