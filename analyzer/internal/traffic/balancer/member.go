package balancer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/traffic"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Setting is one annotation as the controller reads it, or the field of the params that stands in its place.
type Setting struct {
	*Spec
	// Name is the key without its prefix.
	Name string
	// Owner holds the Node.
	Owner *object.Object
	Node  *value.Node
	// Value is nil if the text is not known yet, or if the controller rejects it. Problem then says why.
	Value   any
	Problem error
}

// Meant returns the value that a rejected one is a near miss of.
func (s *Setting) Meant() string {
	if near, ok := errors.AsType[*nearMissError](s.Problem); ok {
		return near.meant
	}
	return ""
}

// Text is the value of a setting that is plain text, and otherwise empty. It accepts nil.
func (s *Setting) Text() string { return ValueOf[string](s) }

// IsEmpty reports whether the value is a list of nothing, which is how a chart's template leaves one unset.
func (s *Setting) IsEmpty() bool {
	list, isList := s.Value.([]string)
	return isList && len(list) == 0
}

func (s *Setting) isSecret() bool { return s != nil && s.Node.IsSecret() }

// ValueOf returns a setting's value. That is the zero T unless the setting is there, known and valid.
func ValueOf[T any](s *Setting) (content T) {
	if s != nil {
		content, _ = s.Value.(T)
	}
	return content
}

func isFinal(node *value.Node) bool {
	return node.Kind() == value.String && !node.IsSecret() && !value.HasFillInMarker(node.Str())
}

func newSetting(spec *Spec, name string, owner *object.Object, node *value.Node) *Setting {
	s := &Setting{Spec: spec, Name: name, Owner: owner, Node: node}
	if node.Kind() != value.String || node.IsSecret() {
		return s
	}
	if value.HasFillInMarker(withoutJSONStrings(node.Str())) {
		return s
	}
	if content, err := spec.read(node.Str()); err != nil {
		s.Problem = err
	} else {
		s.Value = content
	}
	return s
}

// Member is an Ingress, a Service or a Gateway, with what the controller reads in it.
type Member struct {
	*object.Object
	Class traffic.Class
	// Annotations are those that the controller knows, in their written order.
	Annotations []*Setting
}

// Annotated reads the annotations of an Ingress of this class, or of one of its backend Services.
func Annotated(o *object.Object, class traffic.Class) *Member {
	m := &Member{Object: o, Class: class}
	for key, node := range o.Get("metadata", "annotations").Fields() {
		if name, ours := strings.CutPrefix(key, traffic.ALBPrefix); ours && specOf(name) != nil {
			m.Annotations = append(m.Annotations, newSetting(specOf(name), name, o, node))
		}
	}
	return m
}

func serviceMember(o *object.Object) *Member {
	m := &Member{Object: o}
	for i, spec := range serviceSpecs {
		superseded := spec.Name == "internal" && m.Setting(schemeAnnotation) != nil
		if node := o.Annotation(ServicePrefix + spec.Name); node != nil && !superseded {
			m.Annotations = append(m.Annotations, newSetting(&serviceSpecs[i], spec.Name, o, node))
		}
	}
	return m
}

// Params returns the field of the IngressClassParams that bears on an annotation, if it is set.
func (m *Member) Params(spec *Spec) *value.Node {
	if m.Class.Params == nil || spec.params == nil {
		return nil
	}
	params := m.Class.Params.Get("spec")
	node := params.Get(spec.params...)
	for key, field := range params.Fields() {
		// Two fields have a second spelling: PrefixListsIDs, and Auto Mode's certificateARNs.
		if node == nil && len(spec.params) == 1 &&
			strings.EqualFold(strings.TrimSuffix(key, "s"), strings.TrimSuffix(spec.params[0], "s")) {
			node = field
		}
	}
	if node.Len() == 0 && node.Text() == "" && !node.IsUnknown() || !node.IsSet() {
		return nil
	}
	return node
}

// Overridden reports whether the params make the controller pass over the annotation. Maps are merged instead.
func (m *Member) Overridden(s *Setting) bool { return s.Merge != PerKey && m.Params(s.Spec) != nil }

// Setting returns what holds for the member, or nil if nothing sets it. Where the annotations as a
// whole are unknown, so is each setting.
func (m *Member) Setting(name string) *Setting {
	spec := specOf(name)
	if spec != nil && spec.Merge != PerKey {
		if node := m.Params(spec); node != nil {
			return fromParams(spec, m.Class.Params, node)
		}
	}
	if spec != nil && spec.NotInAutoMode && m.Class.AutoMode {
		return nil
	}
	if at := slices.IndexFunc(m.Annotations, func(s *Setting) bool { return s.Name == name }); at >= 0 {
		return m.Annotations[at]
	}
	if all := m.Get("metadata", "annotations"); all.IsUnknown() && spec != nil {
		return &Setting{Spec: spec, Name: name, Owner: m.Object, Node: all}
	}
	return nil
}

// Shared lists the settings of an Ingress that bear on its whole group.
func (m *Member) Shared() (all []*Setting) {
	var names []string
	for _, s := range m.Annotations {
		if s.Merge != Apart {
			names = append(names, s.Name)
		}
	}
	if m.Class.Params != nil {
		for name, spec := range specs() {
			if spec.Merge != Apart {
				names = append(names, name)
			}
		}
	}
	for _, name := range asSet(names) {
		if s := m.Setting(name); s != nil {
			all = append(all, s)
		}
	}
	return all
}

// fromParams reads a field of the params as the annotation that would say the same.
func fromParams(spec *Spec, params *object.Object, node *value.Node) *Setting {
	var words []string
	final := true
	node.Walk(func(part *value.Node) bool {
		if part.Len() == 0 {
			final = final && !part.IsUnknown() && !part.IsSecret() && !value.HasFillInMarker(part.Str())
			words = append(words, part.Canonical())
		}
		return true
	})
	s := &Setting{Spec: spec, Name: spec.Name, Owner: params, Node: node}
	if content, err := spec.read(strings.Join(words, ",")); final && err == nil {
		s.Value = content
	}
	if s.Value != nil && node.Kind() == value.Map {
		// A selector of subnets is never equal to an annotation's list.
		s.Value = fmt.Sprint(s.Value)
	}
	return s
}

// Listeners returns the ports of an Ingress, or nil if they are not known.
func (m *Member) Listeners() Listeners {
	if stated := m.Setting(ListenPorts); stated != nil {
		return ValueOf[Listeners](stated)
	}
	certificates, created := m.Setting("certificate-arn"), m.Setting("create-acm-cert")
	switch {
	case certificates != nil && !certificates.IsEmpty(), ValueOf[bool](created):
		return Listeners{443: HTTPS}
	case created != nil && created.Value == nil && created.Problem == nil:
		return nil
	}
	return Listeners{80: HTTP}
}

// live is the object as the cluster has it, if the input tells.
func (m *Member) live() *value.Node {
	if r := m.Resource; r != nil && r.Outputs.Get("metadata").Kind() == value.Map &&
		(r.Object == nil || r.Object == m.Object) {
		return r.Outputs
	}
	return m.Root
}

// Hostnames lists those in the member's status.
func (m *Member) Hostnames() (names []string) {
	for address := range m.live().Get("status", "loadBalancer", "ingress").Items() {
		if hostname := address.Get("hostname"); isFinal(hostname) && hostname.Str() != "" {
			names = append(names, hostname.Str())
		}
	}
	for address := range m.live().Get("status", "addresses").Items() {
		if hostname := address.Get("value"); isFinal(hostname) && address.Get("type").Str() == "Hostname" {
			names = append(names, hostname.Str())
		}
	}
	return names
}
