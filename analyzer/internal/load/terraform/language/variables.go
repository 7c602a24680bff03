package language

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// Variables say what is known of a root's variables. Each that they do not decide is a symbol.
type Variables struct {
	// Loaded are the files that a plan reads, of which the last wins.
	Loaded []*VariableFile
	// Alternatives are files that a plan may be given on top of those.
	Alternatives []*VariableFile
	// GuessDefaults takes the default of a variable that no file sets.
	GuessDefaults bool
}

// given returns the value that the files give a variable, if any. It is undecided if another may replace that.
func (v Variables) given(name string) (expression hclsyntax.Expression, decided bool) {
	maySet := func(file *VariableFile) bool { return file.Unreadable || file.values[name] != nil }
	if slices.ContainsFunc(v.Alternatives, maySet) {
		return nil, false
	}
	for _, file := range slices.Backward(v.Loaded) {
		if maySet(file) {
			return file.values[name], !file.Unreadable
		}
	}
	return nil, true
}

// assignmentOf finds the line of a variable file that gives an expression its value, if one does.
func (s *Scope) assignmentOf(expression hclsyntax.Expression) *source.Related {
	if len(s.run.variables.Loaded) == 0 || expression == nil {
		return nil
	}
	trail := s.Trace(expression)
	reference, isVariable := strings.CutPrefix(WithoutKeys(trail.Reference), "var.")
	// A conditional may have taken its other branch.
	if !isVariable || trail.Path != "" || slices.Contains(trail.Calls, "?:") {
		return nil
	}
	name, _, _ := strings.Cut(reference, ".")
	given, decided := s.run.variables.given(name)
	if given == nil || !decided {
		return nil
	}
	return &source.Related{Message: "the variable " + name + " is set here", At: hiddenSpan(given.Range())}
}

// variable never has the value of a sensitive one, so no output can show it.
func (s *Scope) variable(name string) cty.Value {
	declaration := s.blocks["variable."+name]
	if declaration == nil {
		return cty.DynamicVal
	}
	wanted, defaults := cty.DynamicPseudoType, (*typeexpr.Defaults)(nil)
	if constraint := Argument(declaration, "type"); constraint != nil {
		var isValid bool
		if wanted, defaults, isValid = parseType(constraint); !isValid {
			return cty.DynamicVal
		}
	}
	var result cty.Value
	switch {
	case s.Parent != nil && s.isSensitive(declaration):
		return cty.DynamicVal
	case s.Parent != nil:
		given := Argument(s.Call, name)
		result = s.orDefault(declaration, given, s.Parent.evaluate(given, s.instance))
	default:
		var isKnown bool
		if result, isKnown = s.rootVariable(declaration); !isKnown {
			return symbolOf(name, wanted)
		}
	}
	if defaults != nil && !result.IsNull() {
		result = defaults.Apply(result)
	}
	if converted, err := convert.Convert(result, wanted); err == nil {
		return converted
	}
	return cty.DynamicVal
}

func (s *Scope) rootVariable(declaration *Block) (result cty.Value, isKnown bool) {
	given, decided := s.run.variables.given(declaration.Labels[0])
	if !decided || s.isSensitive(declaration) {
		return result, false
	}
	if given == nil {
		if !s.run.variables.GuessDefaults || Argument(declaration, "default") == nil {
			return result, false
		}
		s.run.guessed = true
	}
	return s.orDefault(declaration, given, s.evaluate(given, Instance{})), true
}

// orDefault replaces a value that was not given, or a null that the variable does not take.
func (s *Scope) orDefault(declaration *Block, given hclsyntax.Expression, content cty.Value) cty.Value {
	if given == nil || content.IsNull() && textOf(s.evaluate(Argument(declaration, "nullable"), Instance{})) == "false" {
		return s.evaluate(Argument(declaration, "default"), Instance{})
	}
	return content
}

func parseType(constraint hclsyntax.Expression) (wanted cty.Type, defaults *typeexpr.Defaults, isValid bool) {
	wanted, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(unwrap(constraint))
	return wanted, defaults, !diagnostics.HasErrors()
}

// HasGuessed reports whether any value so far came from the default of a root's variable.
func (s *Scope) HasGuessed() bool { return s.run.guessed }

// WithoutGuesses runs a function while the defaults of the root's variables count as unknown.
func WithoutGuesses[T any](s *Scope, evaluate func() T) T {
	before := s.run.variables.GuessDefaults
	s.run.variables.GuessDefaults = false
	defer func() { s.run.variables.GuessDefaults = before }()
	return evaluate()
}
