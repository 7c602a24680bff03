package object

import "cmp"

// Destination is what deployers tell of the cluster that a unit goes to. An empty field is not known, so
// the zero Destination may be any cluster.
type Destination struct {
	// Root names the cluster after what the input applies to it first, such as Flux's folder clusters/prod.
	Root string
	// Server is the address of the API server, and Name what the deployer calls the cluster.
	Server, Name string
}

// IsKnown reports whether anything is known of the cluster.
func (d Destination) IsKnown() bool { return d != Destination{} }

// Relate says whether two destinations are one cluster. A name and an address alone decide nothing.
func (d Destination) Relate(other Destination) Relation {
	bothKnown := func(a, b string) bool { return a != "" && b != "" }
	var same bool
	switch {
	case bothKnown(d.Root, other.Root):
		same = d.Root == other.Root
	case bothKnown(d.Server, other.Server):
		same = d.Server == other.Server
	case bothKnown(d.Name, other.Name):
		same = d.Name == other.Name
	default:
		return UndecidedCluster
	}
	if same {
		return SameCluster
	}
	return DifferentCluster
}

// Differs reports whether the two are known to be different clusters.
func (d Destination) Differs(other Destination) bool { return d.Relate(other) == DifferentCluster }

// String is how a unit's name tells its cluster.
func (d Destination) String() string { return cmp.Or(d.Root, d.Name, d.Server) }
