package object

// Traces are what the text of a build shows, before it is rendered, if it depends on certain objects of other units.
type Traces struct {
	// Names are the words by which the objects are referred to. Each leads to their kinds.
	Names map[string][]string
	// Selectable are those of the objects that a selector can match.
	Selectable []Selectable
	// Clues stand for objects that act without being named. A build that feels one holds all its words.
	Clues [][]string
	// Namespaces get their first pod or Service.
	Namespaces []string
}

// Selectable is a Service with its labels, or a workload with those of its pods.
type Selectable struct {
	Kind, Name string
	Labels     map[string]string
	// Lost are the keys of the labels that the change leaves on nothing in the unit.
	Lost []string
}

// IsEmpty reports whether no build can show any.
func (t Traces) IsEmpty() bool {
	return len(t.Names)+len(t.Selectable)+len(t.Clues)+len(t.Namespaces) == 0
}
