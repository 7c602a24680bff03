package graph

import (
	"slices"
	"strings"
	"unicode"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Some fields give a name and its namespace in one text. This file takes those apart.

// serviceDomain ends the full DNS name of a Service.
const serviceDomain = ".svc.cluster.local"

// FullHost expands a host as Istio does, which is only if it has no dot.
func FullHost(host, namespace string) string {
	if strings.ContainsAny(host, ".*") {
		return host
	}
	return host + "." + namespace + serviceDomain
}

// readHost returns false for a host that is not meant for a Service.
func (s *Scope) readHost(ref *Reference) bool {
	if !ref.Edge.Host || !strings.ContainsAny(ref.name, ".*") {
		return true
	}
	qualified, isFull := strings.CutSuffix(ref.name, serviceDomain)
	name, namespace, _ := strings.Cut(strings.TrimSuffix(qualified, ".svc"), ".")
	if namespace == "" || strings.ContainsAny(name+namespace, ".*") || ref.At.IsSecret() {
		return false
	}
	if isFull {
		ref.name = name
		ref.setNamespace(namespace, ref.At.IsUnknown())
		return true
	}
	// NAME.NAMESPACE has the shape of any outside host, so only a Service that fits shows what was meant.
	service := s.Find(ref.From, object.Key{GroupKind: ref.GroupKind, Namespace: namespace, Name: name})
	if service != nil {
		ref.misnamed = &Evidence{Reason: ShortHost, Candidate: service}
	}
	return service != nil
}

// readSlashForm returns false for Istio's older form, in which dots part a name from its namespace.
func (r *Reference) readSlashForm() bool {
	if r.Edge.Form != registry.SlashForm {
		return true
	}
	namespace, name, hasNamespace := strings.Cut(r.name, "/")
	if !hasNamespace {
		return !strings.Contains(r.name, ".")
	}
	r.name = name
	if namespace != "." {
		r.setNamespace(namespace, value.HasPlaceholder(namespace) || value.HasFillInMarker(namespace))
	}
	return !r.At.IsSecret()
}

// TraefikProvider ends the name by which Traefik knows one of its custom resources.
const TraefikProvider = "@kubernetescrd"

// splitTraefikList makes a reference of each item that names a custom resource.
func (s *Scope) splitTraefikList(list *Reference) []*Reference {
	var references []*Reference
	for item := range strings.SplitSeq(list.name, ",") {
		id, isResource := strings.CutSuffix(strings.TrimSpace(item), TraefikProvider)
		if !isResource || id == "" || list.At.IsSecret() || value.HasPlaceholder(id) || value.HasFillInMarker(id) {
			continue
		}
		ref := new(*list)
		key, exists := s.splitTraefikID(ref, id)
		if unprefixed := s.own().named(ref.GroupKind, id); !exists && len(unprefixed) > 0 {
			ref.misnamed = &Evidence{Reason: LacksPrefix, Candidate: unprefixed[0]}
			key = object.Key{Namespace: ref.From.Namespace, Name: id}
		}
		ref.name = key.Name
		if key.Namespace != ref.From.Namespace {
			ref.setNamespace(key.Namespace, false)
		}
		s.complete(ref)
		references = append(references, ref)
	}
	return references
}

// splitTraefikID finds the dash of NAMESPACE-NAME. Both may have dashes of their own, so it goes by what the input has.
func (s *Scope) splitTraefikID(ref *Reference, id string) (key object.Key, exists bool) {
	var splits []object.Key
	for namespace := range stems(id) {
		if name, isSplit := strings.CutPrefix(id, namespace+"-"); isSplit {
			splits = append(splits, object.Key{GroupKind: ref.GroupKind, Namespace: namespace, Name: name})
		}
	}
	for _, split := range splits {
		mayBeIt := func(o *object.Object) bool {
			return o.Namespace == split.Namespace || o.NamespaceGuessed || o.NamespaceUnknown
		}
		if slices.ContainsFunc(s.others.named(split.GroupKind, split.Name), mayBeIt) {
			return split, true
		}
	}
	if o := Derived(s, indexTraefikIDs).byID[id]; o != nil && o.GroupKind == ref.GroupKind {
		return o.Key(), true
	}
	for _, split := range splits {
		if split.Namespace == ref.From.Namespace || split.Namespace == "kube-system" || s.others.contentsOf(split.Namespace).pods {
			return split, false
		}
	}
	if len(splits) == 0 {
		return object.Key{Namespace: ref.From.Namespace, Name: id}, false
	}
	return splits[len(splits)-1], false
}

// traefikIDs holds a unit's custom resources by the names that Traefik gives them.
type traefikIDs struct{ byID map[string]*object.Object }

func indexTraefikIDs(s *Scope) traefikIDs {
	ids := traefikIDs{map[string]*object.Object{}}
	for _, o := range s.unit.Objects {
		if o.Kind == "Middleware" {
			ids.byID[TraefikID(o)] = o
		}
	}
	return ids
}

// TraefikID is NAMESPACE-NAME, with one dash for each run of other characters than letters and digits.
func TraefikID(o *object.Object) string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }
	return strings.Join(strings.FieldsFunc(o.Namespace+"-"+o.Name, isSeparator), "-")
}
