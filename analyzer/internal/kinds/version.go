package kinds

import (
	"fmt"
	"strconv"
	"strings"
)

//go:generate go run generate.go

// Version is a minor release of Kubernetes 1.
type Version int

// SecondGuess is tried beside the newest version where nobody states one.
const SecondGuess = Newest - 3

// ParseVersion reads "1.N", also as clusters print it: v1.31.4-eks-2d5f260. Empty text is the newest.
func ParseVersion(text string) (Version, error) {
	if text == "" {
		return Newest, nil
	}
	rest, isOne := strings.CutPrefix(strings.TrimPrefix(text, "v"), "1.")
	digits, _, _ := strings.Cut(rest, ".")
	minor, err := strconv.Atoi(digits)
	if version := Version(minor); isOne && err == nil && Oldest <= version && version <= Newest {
		return version, nil
	}
	return 0, fmt.Errorf("%q is no Kubernetes version that klint knows: use %s to %s", text, Oldest, Newest)
}

// Minor is the N of 1.N.
func (v Version) Minor() int { return int(v) }

func (v Version) String() string { return "1." + strconv.Itoa(int(v)) }

// Served is a kind in one version of its group.
type Served struct{ APIVersion, Kind string }

// Served lists all that a cluster of this version serves by default.
func (v Version) Served() []Served {
	var served []Served
	for _, api := range recentAPIs {
		if api.In(v) && api.OnByDefault() {
			served = append(served, Served{api.APIVersion, api.Kind})
		}
	}
	return served
}

// Field is a field of a built-in type that came later than the type, or has gone from it.
type Field struct {
	// Type is the name in the server's OpenAPI document, such as io.k8s.api.core.v1.PodSpec.
	Type, Name  string
	First, Last Version
}

// In reports whether the version has the field.
func (f Field) In(v Version) bool { return f.First <= v && v <= f.Last }

// ChangedFields returns the fields of a type that only some versions have.
func ChangedFields(typeName string) []Field {
	var changed []Field
	for _, field := range changedFields {
		if field.Type == typeName {
			changed = append(changed, field)
		}
	}
	return changed
}
