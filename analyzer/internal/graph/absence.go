package graph

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/pick"
	"github.com/klint-dev/klint/analyzer/internal/registry"
)

// Reason is the strongest evidence about an absent target.
type Reason uint8

// The reasons. Those after notInUnit are reached only once other units have been asked.
const (
	// found means that the target is not absent.
	found Reason = iota
	// provided means that the target exists without being in the input.
	provided
	// unknown means that too little is known of the reference or of a possible target.
	unknown
	// optional means that the referrer works without the target.
	optional

	// OtherCluster means that the Candidate is the target, but a provider for another cluster makes it.
	OtherCluster
	// Misspelt means that the Candidate's name, or one of its labels, is a near miss.
	Misspelt
	// Renamed means that the reference has the name that the Candidate had before a tool renamed it.
	Renamed
	// OtherNamespace means that the Candidate would be the target if it were in the right namespace.
	OtherNamespace
	// OtherKind means that the Candidate has the name, and a kind that is easily taken for the right one.
	OtherKind
	// WrongLabels means that the selector fits the Candidate's own labels or its selector, which do not count.
	WrongLabels
	// ShortHost means that the host is the Candidate's NAME.NAMESPACE, which Istio does not expand.
	ShortHost
	// LacksPrefix means that the reference has the Candidate's name without the namespace that Traefik puts before it.
	LacksPrefix

	// notInUnit marks a reference between the two rounds of resolution.
	notInUnit

	// Deleted means that the plan, preview or change removes the Candidate.
	Deleted
	// Complete means that the user says that nothing exists beyond the input.
	Complete
	// SharedElsewhere means that the Candidate, which others may use too, has the name in another namespace.
	SharedElsewhere
	// HasTheKeys means that the Candidate is the only unreferenced object that has the keys which a pod asks for.
	HasTheKeys
	// OnlyUnused means that the Candidate is the only object of the kind that nothing names.
	OnlyUnused
	// OptionalMisspelt means that the reference is optional, and that the Candidate has nearly its name.
	OptionalMisspelt
	// GuessedNamespace means that the Candidate is the target if `kubectl apply -n` puts both in one namespace.
	GuessedNamespace
	// SelfLabelled means that the Candidate lacks only a label that programs give their own pods.
	SelfLabelled
	// MadeElsewhere means that objects of this kind commonly come from somewhere else.
	MadeElsewhere
	// MayBeCreated means that the Creator may create it.
	MayBeCreated
	// UnmanagedNamespace means that the input knows nothing of the namespace that the reference points into.
	UnmanagedNamespace
	// Absent means that the target is expected in the input, and that nothing in the input could create it.
	Absent
)

// Evidence is what is known of an absent target.
type Evidence struct {
	Reason    Reason
	Candidate *object.Object
	Creator   *object.PossibleCreator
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
		if !r.expectedInInput() {
			return finding.Note
		}
		return finding.Warning
	case Misspelt, Renamed, OtherNamespace, OtherKind, WrongLabels, ShortHost, LacksPrefix, Deleted, Complete:
		return finding.Error
	case SharedElsewhere, HasTheKeys, OnlyUnused, OptionalMisspelt, Absent:
		if r.From.Role == object.Fragment {
			// Whatever makes the rest of the object probably makes its targets too.
			return finding.Note
		}
		return finding.Warning
	case GuessedNamespace, SelfLabelled, MadeElsewhere, MayBeCreated, UnmanagedNamespace:
		return finding.Note
	default:
		return 0
	}
}

func (r *Reference) expectedInInput() bool { return r.Edge.ExpectedInInput && r.BuiltIn() }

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

// classifyAbsence gathers the evidence about a target that the unit lacks. The first test that holds decides.
// docs/references.md lists them in this order.
func (s *Scope) classifyAbsence(ref *Reference) {
	if ref.Optional {
		ref.conclude(s.classifyOptional(ref))
		return
	}
	if ref.isSymbolic() {
		ref.conclude(s.classifySymbolic(ref))
		return
	}
	q := ref.query()
	deleted := s.deleted().exact(q)
	partial := slices.IndexFunc(s.unit.PossibleCreators, func(creator object.PossibleCreator) bool { return creator.Partial })
	if partial >= 0 && len(deleted) == 0 {
		ref.conclude(Evidence{Reason: MayBeCreated, Creator: &s.unit.PossibleCreators[partial]})
		return
	}
	if unreachable := s.own().exact(q); len(unreachable) > 0 {
		ref.conclude(Evidence{Reason: OtherCluster, Candidate: unreachable[0]})
		return
	}
	if o := s.mistyped().exactOrJoined(ref); o != nil {
		correction := &object.PossibleCreator{What: "correcting the apiVersion or kind of " + o.String(), At: o.Span()}
		ref.conclude(Evidence{Reason: MayBeCreated, Creator: correction})
		return
	}
	deleted = s.reachable(ref.From, deleted)
	// A plan removes the object from the cluster, whichever other file still describes it. A change may only move it.
	deletedByPlan := len(deleted) > 0 && deleted[0].Resource != nil && deleted[0].Unit == s.unit
	// A shared target usually lies in another unit, so a similar name in this one is no evidence against that.
	isShared := registry.IsShared(ref.GroupKind)
	if isShared && !deletedByPlan && s.resolveElsewhere(ref) {
		return
	}
	joined := q.joinedByGuess(s.own().ignoringGuesses(q), ref.mayReach)
	if miss := s.nearMiss(ref); miss.Reason != found && joined == nil && !s.mayBeReleased(ref, miss) {
		ref.conclude(miss)
		return
	}
	if ref.unlikelyProduct != nil {
		ref.concludePossible(ref.unlikelyProduct)
		return
	}
	if !isShared && !deletedByPlan && s.resolveElsewhere(ref) {
		return
	}
	evidence := s.classifyAbsentEverywhere(ref, deleted, joined)
	evidence.Unlisted = s.unlisted().exactOrJoined(ref)
	ref.conclude(evidence)
}

// classifyOptional looks only for a typo, which nothing else would ever show: the referrer runs without its settings.
func (s *Scope) classifyOptional(ref *Reference) Evidence {
	names := s.own().spellingsIn(ref.GroupKind, ref.query().namespace)
	for _, name := range names.typos.Typos(ref.name) {
		if o := pick.FirstWhere(names.byName[name], ref.mayMean); o != nil && len(s.others.exact(ref.query())) == 0 {
			return Evidence{Reason: OptionalMisspelt, Candidate: o}
		}
	}
	return Evidence{Reason: optional}
}

// mayBeReleased reports whether a selector that only fits the wrong labels here names a release which is not rendered.
func (s *Scope) mayBeReleased(ref *Reference, miss Evidence) bool {
	namesRelease := func(wanted requirement) bool {
		return wanted.key == "app.kubernetes.io/instance" || wanted.key == "release"
	}
	return miss.Reason == WrongLabels && slices.ContainsFunc(ref.Selector.requirements, namesRelease) && s.possibleCreator(ref) != nil
}

// classifyAbsentEverywhere goes on from classifyAbsence, for a target that no other unit has either.
func (s *Scope) classifyAbsentEverywhere(ref *Reference, deleted []*object.Object, joined *object.Object) Evidence {
	unread := s.unreadNaming(ref)
	if len(deleted) > 0 && unread == nil {
		return Evidence{Reason: Deleted, Candidate: deleted[0]}
	}
	if q := ref.query(); joined == nil {
		joined = q.joinedByGuess(s.others.ignoringGuesses(q), s.mayUse)
	}
	if joined != nil {
		return Evidence{Reason: GuessedNamespace, Candidate: joined}
	}
	if pods := s.selfLabelled(ref); pods != nil {
		return Evidence{Reason: SelfLabelled, Candidate: pods}
	}
	if unread != nil {
		return Evidence{Reason: MayBeCreated, Creator: unread}
	}
	miss := s.nearMissInCluster(ref)
	if miss.Reason == found {
		miss = s.unusedSubstitute(ref)
	}
	switch {
	case s.settings.Complete && (miss.Reason == found || miss.Reason > notInUnit):
		return Evidence{Reason: Complete}
	case miss.Reason != found:
		return miss
	case ref.Edge.ExpectedBesideOthers:
		return s.classifyBesideOthers(ref)
	case !ref.expectedInInput():
		return Evidence{Reason: MadeElsewhere}
	}
	return s.classifyExpected(ref)
}

// classifyExpected ends classifyAbsence for a target that usually comes with its user.
func (s *Scope) classifyExpected(ref *Reference) Evidence {
	if creator := s.possibleCreator(ref); creator != nil {
		return Evidence{Reason: MayBeCreated, Creator: creator}
	}
	for _, namespace := range ref.namespaces() {
		if s.isUnmanagedNamespace(ref, namespace) {
			return Evidence{Reason: UnmanagedNamespace}
		}
	}
	if second := s.secondNamespace(ref); second != "" && s.others.contentsOf(second) == (namespaceContents{}) &&
		s.others.describesSeveralNamespaces() {
		return Evidence{Reason: UnmanagedNamespace}
	}
	return Evidence{Reason: Absent}
}

// isUnmanagedNamespace reports whether something else than the input seems to fill the namespace.
func (s *Scope) isUnmanagedNamespace(ref *Reference, namespace string) bool {
	if namespace == "kube-system" || namespace == anyNamespace {
		return true
	}
	unitHasPods := len(s.own().pods().all) > 0
	contents := s.others.contentsOf(namespace)
	if s.unit.Built && ref.namespaceGuessed && !unitHasPods {
		// What other builds run shares a guessed namespace with this build only by that guess.
		contents = s.own().contents()[namespace]
	}
	if ref.Edge.Rule == registry.SelectorRule {
		return !contents.pods
	}
	// A Service in a namespace with no pod, while the unit's pods run in others, is for pods that are installed there.
	if ref.From.GroupKind == kinds.Service && !contents.pods && !ref.namespaceGuessed && unitHasPods {
		return true
	}
	// A Service does not show what runs in its namespace by being there itself.
	isShown := contents.pods || contents.services && ref.From.GroupKind != kinds.Service
	return !isShown && (namespace != ref.From.Namespace || s.others.describesSeveralNamespaces() && !s.isDeployedApart(ref))
}

// isDeployedApart reports whether deployers put the referrer into one namespace, and an object with the target's name
// into another of the same cluster. The input then does hold the application, only not where it is looked for.
func (s *Scope) isDeployedApart(ref *Reference) bool {
	isDeployed := func(o *object.Object) bool { return o.Unit.Standing.Level == object.Deployed && ref.mayReach(o) }
	return ref.Selector == nil && isDeployed(ref.From) && slices.ContainsFunc(s.others.named(ref.GroupKind, ref.name), isDeployed)
}

// IsMissing reports whether what applies the referrer could still add the target, or move it into its namespace.
func (r *Reference) IsMissing() bool {
	if r.Reason == Renamed {
		// An overlay may bring the nameReference configuration by which Kustomize rewrites the field.
		return r.From.Unit.Format == object.Kustomize
	}
	return slices.Contains([]Reason{Absent, OtherNamespace, SharedElsewhere, HasTheKeys, OnlyUnused}, r.Reason)
}
