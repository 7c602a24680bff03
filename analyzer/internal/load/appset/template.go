package appset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/gotemplate"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// application renders the template for one set of parameters. It returns nil if the result cannot be told.
func (e *expander) application(template *value.Node, set parameters) *object.Object {
	root := e.render(template, set, "")
	if patch := e.set.Get("spec", "templatePatch"); patch.IsSet() {
		changes, isKnown := e.renderPatch(patch, set)
		if !isKnown {
			e.InPart = true
			return nil
		}
		if spec := changes.Get("spec"); spec.Kind() == value.Map {
			changes = changes.With(*spec.Without("project"))
		}
		root = gotemplate.Merge(root, changes)
	}
	if e.overLimit {
		return nil
	}
	root = root.With(e.header("apiVersion", object.FieldOrTypo(e.set.Root, "apiVersion").Text()))
	root = root.With(e.header("kind", "Application"))
	if metadata := root.Get("metadata"); metadata.Kind() == value.Map {
		// The controller puts each Application into the namespace of its set.
		root = root.With(*metadata.Without("namespace"))
	}
	made := object.New(root)
	made.Unit, made.MadeBy = e.set.Unit, e.set
	made.SetNamespace(e.set.Namespace, e.set.NamespaceGuessed)
	return made
}

// header is a field of an Application that stands where the set has it, even if the set misspells its key.
func (e *expander) header(key, text string) value.Node {
	field := gotemplate.WithText(object.FieldOrTypo(e.set.Root, key), text, nil)
	field.Rename(key)
	return field
}

func (e *expander) renderPatch(patch *value.Node, set parameters) (changes *value.Node, isKnown bool) {
	if e.isGo {
		document := e.engine.Values(gotemplate.InValue(patch), set.Node)
		e.take(document.Outcome, set, false)
		changes, isKnown = document.Root, document.Failure == nil && !document.Incomplete
	} else {
		text := e.substitute(patch, set, false)
		documents := parse.Embedded(&text, text.Text())
		if isKnown = len(documents) == 0 || documents[0].Root != nil; isKnown && len(documents) > 0 {
			changes = documents[0].Root
		}
	}
	if !changes.IsSet() {
		return nil, isKnown
	}
	if changes.Kind() != value.Map && !changes.IsUnknown() {
		e.malformed(patch, "its templatePatch gives no map", "Write the patch as a part of an Application.")
	}
	return changes, isKnown && changes.Kind() == value.Map
}

// decisive holds the fields in which a tag that is left over cannot be meant for another tool.
var decisive = lazy.Regexp(`^\.(metadata\.name|spec\.(project|destination\.\w+|sources?\.(path|helm\.valueFiles)))$`)

// render fills in each string of a tree by itself, keys too. Path leads to the tree, and leaves out the places in lists.
func (e *expander) render(node *value.Node, set parameters, path string) *value.Node {
	const nodeCost = 64
	switch {
	case !e.spend(nodeCost, node):
		return node
	case node.Kind() != value.Map && node.Kind() != value.List:
		return new(e.renderString(node, set, strings.HasPrefix(path, ".") && decisive().MatchString(path)))
	}
	children := make([]value.Node, 0, node.Len())
	for key, field := range node.Fields() {
		rendered := *e.render(field, set, path+"."+key)
		if strings.Contains(key, "{{") {
			name := e.renderString(new(value.NewString(key, field.KeySpan())), set, false)
			rendered.Rename(name.Text())
			children = slices.DeleteFunc(children, func(other value.Node) bool { return other.Key() == name.Text() })
		}
		children = append(children, rendered)
	}
	for item := range node.Items() {
		children = append(children, *e.render(item, set, path))
	}
	return node.WithChildren(children)
}

func (e *expander) renderString(text *value.Node, set parameters, isDecisive bool) value.Node {
	if !strings.Contains(text.Text(), "{{") {
		return *text
	}
	if !e.isGo {
		return e.substitute(text, set, isDecisive)
	}
	rendered, outcome := e.engine.String(text, set.Node)
	e.take(outcome, set, isDecisive)
	return rendered
}

// take reports what went wrong with a Go template.
func (e *expander) take(outcome gotemplate.Outcome, set parameters, isDecisive bool) {
	for _, unset := range outcome.Unset {
		switch {
		case e.engine.Strict:
			e.reportUnset(unset, set, finding.Error, "the template fails")
		case isDecisive || unset.NearMiss != "":
			e.reportUnset(unset, set, finding.Error, `it becomes "<no value>"`)
		default:
			e.reportUnset(unset, set, finding.Warning, `it becomes "<no value>"`)
		}
	}
	if outcome.Failure == nil {
		return
	}
	if outcome.Failure.Severity == finding.Note {
		// The ApplicationSet has one note for all that is not rendered.
		e.InPart = true
		return
	}
	e.report(*outcome.Failure)
}

func (e *expander) reportUnset(unset gotemplate.Unset, set parameters, severity finding.Severity, result string) {
	fault := finding.Finding{
		Rule: finding.UnsetVariable, Severity: severity, At: unset.At, Target: unset.Key, Missing: unset.NearMiss == "",
		Message: fmt.Sprintf("a generator of %s does not set %s, so %s", e.set, unset.Key, result),
		Help:    "Give each set of parameters this key, or correct the name.",
	}
	if unset.NearMiss != "" {
		fault.Help = fmt.Sprintf("Did you mean %q?", unset.NearMiss)
	} else if set.possible {
		fault.Severity = finding.Note
	}
	e.report(fault)
}

var (
	tag           = lazy.Regexp(`(?s)\{\{(.*?)\}\}`)
	parameterName = lazy.Regexp(`^\w[\w./\[\]-]*$`)
)

// substitute fills in the older syntax, which leaves a tag that it does not know as it is.
func (e *expander) substitute(text *value.Node, set parameters, isDecisive bool) value.Node {
	var read []*value.Node
	filled := tag().ReplaceAllStringFunc(text.Text(), func(written string) string {
		name := strings.TrimSpace(written[2 : len(written)-2])
		if setting := set.Get(name); setting != nil && e.spend(len(setting.Text())*32, text) {
			read = append(read, setting)
			return printed(setting)
		}
		// These two belong to a template that a chart fills in later.
		if name == "end" || name == "else" {
			return written
		}
		if mayHave(set.Node, name) && parameterName().MatchString(name) {
			return gotemplate.Unknown
		}
		unset := gotemplate.Unset{Key: "{{" + name + "}}", At: text.ValueSpan()}
		if e.spend(set.Len()*64, text) && (isDecisive || parameterName().MatchString(name)) {
			unset.NearMiss, _ = nearmiss.Nearest(strings.TrimPrefix(name, "."), keysOf(set.Node))
		}
		switch {
		case isDecisive && strings.HasPrefix(name, "."):
			e.reportUnset(unset, set, finding.Error, "the tag stays as it is; a Go template needs goTemplate: true")
		case isDecisive:
			e.reportUnset(unset, set, finding.Error, "the tag stays as it is")
		case unset.NearMiss != "":
			e.reportUnset(unset, set, finding.Warning, "the tag stays as it is")
		}
		return written
	})
	return gotemplate.WithText(text, filled, read)
}

// printed is a parameter as the older syntax fills it in. Argo CD's generators format it with %v, so a null is not empty.
func printed(setting *value.Node) string {
	if setting.Kind() == value.Null {
		return "<nil>"
	}
	return gotemplate.TextOf(setting)
}

func keysOf(table *value.Node) (keys []string) {
	for key := range table.Fields() {
		keys = append(keys, key)
	}
	return keys
}

// mayHave reports whether flat parameters may have a key that they do not show.
func mayHave(flat *value.Node, name string) bool {
	first, _, _ := strings.Cut(name, ".")
	return gotemplate.IsOpen(flat) || flat.Get(first+"."+gotemplate.Unknown) != nil
}
