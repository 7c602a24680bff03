package object

import (
	"context"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
)

// Guess is a set of the things that klint makes up where nobody states them.
type Guess uint8

// The guesses.
const (
	// GuessedNames are the name and the namespace of a release.
	GuessedNames Guess = 1 << iota
	// GuessedVersion is that of Kubernetes.
	GuessedVersion
	// GuessedVariables are the defaults of a Terraform root's variables. The second guess leaves them unknown.
	GuessedVariables
)

// DefaultRelease is what `helm template` calls a release that has no name, and is klint's first guess.
const DefaultRelease = "release-name"

// Guesses says how a build depends on what klint made up.
type Guesses struct {
	// Used are those that the build's output may depend on.
	Used Guess
	// OwnName is the second guess for the name of a release that has none.
	OwnName string
	// Second are those for which this build takes klint's second guess in place of its first.
	Second Guess
	// Rebuild makes the build anew with a second guess, and Faults counts the unit's faults that came from the build itself.
	Rebuild func(context.Context, Guess) *Unit
	Faults  int
	// first is the unit that this one is a second guess of.
	first *Unit
}

// UnderSecondGuess returns the unit as it would be under the second guess. It stands in for the unit, and is in no world.
func (u *Unit) UnderSecondGuess(ctx context.Context, guess Guess) *Unit {
	rebuilt := u.Guesses.Rebuild(ctx, guess)
	second := new(*u)
	second.Guesses = Guesses{Second: guess, first: u}
	second.Faults = slices.Concat(rebuilt.Faults, u.Faults[min(u.Guesses.Faults, len(u.Faults)):])
	second.Refiners = rebuilt.Refiners
	second.Resources = rebuilt.Resources
	second.Objects = nil
	second.Add(rebuilt.Objects...)

	isNamespaced := map[kinds.GroupKind]bool{}
	for _, o := range u.Objects {
		isNamespaced[o.GroupKind] = o.Namespaced()
	}
	for _, o := range second.Objects {
		// A CRD may have corrected the scope after the first build.
		if namespaced, known := isNamespaced[o.GroupKind]; known && namespaced != o.Namespaced() {
			o.switchScope()
		}
	}
	return second
}

// FirstGuess returns the unit that a second guess stands in for, and any other unit itself.
func (u *Unit) FirstGuess() *Unit {
	if u != nil && u.Guesses.first != nil {
		return u.Guesses.first
	}
	return u
}
