package object

// Cluster is what a provider's settings tell of where its objects go.
type Cluster struct {
	// Name is the provider as its author knows it.
	Name string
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
	if c == other {
		return SameCluster
	}
	return UndecidedCluster
}
