package deployer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"sigs.k8s.io/yaml"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// substitution fills in the variables of one build.
type substitution struct {
	*variables
	dir string
	// inserted counts the bytes that variables have added.
	inserted int
	// faults and reported are those of the current object, in which each unset variable is reported once.
	faults   []finding.Finding
	reported map[string]bool
	// skipped is the current object's part with the schemas of a CRD, which are large and hold only descriptions of variables.
	skipped *value.Node
}

// substituteIn replaces the unit's objects with what Flux makes of them.
func (v *variables) substituteIn(unit *object.Unit) {
	if !v.areApplied() {
		return
	}
	s := &substitution{variables: v, dir: unit.Dir}
	for i, o := range unit.Objects {
		if o.FluxSetting("substitute") == "disabled" {
			continue
		}
		s.skipped = nil
		if o.GroupKind == kinds.CRD {
			s.skipped = o.Get("spec", "versions")
		}
		s.faults = nil
		s.reported = map[string]bool{}
		if root := s.fill(o.Root); root != o.Root {
			filled := object.New(root)
			filled.Unit = o.Unit
			filled.Role = o.Role
			filled.FormerNames = o.FormerNames
			unit.Objects[i] = filled
		}
		for _, fault := range s.faults {
			if fault.Rule == finding.UnsetVariable {
				fault.Object = unit.Objects[i].ID()
			}
			unit.Faults = append(unit.Faults, fault)
		}
	}
	if s.inserted > source.MaxManifestBytes {
		message := "the variables add more than " + source.Size(source.MaxManifestBytes) + " to the build, so the rest were not filled in"
		at := v.deployer.Get("spec", "postBuild").Span()
		unit.Faults = append(unit.Faults, finding.Finding{
			Rule: finding.InputLimit, Severity: finding.Error, At: at, Message: message, Help: "Keep large values out of variables.",
		})
	}
}

func hasVariable(text string) bool {
	return strings.Contains(text, "${") || strings.Contains(text, "$$")
}

// fill returns the node itself if nothing in it changes, and else a copy.
func (s *substitution) fill(node *value.Node) *value.Node {
	if node == s.skipped {
		return node
	}
	filled := node
	if hasVariable(node.Text()) {
		filled = s.fillScalar(node)
	} else if children := s.fillChildren(node); children != nil {
		filled = node.WithChildren(children)
	}
	if hasVariable(node.Key()) {
		key := s.expand(node.Key())
		s.reportUnset(key, node, true)
		if key.err == nil && !key.partial {
			filled = new(value.Field(key.text, filled.KeySpan(), *filled))
		}
	}
	return filled
}

func (s *substitution) fillChildren(node *value.Node) (copies []value.Node) {
	children := slices.Collect(node.Items())
	for _, field := range node.Fields() {
		children = append(children, field)
	}
	for i, child := range children {
		filled := s.fill(child)
		if filled == child {
			continue
		}
		for len(copies) < len(children) {
			copies = append(copies, *children[len(copies)])
		}
		copies[i] = *filled
	}
	return copies
}

// expansion is a text with its variables filled in.
type expansion struct {
	text string
	// used are the variables that gave a value, and unset those that have neither a value nor a default.
	used, unset []string
	// partial means that some variable is unset or unknown. It then stays a placeholder.
	partial bool
	err     error
}

// nestedReplacement finds a variable inside a replacement, by which a short text can grow without bound.
var nestedReplacement = lazy.Regexp(`\$\{[^{}]*//[^{}]*\$\{`)

func (s *substitution) expand(text string) (e expansion) {
	if nestedReplacement().MatchString(text) {
		return expansion{text: text, partial: true}
	}
	template, err := envsubst.Parse(text)
	if err != nil {
		return expansion{err: err}
	}
	// The library stops at the first variable that has no value and no default, which is the last that it asked for.
	const mostUnset = 100
	for range mostUnset {
		var last string
		e.used = nil
		e.text, err = template.Execute(func(name string) (string, bool) {
			last = name
			return s.lookUp(name, &e)
		})
		if err == nil {
			return e
		}
		e.unset = append(e.unset, last)
	}
	return expansion{text: text, unset: e.unset, partial: true}
}

func (s *substitution) lookUp(name string, e *expansion) (content string, exists bool) {
	definition, defined := s.values[name]
	switch {
	case !defined && s.isUnset(name) && !slices.Contains(e.unset, name):
		return "", false
	case !defined || definition.IsSecret() || definition.IsUnknown() || s.inserted > source.MaxManifestBytes:
		e.partial = true
		return "${" + name + "}", true
	}
	e.used = append(e.used, name)
	s.inserted += len(definition.Text())
	return strings.ReplaceAll(definition.Text(), "\n", ""), true
}

// fillScalar does to one value what Flux does to a whole object: it writes YAML, substitutes, and reads the text again.
func (s *substitution) fillScalar(node *value.Node) *value.Node {
	e := s.expand(node.Text())
	s.reportUnset(e, node, false)
	switch {
	case e.err != nil:
		s.fail(node, "Flux cannot read a ${...} in this value, so the build fails",
			"Write $${ for text that is no variable, or annotate the object with kustomize.toolkit.fluxcd.io/substitute: disabled.")
		return node
	case e.partial && len(e.used) > 0 && value.HasPlaceholder(e.text):
		return inPlaceOf(node, value.NewString(e.text, source.Span{}))
	case e.partial:
		return node
	}
	// A map of strings can always be written.
	written, _ := yaml.Marshal(map[string]string{"value": node.Text()})
	again := s.expand(string(written))
	if again.err != nil || again.partial {
		// A long line was folded inside a variable.
		return node
	}
	documents := parse.Documents("", again.text)
	if len(documents) != 1 || documents[0].Root.Len() != 1 {
		s.fail(node, "the YAML is broken once Flux has filled in this value, so the build fails",
			"Flux drops needless quotes before it substitutes. Put quotes inside the variable's value.")
		return node
	}
	content := documents[0].Root.Get("value")
	content.Walk(func(below *value.Node) bool {
		below.Move(source.Span{}, node.ValueSpan())
		return true
	})
	filled := inPlaceOf(node, *content)
	s.leadToVariable(filled, node, e.used)
	return filled
}

func inPlaceOf(node *value.Node, content value.Node) *value.Node {
	filled := value.Field(node.Key(), node.KeySpan(), content)
	filled.MoveTo(node)
	if node.IsSecret() {
		filled.MarkSecret()
	}
	return &filled
}

// leadToVariable moves a value to the line that a person would edit, and keeps the other line as a related place.
// That is the variable's, if it gives the whole value, or if the deployer states it for a file that others share.
func (s *substitution) leadToVariable(filled, written *value.Node, used []string) {
	if len(used) != 1 || written.Origin() == nil || written.IsSecret() || strings.Contains(written.Text(), "\n") {
		return
	}
	definition := s.values[used[0]]
	if definition.Origin() == nil || definition.Text() == "" {
		return
	}
	key, at := written.KeySpan(), written.ValueSpan()
	isShared := !tree.Within(at.File(), s.dir)
	if !value.IsPlaceholder(written.Text()) && (!isShared || !s.isInline(used[0])) {
		at.Origin = new(*at.Origin)
		at.Origin.Also = cmp.Or(at.Origin.Also, &source.Related{Message: "the variable " + used[0] + " is set here", At: definition.Span()})
		filled.Move(key, at)
		return
	}
	// Any variable may be the neighbour of a password.
	origin := source.Origin{
		File:    definition.Origin().File,
		Privacy: max(source.Private, definition.Origin().Privacy),
		Also:    &source.Related{Message: "the variable " + used[0] + " is used here", At: written.Span()},
	}
	at = definition.ValueSpan()
	at.Origin = &origin
	filled.Walk(func(below *value.Node) bool {
		below.Move(definition.KeySpan(), at)
		return true
	})
	if filled.Len() == 0 && written.Key() != "" {
		origin.Key = &key
	}
}

func (s *substitution) fail(node *value.Node, message, help string) {
	fault := build.Failure(node.Span(), message, help)
	fault.Related = []source.Related{s.related()}
	s.faults = append(s.faults, fault)
}

func (s *substitution) related() source.Related {
	return source.Related{Message: "the variables of " + s.deployer.String(), At: s.deployer.Get("spec", "postBuild").Span()}
}

func (s *substitution) reportUnset(e expansion, node *value.Node, inKey bool) {
	for _, name := range e.unset {
		if s.reported[name] {
			continue
		}
		s.reported[name] = true
		fault := finding.Finding{
			Rule: finding.UnsetVariable, Severity: finding.Warning, Missing: true,
			At: useOf(name, node), Related: []source.Related{s.related()}, Target: name,
			Message: fmt.Sprintf("the variable %s has no value, so Flux leaves it empty, or fails in strict mode", name),
			Help:    fmt.Sprintf("Set it under postBuild, give it a default, or write $${%s} if it is meant for another program.", name),
		}
		if inKey {
			fault.At = node.KeySpan()
		}
		if meant, found := nearmiss.Nearest(name, slices.Sorted(maps.Keys(s.values))); found {
			fault.Help = fmt.Sprintf("Did you mean %s? %s", meant, fault.Help)
		}
		if node.IsSecret() && !inKey {
			// What looks like a name may be a part of a password.
			fault.Target = node.Key()
			fault.Message = "a variable in this secret value has no value, so Flux leaves it empty, or fails in strict mode"
			fault.Help = "Set it under postBuild, or write $${ if it is no variable."
		}
		s.faults = append(s.faults, fault)
	}
}

// useOf finds the line of a "|" block that uses a variable. Any other value has only one place.
func useOf(name string, node *value.Node) source.Span {
	at := node.Span()
	indent, isBlock := node.LiteralIndent()
	// Blanks of the same length keep an escaped use from being found.
	before, _, found := strings.Cut(strings.ReplaceAll(node.Text(), "$$", "  "), "${"+name)
	if isBlock && found {
		at.Line += 1 + strings.Count(before, "\n")
		at.Column = indent + 1 + len([]rune(before[strings.LastIndexByte(before, '\n')+1:]))
		at.Width = len("${}") + len(name)
	}
	return at
}
