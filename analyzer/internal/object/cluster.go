package object

import "strings"

// Cluster is what a provider's settings tell of where its objects go. Its fields are only compared,
// never printed, except for Name; an empty one is not known.
type Cluster struct {
	// Name is the provider as its author knows it.
	Name string
	// Identifier is Pulumi's clusterIdentifier.
	Identifier string
	// Server is the address of the API server, made with ServerAddress.
	Server string
	// Settings stands for all that chooses the cluster, such as a path and a context.
	// SettingsComputed means that it tells where the values come from, and not what they are.
	Settings         string
	SettingsComputed bool
	// Block is the module and alias of a Terraform provider block, without the provider's own name.
	Block string
}

// Relation is what is known of two providers' clusters.
type Relation uint8

// References resolve across the same and undecided clusters. Duplicates and conflicts need the same one.
const (
	SameCluster Relation = iota
	UndecidedCluster
	ProbablyDifferentCluster
	DifferentCluster
)

// Relate compares two clusters. Either may be nil, as it is for a manifest.
func (c *Cluster) Relate(other *Cluster) Relation {
	switch {
	case c == other:
		return SameCluster
	case c == nil || other == nil:
		return UndecidedCluster
	case c.Identifier != "" && c.Identifier == other.Identifier,
		c.Server != "" && c.Server == other.Server:
		return SameCluster
	case c.Server != "" && other.Server != "":
		return DifferentCluster
	case c.Settings != "" && c.Settings == other.Settings:
		return SameCluster
	case c.Block == "" || other.Block == "":
		return UndecidedCluster
	case c.Block != other.Block:
		return ProbablyDifferentCluster
	}
	return c.relateSiblings(other)
}

// relateSiblings compares the kubernetes, helm and kubectl blocks of one alias, which are written
// for one cluster unless their settings show otherwise.
func (c *Cluster) relateSiblings(other *Cluster) Relation {
	switch {
	case c.Settings == "" || other.Settings == "":
		return SameCluster
	case c.SettingsComputed || other.SettingsComputed || c.Server != "" || other.Server != "":
		return UndecidedCluster
	}
	return ProbablyDifferentCluster
}

// ServerAddress writes a server's address so that two spellings of it are equal.
func ServerAddress(server string) string {
	server = strings.TrimSpace(server)
	scheme, rest, hasScheme := strings.Cut(server, "://")
	if !hasScheme {
		scheme, rest = "https", server
	}
	host, path, _ := strings.Cut(rest, "/")
	if host == "" {
		return ""
	}
	return strings.ToLower(scheme+"://"+strings.TrimSuffix(host, ":443")) + "/" + strings.TrimRight(path, "/")
}
