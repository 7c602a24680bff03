package object

// Want is something that a checked unit lacks, and that a unit which is not loaded yet could supply.
type Want struct {
	// Words are the name that was sought, or with Labels the values of a selector.
	Words  []string
	Labels bool
	// Fault is true if the absence gives a warning or an error.
	Fault bool
	// Home is the referrer's folder if only the nearest lenders count, and Nearness what a lender must share with it.
	Home     string
	Nearness int
	// Namespace is set, in place of all else, where a pod or a Service in it would turn a note into a warning.
	Namespace string
	// Every asks, in place of all else, for each build whose text holds the Words: with none, for all builds.
	Every bool
}
