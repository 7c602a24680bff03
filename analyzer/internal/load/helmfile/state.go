package helmfile

import (
	"cmp"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/gotemplate"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// state is one helmfile with its bases, in one environment.
type state struct {
	*environment
	// dir is where all of its paths start, those of its bases too.
	dir     string
	engines map[string]*gotemplate.Engine
	spec    *value.Node
	// The state values come in three layers, of which later ones win.
	defaults, ofEnvironment, overrides *value.Node
	kubeContext                        string
	// lacksValues means that a file of state values could not be read, so any key may be set.
	lacksValues bool
	// isGuessed means that an unknown condition chose a part of the helmfile.
	isGuessed bool
	// isQuiet means that this environment does not apply the helmfile.
	isQuiet bool
	// hooks are those that run for the release at hand.
	hooks []*value.Node

	// faults, read and missed are what has been found since a release last took them.
	faults       []finding.Finding
	read, missed []string
}

func (e *environment) newState(name string, outer *state) *state {
	s := &state{environment: e, dir: path.Dir(name), engines: map[string]*gotemplate.Engine{}}
	if outer != nil {
		s.overrides = outer.overrides
		s.lacksValues = outer.lacksValues
		s.isGuessed = outer.isGuessed
		s.read = slices.Clone(outer.read)
	}
	return s
}

func (s *state) report(fault finding.Finding) {
	if fault.Rule == finding.InputLimit {
		s.stop(fault)
		return
	}
	s.faults = append(s.faults, fault)
}

// once returns the finding that stands for a fault, which is the first that any environment has at its place.
// What is missing is a note where the helmfile may never be run as klint has read it.
func (s *state) once(fault finding.Finding) (first finding.Finding, isNew bool) {
	if s.isGuessed && fault.Missing {
		fault.Severity = finding.Note
	}
	place := fault.At.String() + fault.Severity.String() + fault.Target
	// Beside other environments, a default without values is often there only to stop a run that names none.
	isStopgap := s.name == defaultEnvironment && len(s.environments()) > 1 && s.ofEnvironment == nil
	if first, repeated := s.firstAt[place]; repeated {
		return first, false
	}
	if isStopgap && fault.Rule == finding.RenderFailed {
		fault.Severity = finding.Note
		place = defaultEnvironment
	}
	if first, repeated := s.firstAt[place]; repeated {
		return first, false
	}
	s.firstAt[place] = fault
	return fault, true
}

func (s *state) environments() (names []string) {
	for name := range s.spec.Get("environments").Fields() {
		names = append(names, name)
	}
	return names
}

func (s *state) values() *value.Node {
	return gotemplate.Merge(gotemplate.Merge(s.defaults, s.ofEnvironment), s.overrides)
}

// data is what a template reads.
func (s *state) data(more ...value.Node) *value.Node {
	values := s.values()
	about := gotemplate.Map(
		gotemplate.Text("Name", s.name), gotemplate.Text("KubeContext", s.kubeContext),
		gotemplate.Field("Values", values), gotemplate.Field("Defaults", s.defaults),
	)
	common := gotemplate.Map(
		gotemplate.Field("Environment", about), gotemplate.Field("Values", values), gotemplate.Field("StateValues", values),
		// These three are flags of the command.
		gotemplate.Text("Namespace", s.spec.Get("namespace").Text()), gotemplate.Text("Chart", ""), gotemplate.Text("KubeContext", ""),
	)
	return gotemplate.Merge(common, gotemplate.Map(more...))
}

// take reports what went wrong with a template. Like Helmfile, it names only the first key that is not set.
func (s *state) take(outcome gotemplate.Outcome) {
	if len(outcome.Unset) > 0 && !s.lacksValues {
		unset := outcome.Unset[0]
		fault := build.Failure(unset.At, fmt.Sprintf("the template reads %s, which is not set in the environment %s", unset.Key, s.name),
			"Add the key to the environment's values, or read it with `get` and a default.")
		fault.Missing = unset.NearMiss == ""
		if unset.NearMiss != "" {
			fault.Help = fmt.Sprintf("Did you mean %q?", unset.NearMiss)
		} else if !s.hasStateValues {
			// They can only come from --state-values-file or --state-values-set.
			fault.Severity = finding.Note
		}
		s.report(fault)
	}
	if outcome.Failure != nil {
		fault := *outcome.Failure
		if s.lacksValues && fault.Rule == finding.RenderFailed {
			fault.Severity = finding.Note
		}
		s.report(fault)
	}
}

var separator = lazy.Regexp(`^---[ \t]*\r?\n?$`)

// parts yields the texts between the lines "---", each with its first line.
func parts(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		first, number, start, end := 1, 0, 0, 0
		for line := range strings.Lines(text) {
			number++
			if strings.HasPrefix(line, "---") && separator().MatchString(line) {
				if !yield(first, text[start:end]) {
					return
				}
				first, start = number+1, end+len(line)
			}
			end += len(line)
		}
		yield(first, text[start:])
	}
}

// readLayers reads the parts of a helmfile or a base in order, since each may use the values of those before it.
func (s *state) readLayers(name string) (spec *value.Node) {
	text, isText := s.text(name)
	if !isText {
		s.report(build.Undecided(source.Start(name), "the helmfile was not checked, because it is encrypted or cannot be read",
			"Check it where it is decrypted."))
		return nil
	}
	// Before Helmfile 1.0 every helmfile was a template, whatever its name.
	if !isTemplateName(name) && !manifest.IsTemplate(s.Documents(name)) {
		for _, document := range s.Documents(name) {
			s.faults = append(s.faults, document.Faults...)
			spec = gotemplate.Merge(spec, s.addLayer(document.Root))
		}
		return spec
	}
	for line, part := range parts(text) {
		spec = gotemplate.Merge(spec, s.renderLayer(gotemplate.InFile(name, part, line)))
	}
	return spec
}

func (s *state) renderLayer(part gotemplate.Source) *value.Node {
	document := s.engineIn(s.dir).Declarations(part, s.data())
	if len(document.Unset) > 0 {
		// Helmfile before 1.0 reads a part twice, so that it can use the values that it declares itself.
		trial := *s
		trial.addLayer(document.Root)
		document = s.engineIn(s.dir).Declarations(part, trial.data())
	}
	s.take(document.Outcome)
	s.isGuessed = s.isGuessed || document.Guessed
	s.lacksValues = s.lacksValues || document.Failure != nil || document.Incomplete
	return s.addLayer(document.Root)
}

// addLayer loads the bases and state values of one part, and returns the part with its bases below it.
func (s *state) addLayer(part *value.Node) (layer *value.Node) {
	if !part.IsSet() || !s.hasKind(part, value.Map, "a helmfile") {
		return nil
	}
	s.checkKeys(part, stateKeys)
	for entry := range s.items(part, "bases") {
		names, _ := s.find(entry, "base", nil)
		s.lacksValues = s.lacksValues || len(names) == 0
		for _, name := range names {
			if s.mayEnter(name, entry.Span()) {
				s.open = append(s.open, name)
				layer = appendLayer(layer, s.readLayers(name))
				s.open = s.open[:len(s.open)-1]
			}
		}
	}
	s.defaults = s.stateValues(s.defaults, part, "values", part.Get("missingFileHandler"))
	if environments := part.Get("environments"); environments.IsSet() && s.hasKind(environments, value.Map, "environments") {
		for _, declared := range environments.Fields() {
			s.hasStateValues = s.hasStateValues || declared.Get("values").IsSet() || declared.Get("secrets").IsSet()
		}
		own := environments.Get(s.name)
		handler := cmp.Or(own.Get("missingFileHandler"), part.Get("missingFileHandler"))
		s.kubeContext = cmp.Or(own.Get("kubeContext").Text(), s.kubeContext)
		s.defaults = s.stateValues(s.defaults, own, "defaults", handler)
		s.ofEnvironment = s.stateValues(s.ofEnvironment, own, "values", handler)
		s.ofEnvironment = s.stateValues(s.ofEnvironment, own, "secrets", handler)
	}
	return appendLayer(layer, part)
}

// appendLayer joins a base and what lies over it. Their lists add up, unlike those of the parts of one file.
func appendLayer(base, over *value.Node) *value.Node {
	joined := gotemplate.Merge(base, over)
	for _, key := range []string{"releases", "helmfiles", "repositories", "hooks"} {
		if earlier, later := base.Get(key), over.Get(key); earlier.Kind() == value.List && later.Kind() == value.List {
			joined = joined.With(*concat(earlier, later))
		}
	}
	return joined
}

func concat(earlier, later *value.Node) *value.Node {
	var items []value.Node
	for _, list := range []*value.Node{earlier, later} {
		for item := range list.Items() {
			items = append(items, *item)
		}
	}
	return later.WithChildren(items)
}

// stateValues lays the files and maps of one list over the values so far.
func (s *state) stateValues(values, holder *value.Node, key string, handler *value.Node) *value.Node {
	for entry := range s.items(holder, key) {
		s.hasStateValues = true
		if entry.Kind() == value.Map {
			values = gotemplate.Merge(values, withoutReferences(entry))
			continue
		}
		names, isKnown := s.find(entry, "values file", handler)
		s.lacksValues = s.lacksValues || !isKnown
		for _, name := range names {
			sofar := *s
			sofar.defaults = gotemplate.Merge(s.defaults, values)
			root, incomplete := s.readValues(name, sofar.data(), key == "secrets")
			s.lacksValues = s.lacksValues || incomplete || root.IsUnknown()
			if root.Kind() == value.Map {
				values = gotemplate.Merge(values, root)
			}
		}
	}
	return values
}

// readNested follows the entries of helmfiles. They get no state values but those that the entry gives.
func (s *state) readNested() {
	for entry := range s.items(s.spec, "helmfiles") {
		written := entry
		if entry.Kind() == value.Map {
			written = cmp.Or(entry.Get("path"), entry)
		}
		lacksOwn := s.lacksValues
		s.lacksValues = false
		var overrides *value.Node
		if entry.Kind() == value.Map {
			overrides = s.stateValues(nil, entry, "values", nil)
		}
		outer := &state{
			overrides: gotemplate.Merge(s.overrides, overrides), lacksValues: s.lacksValues, isGuessed: s.isGuessed, read: s.read,
		}
		s.lacksValues = lacksOwn
		before := len(s.faults)
		names, isKnown := s.find(written, "helmfile", s.spec.Get("missingFileHandler"))
		if !isKnown && len(s.faults) == before && !s.isQuiet {
			s.addRemoteHelmfile(written)
		}
		for _, name := range names {
			// A pattern may match the very file that holds it, which Helmfile leaves out.
			if (name != s.open[len(s.open)-1] || !isPattern(written.Text())) && s.mayEnter(name, written.Span()) {
				s.readHelmfile(name, outer)
			}
		}
	}
}

// addRemoteHelmfile lets a helmfile that is not at hand stand as one release that may make anything.
func (s *state) addRemoteHelmfile(written *value.Node) {
	r := &Release{ID: "helmfiles", Environment: s.name, KubeContext: s.kubeContext}
	r.Title = "each release of this helmfile"
	r.At = written.Span()
	s.result.Releases = append(s.result.Releases, r)
}
