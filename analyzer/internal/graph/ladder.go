package graph

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

// Reason is the strongest evidence about an absent target.
type Reason uint8

// The reasons. Those after sought are reached only once other units have been asked.
const (
	found Reason = iota
	// provided targets exist without being in the input.
	provided
	unknown
	optional

	// OtherCluster: the Candidate is the target, but a provider for another cluster makes it.
	OtherCluster
	// Misspelt: the Candidate's name, or one of its labels, is a near miss.
	Misspelt
	// Renamed: the name sought is what the Candidate was called before a tool renamed it.
	Renamed
	// OtherNamespace: the Candidate would be the target, were it in the right namespace.
	OtherNamespace
	// OtherKind: the Candidate has the name, and a kind that is easily taken for the one sought.
	OtherKind
	// WrongLabels: the selector fits the Candidate's own labels or its selector, which do not count.
	WrongLabels

	sought

	// Deleted: the plan, preview or change removes the Candidate.
	Deleted
	// Complete: the user says that nothing exists beyond the input.
	Complete
	// GuessedNamespace: the Candidate is the target if `kubectl apply -n` joins the two.
	GuessedNamespace
	// SelfLabelled: the Candidate lacks only a label that programs give their own pods.
	SelfLabelled
	// MadeElsewhere: objects of this kind commonly come from somewhere else.
	MadeElsewhere
	// MayBeMade: the Maker may make it.
	MayBeMade
	// ForeignNamespace: the input knows nothing of the namespace that the reference points into.
	ForeignNamespace
	// Absent: the kind ships with its user, and nothing in the input could make it.
	Absent
)

// Evidence is what is known of an absent target.
type Evidence struct {
	Reason    Reason
	Candidate *object.Object
	Maker     *object.Maker
	// Unlisted is the target, in a file that the kustomization beside it does not list.
	Unlisted *object.Object
}

// Severity is the one place where evidence becomes a severity. It is zero where there is nothing to report.
func (r *Reference) Severity() finding.Severity {
	switch r.Reason {
	case OtherCluster:
		if r.From.Cluster.Relate(r.Candidate.Cluster) == object.DifferentCluster {
			return finding.Error
		}
		if !r.shipped() {
			return finding.Note
		}
		return finding.Warning
	case Misspelt, Renamed, OtherNamespace, OtherKind, WrongLabels, Deleted, Complete:
		return finding.Error
	case Absent:
		return finding.Warning
	case GuessedNamespace, SelfLabelled, MadeElsewhere, MayBeMade, ForeignNamespace:
		return finding.Note
	default:
		return 0
	}
}

func (r *Reference) shipped() bool { return r.Edge.Shipped && r.BuiltIn() }

func (r *Reference) conclude(evidence Evidence) {
	r.Evidence = evidence
	switch {
	case r.Reason == provided:
		r.Status = External
	case r.Severity() > finding.Note:
		r.Status = Missing
	default:
		r.Status = Undecidable
	}
}

// weigh climbs the ladder for a target that the unit lacks. The first rung that fits decides.
func (s *Scope) weigh(ref *Reference) {
	if ref.Optional {
		ref.conclude(Evidence{Reason: optional})
		return
	}
	deleted := s.deleted().exact(ref)
	partial := slices.IndexFunc(s.unit.Makers, func(maker object.Maker) bool { return maker.Partial })
	if partial >= 0 && len(deleted) == 0 {
		ref.conclude(Evidence{Reason: MayBeMade, Maker: &s.unit.Makers[partial]})
		return
	}
	if others := s.own().exact(ref); len(others) > 0 {
		ref.conclude(Evidence{Reason: OtherCluster, Candidate: others[0]})
		return
	}
	if o := s.mistyped().exactOrJoined(ref); o != nil {
		ref.conclude(Evidence{Reason: MayBeMade, Maker: &object.Maker{What: "correcting the apiVersion or kind of " + o.String(), At: o.Span()}})
		return
	}
	joined := s.own().joinedByGuess(ref, ref.mayReach)
	if miss := s.nearMiss(ref); miss.Reason != found && joined == nil {
		ref.conclude(miss)
		return
	}
	if ref.unlikelyProduct != nil {
		ref.concludeVague(ref.unlikelyProduct)
		return
	}
	deleted = s.reachable(ref.From, deleted)
	// A plan removes the object from the cluster, whichever other file still describes it. A change may only move it.
	if planned := len(deleted) > 0 && deleted[0].Resource != nil && deleted[0].Unit == s.unit; !planned && s.borrow(ref) {
		return
	}
	evidence := s.weighAbsence(ref, deleted, joined)
	evidence.Unlisted = s.unlisted().exactOrJoined(ref)
	ref.conclude(evidence)
}

func (s *Scope) weighAbsence(ref *Reference, deleted []*object.Object, joined *object.Object) Evidence {
	unread := s.unreadNaming(ref)
	if len(deleted) > 0 && unread == nil {
		return Evidence{Reason: Deleted, Candidate: deleted[0]}
	}
	if joined == nil {
		joined = s.graph.world().joinedByGuess(ref, s.mayBorrow)
	}
	if joined != nil {
		return Evidence{Reason: GuessedNamespace, Candidate: joined}
	}
	if pods := s.selfLabelled(ref); pods != nil {
		return Evidence{Reason: SelfLabelled, Candidate: pods}
	}
	switch {
	case unread != nil:
		return Evidence{Reason: MayBeMade, Maker: unread}
	case s.graph.settings.Complete:
		return Evidence{Reason: Complete}
	case !ref.shipped():
		return Evidence{Reason: MadeElsewhere}
	}
	if maker := s.makerFor(ref); maker != nil {
		return Evidence{Reason: MayBeMade, Maker: maker}
	}
	if s.frontsAnExporter(ref) {
		return Evidence{Reason: MayBeMade, Maker: &object.Maker{What: "an exporter's own installer", At: ref.From.Span()}}
	}
	if slices.ContainsFunc(ref.namespaces(), func(namespace string) bool { return s.isForeign(ref, namespace) }) {
		return Evidence{Reason: ForeignNamespace}
	}
	return Evidence{Reason: Absent}
}

func (s *Scope) isForeign(ref *Reference, namespace string) bool {
	if s.staysForeign(ref, namespace) {
		return true
	}
	here := s.graph.world().inhabited()[namespace]
	if ref.Edge.Rule == selectorRule {
		return !here.pods
	}
	// A Service that is put in a namespace with no pod, while the unit's pods run in others, is for pods installed there.
	if ref.From.GroupKind == kinds.Service && !here.pods && !ref.namespaceGuessed && len(s.own().pods().all) > 0 {
		return true
	}
	return namespace != ref.From.Namespace && !here.pods && !here.services
}

// staysForeign is true whatever other units put in the namespace. The pods of other builds share a guessed one only by that guess.
func (s *Scope) staysForeign(ref *Reference, namespace string) bool {
	return namespace == "kube-system" || namespace == anyNamespace ||
		ref.Edge.Rule == selectorRule && s.unit.Built && ref.namespaceGuessed && len(s.own().pods().all) == 0
}

// exact lists the objects that are the target, in whichever cluster.
func (x *index) exact(ref *Reference) []*object.Object {
	if ref.Selector == nil {
		return x.byKey[ref.Key()]
	}
	labels, _ := x.labelled(ref.GroupKind)
	return labels().matching(ref.namespaces(), ref.Selector.requirements)
}

// inAnyNamespace lists the objects that would be the target but for their namespace.
func (x *index) inAnyNamespace(ref *Reference) []*object.Object {
	if ref.Selector == nil {
		return x.named(ref.GroupKind, ref.name)
	}
	if ref.Selector.SelectsAll() {
		return nil
	}
	labels, _ := x.labelled(ref.GroupKind)
	return labels().matching([]string{anyNamespace}, ref.Selector.requirements)
}

// joinedByGuess returns the target in another namespace, where only one of the two sides states its own.
func (x *index) joinedByGuess(ref *Reference, accept func(*object.Object) bool) *object.Object {
	candidates := x.inAnyNamespace(ref)
	if !ref.namespaceGuessed {
		candidates = x.inGuessedNamespace(candidates)
	}
	return firstWhere(candidates, func(o *object.Object) bool {
		return o.Namespace != ref.Namespace && (ref.Selector != nil || o.Name == ref.name) && accept(o)
	})
}

func (x *index) inGuessedNamespace(objects []*object.Object) []*object.Object {
	return x.guessed.Get(objects, struct{}{}, func() []*object.Object {
		return where(objects, func(o *object.Object) bool { return o.NamespaceGuessed })
	})
}

func (x *index) exactOrJoined(ref *Reference) *object.Object {
	if exact := x.exact(ref); len(exact) > 0 {
		return exact[0]
	}
	return x.joinedByGuess(ref, ref.mayReach)
}
