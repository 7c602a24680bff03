package object

import (
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Provider is one configuration of a provider: a Pulumi resource, or a Terraform block.
type Provider struct {
	// Name is what its author calls it: "prod-eu", "kubernetes.east".
	Name string
	// Package is the provider itself: "kubernetes", "helm", "aws".
	Package string
	// Resource stands for the provider in findings. Its At is nil for one that nobody wrote.
	Resource *Resource
	Versions Versions
	Cluster  *Cluster

	// Default providers serve the resources that name none.
	Default bool
	// Ambient providers have no setting that chooses a cluster, and so follow the environment.
	Ambient bool
	// Settings is nil where the input does not show them. For helm, they are those under "kubernetes".
	Settings *value.Node

	// The rest is Terraform's. Sources says where each setting comes from.
	Sources map[string]Source
	// SettingsBlock is helm's "kubernetes", if it is written as a block.
	SettingsBlock *value.Node
	// Repeats is an earlier block of the same name and alias.
	Repeats *Provider
	// CalledWith lists the count, for_each and depends_on of the calls that lead to the block's module.
	CalledWith []*value.Node
}

// Source is what can be told of a setting whose value is unknown.
type Source struct {
	// Calls are the functions that change the value on its way, outermost first.
	Calls []string
	// Address is the resource, data source or remote module that supplies it, and Type that one's type, or "module".
	Address, Type string
	// Attribute is the path within it, without indexes: "master_auth.cluster_ca_certificate".
	Attribute string
	// Managed means that the same configuration makes the resource, and Exists that it has already done so.
	Managed, Exists bool
}

// Release is a version number that can be compared.
type Release int64

// The distance between releases that differ by one in that part.
const (
	MinorStep Release = 1 << 16
	MajorStep Release = 1 << 32
)

// ParseRelease reads "4.32.0", "v2.7" or "3.0.0-alpha.1", and tells how many parts were written. It returns no parts for other text.
func ParseRelease(text string) (release Release, parts int) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "v")
	if end := strings.IndexAny(text, "-+"); end >= 0 {
		text = text[:end]
	}
	step := MajorStep
	for part := range strings.SplitSeq(text, ".") {
		number, err := strconv.ParseUint(part, 10, 16)
		if err != nil || step == 0 {
			return 0, 0
		}
		release, step, parts = release+Release(number)*step, step/MinorStep, parts+1
	}
	return release, parts
}

// Versions is the range of releases that a provider may have. The zero value allows all.
type Versions struct {
	// Below is the first release that is ruled out, or zero.
	From, Below Release
}

// Exactly is the range of one release. For text that names none it allows all.
func Exactly(text string) Versions {
	release, parts := ParseRelease(text)
	if parts == 0 {
		return Versions{}
	}
	return Versions{release, release + 1}
}

// And is the range that both allow.
func (v Versions) And(other Versions) Versions {
	if v.Below == 0 || other.Below != 0 && other.Below < v.Below {
		v.Below = other.Below
	}
	v.From = max(v.From, other.From)
	return v
}

// Before reports whether the provider is surely older than the release. One that the input does not show is taken to be the newest.
func (p *Provider) Before(release string) bool {
	return p != nil && p.Versions.Below != 0 && p.Versions.Below <= Exactly(release).From
}

// AtLeast reports whether the provider is surely of the release or newer.
func (p *Provider) AtLeast(release string) bool {
	return p != nil && p.Versions.From >= Exactly(release).From
}

// Setting returns one setting. It accepts a nil provider.
func (p *Provider) Setting(keys ...string) *value.Node {
	if p == nil {
		return nil
	}
	return p.Settings.Get(keys...)
}

// Has reports whether a setting is given and not empty. It may be unknown.
func (p *Provider) Has(key string) bool {
	setting := p.Setting(key)
	return setting.IsUnknown() || setting.IsSet() && (setting.Text() != "" || setting.Len() > 0)
}
