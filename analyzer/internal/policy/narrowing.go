package policy

import "slices"

// narrowing is a built-in policy's custom.only. It spares the inputs on which the policy can give
// no result, and the compiling of the policy where there are no others.
type narrowing struct {
	// Having is a path that an object must have.
	Having string
	// Group is the API group of the custom resources to judge.
	Group string
	// Controllers are those of the backends to judge, unless the configuration limits the types of all.
	Controllers []string
}

func (p *policy) concerns(in input) bool {
	if !p.takes(in.kind()) {
		return false
	}
	switch in := in.(type) {
	case objectInput:
		_, has := in.Root.Find(p.only.Having)
		return has
	case resourceInput:
		return !in.isRemoved || p.seesRemoved
	case customInput:
		_, has := in.Root.Find(p.only.Having)
		return has && in.Group == p.only.Group
	case *backendInput:
		return p.only.Controllers == nil || in.limited || slices.Contains(p.only.Controllers, in.Controller.Name)
	}
	return true
}
