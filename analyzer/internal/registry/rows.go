package registry

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// The types here are the form of the data files. A field's key is its name with a small first letter.
// A kind is written as kubectl takes it: Service, or Deployment.apps.

// Ecosystem is one data file.
type Ecosystem struct {
	// Sources say where the facts come from.
	Sources []string
	// RenamedGroups maps the former name of an API group to its present one.
	RenamedGroups []Pair[string, string]
	// ConfiguresOnly lists the custom kinds that make no Services or pods but those under Producers. Any other may.
	// The kind and the group are each a Pattern.
	ConfiguresOnly []kinds.GroupKind
	Kinds          []*Kind
	References     []*Edge
	Producers      []*Producer
	Existing       []*Existing
	PodLabels      []*PodLabels
	Annotations    []*Annotations
	// RuntimePodLabels are set on some running pods, by the programs in them or by an injector.
	RuntimePodLabels []string
	// InjectedPorts are the names of the ports of injected sidecars.
	InjectedPorts []string
	// InjectedImages mark a container that an injector replaces, so that its ports are unknown.
	InjectedImages []string
	// FillingAnnotations ask a controller to add keys to the ConfigMap or Secret that has them.
	FillingAnnotations []string
	// CopyingAnnotations ask a controller to copy the object that has them to other namespaces.
	CopyingAnnotations []Pattern
}

func (e *Ecosystem) complete() error {
	if len(e.Sources) == 0 {
		return errors.New(`"sources" must say where the facts come from`)
	}
	return nil
}

// Kind holds the facts about one kind.
type Kind struct {
	Kind kinds.GroupKind
	// ClusterScoped counts only where neither the input nor --crds has the kind's CRD.
	ClusterScoped bool
	// PodTemplate leads to the map with the metadata and spec of a workload's pods.
	PodTemplate *Path
	// Family is a word that the kinds share which people take for each other.
	Family string
	// NameWords are what people add to a name to say that it is of this kind.
	NameWords []string
	// Shared means that many units use one such object, so that a near miss is sought in the whole cluster.
	Shared bool
}

// PodSpec stands for every kind with a pod template. The path of such a reference starts at the pod's spec.
var PodSpec = kinds.GroupKind{Kind: "PodSpec"}

// The rules that report absent targets, where the graph treats them apart.
const (
	ReferenceRule = "missing-reference"
	BackendRule   = "orphaned-backend"
	SelectorRule  = "orphaned-selector"
	MonitorRule   = "orphaned-monitor"
	ServiceRule   = "orphaned-service"
)

// The forms in which a field may give a name together with its namespace.
const (
	// SlashForm is NAME or NAMESPACE/NAME.
	SlashForm = "namespace/name"
	// TraefikForm is a list of NAMESPACE-NAME@kubernetescrd, with commas between.
	TraefikForm = "traefik"
)

// Edge describes a field that names or selects other objects.
type Edge struct {
	// From lists the referrers. A custom kind and its group may each be a Pattern.
	From []kinds.GroupKind
	// Path leads to the holders, which are the maps in which the other paths start.
	Path Path
	// Paths makes the row stand for one with each of them as its Path.
	Paths []Path
	// Except lists the keys of maps that Path leads to, and that are no holders.
	Except []string
	// When must all hold of a holder, and Unless must all fail, or else the field is no reference.
	When, Unless Conditions
	// ReplacedBy leads from the referrer's root to names. A list item on Path that has one of them is not used.
	ReplacedBy Path

	// Name leads to the target's name. A row has either this or Selector.
	Name Path
	// Host means that the name is a Service's short or full DNS name. Any other host is no reference.
	Host bool
	// Form is SlashForm or TraefikForm, or empty for a plain name.
	Form string
	// UnlessListed says where a name may be given by something else than the target.
	UnlessListed *Listing

	// Selector leads to a map with matchLabels and matchExpressions, or to a map of labels if PlainSelector is set.
	Selector      Path
	PlainSelector bool
	// IgnoreEmpty means that an empty selector selects nothing, and not everything.
	IgnoreEmpty bool

	// To is the kind of the target, unless the holder states another.
	To kinds.GroupKind
	// Kind leads to a stated kind. That must be To or one of OrTo, unless the row has APIVersion or Group.
	Kind Path
	OrTo []kinds.GroupKind
	// APIVersion leads to a stated API version, and Group to a stated group. The target may then be of any kind.
	APIVersion, Group Path

	// Namespace leads to a namespace that replaces the referrer's own.
	Namespace Path
	// AnyNamespace means that the target may lie in any namespace, unless the holder states one.
	AnyNamespace bool
	// NamespaceSelector leads to a map with the fields "any" and "matchNames".
	NamespaceSelector Path
	// NeedsGrant means that only a ReferenceGrant lets the reference cross namespaces.
	NeedsGrant bool

	Port *Port
	// Key leads to keys of a ConfigMap or Secret. Volume means that those of binaryData serve too.
	Key    Path
	Volume bool
	// DefaultKey is read where the holder states none.
	DefaultKey string

	// Rule reports an absent target, with Verb in its message. The defaults are ReferenceRule and "refers to".
	Rule, Verb string
	// ExpectedInInput means that the target usually comes with its user, so its absence is a warning and not a note.
	// It holds for every rule but ReferenceRule.
	ExpectedInInput bool
	// ExpectedBesideOthers makes an absent target a warning where the input defines others of its kind.
	ExpectedBesideOthers bool
	// OnlyUnused makes a near miss of the unit's only object of the kind that nothing names.
	OnlyUnused bool
	// Usage is a word that some rows share. An object that one of them leads to is no near miss for any of them.
	// The default follows from the rule or the target's kind.
	Usage string
	// Controller carries a backend's traffic, where the referrer's kind tells that. Package traffic names them.
	Controller string
}

func (r *Edge) complete() error {
	switch {
	case len(r.From) == 0 || r.To.Kind == "":
		return errors.New(`a reference needs "from" and "to"`)
	case r.Name.IsSet() == r.Selector.IsSet():
		return errors.New(`a reference needs either "name" or "selector"`)
	case r.Selector.IsSet() && r.To != kinds.Pod && r.To != kinds.Service:
		return errors.New("a selector must lead to Pod or Service")
	case !r.Selector.IsSet() && (r.NamespaceSelector.IsSet() || r.PlainSelector || r.IgnoreEmpty):
		return errors.New(`"namespaceSelector", "plainSelector" and "ignoreEmpty" need "selector"`)
	}
	if err := cmp.Or(r.checkFields(), r.chooseRule()); err != nil {
		return err
	}
	r.Verb = cmp.Or(r.Verb, "refers to")
	r.ExpectedInInput = r.ExpectedInInput || r.Rule != ReferenceRule
	switch {
	case r.Usage != "":
	case r.Rule == BackendRule:
		r.Usage = "backend"
	case r.To == kinds.ConfigMap || r.To == kinds.Secret:
		r.Usage = "configuration"
	default:
		r.Usage = r.To.Kind
	}
	return nil
}

// checkFields refuses the fields that would have no effect.
func (r *Edge) checkFields() error {
	single := []Path{r.Name, r.Selector, r.Kind, r.APIVersion, r.Group, r.Namespace, r.NamespaceSelector}
	switch {
	case slices.ContainsFunc(single, Path.leadsToSeveral):
		return errors.New(`a list belongs in "path", as in {path: "spec.secrets[]", name: name}; a list of names takes {name: "."}`)
	case r.Path.IsSet() && len(r.Paths) > 0:
		return errors.New(`a reference takes either "path" or "paths"`)
	case r.Form != "" && r.Form != SlashForm && r.Form != TraefikForm:
		return fmt.Errorf(`"form" must be %s or %s`, SlashForm, TraefikForm)
	case r.Port != nil && (r.To != kinds.Service || r.Selector.IsSet()):
		return errors.New(`"port" needs a "name" that leads to a Service`)
	case r.Key.IsSet() && r.To != kinds.ConfigMap && r.To != kinds.Secret:
		return errors.New(`"key" needs a reference to a ConfigMap or a Secret`)
	}
	return nil
}

// chooseRule takes the first of the rules that can report the row, unless the row names another of them.
func (r *Edge) chooseRule() error {
	fitting := []string{ReferenceRule}
	switch {
	case r.Selector.IsSet():
		fitting = []string{SelectorRule, MonitorRule, ServiceRule}
	case r.Port != nil:
		fitting = []string{BackendRule}
	case r.To == kinds.Service:
		fitting = append(fitting, BackendRule)
	}
	r.Rule = cmp.Or(r.Rule, fitting[0])
	if !slices.Contains(fitting, r.Rule) {
		return fmt.Errorf(`the "rule" of this reference must be %s`, strings.Join(fitting, " or "))
	}
	return nil
}

// withOnePath replaces each row that has Paths by one for each of them.
func withOnePath(rows []*Edge) []*Edge {
	var expanded []*Edge
	for _, row := range rows {
		if len(row.Paths) == 0 {
			expanded = append(expanded, row)
		}
		for _, path := range row.Paths {
			single := *row
			single.Path = path
			expanded = append(expanded, &single)
		}
	}
	return expanded
}

// Listing is a field in which the objects of a kind list names.
type Listing struct {
	Kind kinds.GroupKind
	Path Path
	// InAnyUnit lets the objects of other units count too.
	InAnyUnit bool
}

// Port says where a backend states its port.
type Port struct {
	// Number leads to a Service port's number, and Name to its name. They may be one path.
	Number, Name Path
	// In leads from the referrer's root to the map in which those paths start, if that is not the holder.
	In Path
	// Default applies where no port is given.
	Default int64
	// OfPod means that a number is the pod's port, and not the Service's.
	OfPod bool
}

// Producer describes the objects of one kind that a controller makes from another object.
type Producer struct {
	// From may be a Pattern, as in an Edge.
	From, Makes kinds.GroupKind
	// About says what is made, for the manual.
	About string
	// WhenAny has conditions on the producer, of which one must hold. Those of Unless must all fail.
	WhenAny, Unless Conditions

	// Path leads to the holders, which are the maps in which Name, Namespace, Kind and APIVersion start.
	Path Path
	// Name leads to a holder's name. The first path that finds one counts. The default is metadata.name.
	Name []Path
	// NeedsKnownName means that nothing is made where the name is wholly unknown. Otherwise it may be any name.
	NeedsKnownName bool
	// Kind and APIVersion lead to what replaces Makes. Nothing is made for a holder that states no kind.
	Kind, APIVersion Path
	// Namespace leads to a namespace that replaces the producer's own.
	Namespace Path
	// OwnNamespaceOnly means that nothing is made for a holder that states another than the producer's.
	OwnNamespaceOnly bool
	// AnyNamespace means that it may be made in any namespace, unless the holder states one.
	AnyNamespace bool
	// Formats give the names that are made: {name} is what Name found, and {producer} is the producer's own name.
	// A placeholder such as ${ORDINAL} stands for any text. The default is {name} alone.
	Formats []string

	// Keys are those of a Secret or ConfigMap. They are unknown if there are none, or if one of UnknownKeysIf may hold.
	Keys          []*Keys
	UnknownKeysIf Conditions
	// MayAddKeys means that later releases of the controller may write further keys.
	MayAddKeys bool
	// Labels are those of what is made, and of its pods. A value may hold {producer}. LabelsOf leads from the
	// producer's root to maps of further ones. Without any it may have any.
	Labels   []Pair[string, string]
	LabelsOf []Path
	// Spec is that of what is made, or else SpecOf leads to it. It is unknown if one of UnknownSpecIf may hold.
	Spec          *value.Node
	SpecOf        Path
	UnknownSpecIf Conditions
	// Annotations leads from the producer's root to the annotations that it passes on.
	Annotations Path
}

func (p *Producer) complete() error {
	if p.From.Kind == "" || p.Makes.Kind == "" {
		return errors.New(`a producer needs "from" and "makes"`)
	}
	if len(p.Name) == 0 {
		p.Name = []Path{NewPath("metadata.name")}
	}
	if len(p.Formats) == 0 {
		p.Formats = []string{"{name}"}
	}
	for _, format := range p.Formats {
		rest := strings.ReplaceAll(strings.ReplaceAll(format, "{name}", ""), "{producer}", "")
		if strings.Count(rest, "{") > strings.Count(rest, "${") {
			return fmt.Errorf("the format %q may hold only {name}, {producer} and ${ANY}", format)
		}
	}
	return nil
}

// Keys gives some of the keys that a producer writes. Its paths start at the producer's root.
type Keys struct {
	// When must all hold, and Unless must all fail.
	When, Unless Conditions
	// Unknown means that there are keys which the input does not tell.
	Unknown bool
	// Names are fixed keys, At leads to the names of keys, and Of leads to a map whose keys are copied.
	Names  []string
	At, Of Path
}

// Existing describes objects that every cluster has.
type Existing struct {
	Kind  kinds.GroupKind
	Names []Pattern
	// Namespace is empty if every namespace has them, or if the kind has none.
	Namespace string
	// Manifest is given where the object's keys, labels or ports can be judged.
	Manifest *value.Node
}

// PodLabels are labels that a controller adds to every pod of some workloads.
type PodLabels struct {
	// Keys are whole keys, or PREFIX/* for all under a prefix.
	Keys []string
	// Workloads are kinds without their groups, since the operators that imitate a kind give the same labels.
	Workloads []string
}

// Annotations are keys that one controller reads.
type Annotations struct {
	Keys []Pattern
	// ReadOn lists the built-in kinds on which it reads them. Pod stands for pod templates too.
	ReadOn []kinds.GroupKind
	// Reader names the controller, for a message.
	Reader string
	// Unless has conditions on an object of another kind. Where one holds, a controller passes the keys on from there.
	Unless Conditions
}
