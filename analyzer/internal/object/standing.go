package object

import "slices"

// Standing says whether a unit is applied as it lies. The zero Standing is presumed.
type Standing struct {
	Level Level
	// Reason says why a unit is parked.
	Reason string
}

// Level is one of the three standings.
type Level uint8

const (
	// Presumed means that nothing says how the unit is applied, and nothing speaks against applying it as it lies.
	Presumed Level = iota
	// Deployed means that a deployer applies it, or that it is a state, a plan or a stream.
	Deployed
	// Parked means that something shows that it is not applied as it lies. What it lacks may then be added later.
	Parked
)

func (l Level) String() string { return [...]string{"presumed", "deployed", "parked"}[l] }

// ParkedAs takes the reason, which completes "parked, as ...".
func ParkedAs(reason string) Standing { return Standing{Parked, reason} }

// IsParked reports whether the unit is not applied as it lies.
func (u *Unit) IsParked() bool { return u.Standing.Level == Parked }

// IsRecord reports whether the format tells of what a tool has applied or is about to: a state, a plan or a preview.
func (f Format) IsRecord() bool {
	return slices.Contains([]Format{PulumiState, PulumiPreview, PulumiPlan, TerraformState, TerraformPlan}, f)
}
