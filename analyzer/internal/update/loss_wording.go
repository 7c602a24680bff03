package update

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// mostRelated bounds the places that one finding lists.
const mostRelated = 8

func (l *loss) finding() Finding {
	fault := rule.Fault{Severity: l.severity, Object: cmp.Or(l.after, l.before), Target: l.before.Key().String()}
	fault.At = fault.Object.Get("metadata", "name")
	switch l.cause {
	case removed:
		l.describeRemoval(&fault)
	case replaced:
		l.describeReplacement(&fault)
	case renamed:
		l.describeRename(&fault)
	case handedOver:
		l.describeHandover(&fault)
	case recreated:
		l.describeRecreation(&fault)
	}
	if len(l.staying) > 0 && l.keptAs == "" {
		fault.Message += fmt.Sprintf("; that includes %s, which is meant to stay", l.staying[0])
		if len(l.staying) > 1 {
			fault.Message += fmt.Sprintf(", and %d more", len(l.staying)-1)
		}
	}
	if l.keptAs != "" {
		fault.Help = "This is only a note, as " + l.keptAs + "."
	}
	related := slices.Concat(l.folded, l.staying)
	for _, o := range related[:min(len(related), mostRelated)] {
		fault.Related = append(fault.Related, o.Related())
	}
	found := newFinding(DestructiveChange, fault, l.before)
	if l.after == nil && l.before.Resource == nil {
		found.At = l.removedPlace()
	}
	return found
}

// removedPlace is a line of the earlier tree, so nothing of it is quoted. A comment cannot stand there any more, and
// can instead on the first object that stays.
func (l *loss) removedPlace() source.Span {
	at := l.before.Span()
	origin := &source.Origin{File: at.File(), Privacy: source.Hidden}
	if len(l.staying) > 0 {
		origin.Also = &source.Related{Message: "a comment here can suppress this", At: l.staying[0].Span()}
	}
	return source.Span{Origin: origin, Line: at.Line, Column: 1}
}

func (l *loss) howToKeep() string { return toolOf(l.before.Unit).howToKeep() }

func (l *loss) describeRemoval(fault *rule.Fault) {
	fault.Message = fmt.Sprintf("%s is deleted, and with it %s", l.before, contentsOf(l.before))
	fault.Help = "That is fine if it is meant. To keep it in the cluster, " + l.howToKeep() + "."
	switch {
	case l.keptAs != "":
		fault.Message = fmt.Sprintf("%s is removed, but %s is kept", l.before, contentsOf(l.before))
	case l.isUnpruned:
		fault.Message = fmt.Sprintf("%s is removed, and whatever deletes it takes %s too", l.before, contentsOf(l.before))
		fault.Help = "That is fine if it is meant, or if nothing prunes it."
	case l.severity > finding.Note:
		fault.Help = fmt.Sprintf("Put the %s back. If something else is to make it from now on, %s.", l.before.Kind, l.howToKeep())
	}
}

func (l *loss) describeReplacement(fault *rule.Fault) {
	fault.Message = fmt.Sprintf("%s is deleted and made anew", l.after)
	if l.edit != nil {
		fault.At = l.edit.At
		fault.Message = fmt.Sprintf("%s is deleted and made anew, as %s %s", l.after, l.edit.Field, l.edit.Change)
	}
	fault.Help = "Undo the edit, unless you have a backup to restore."
	switch {
	case l.reinstall != nil:
		release := l.reinstall.release
		l.moveTo(fault, release)
		fault.At = cmp.Or(release.Get("spec", l.reinstall.field), fault.At)
		fault.Message += fmt.Sprintf(", as Flux uninstalls %s for its new %s", release, l.reinstall.field)
		fault.Help = "Undo the edit. Or " + l.howToKeep() + ", and make the edit in a later change."
	case l.before.GroupKind == kinds.Claim:
		fault.Help = "Undo the edit, add a claim under a new name, and copy the data. " +
			"Or set the reclaim policy of its volume to Retain, and name that volume in volumeName."
	}
	if l.keptAs == "" {
		fault.Message += ", which loses " + contentsOf(l.before)
	}
}

func (l *loss) describeRename(fault *rule.Fault) {
	if l.before.Name == l.after.Name {
		fault.At = cmp.Or(l.after.Get("metadata", "namespace"), fault.At)
	}
	effect := "the new one starts empty"
	switch {
	case l.before.GroupKind == kinds.StatefulSet:
		fault.Message = fmt.Sprintf("%s takes the place of %s, so its pods get new, empty claims", l.after, l.before)
		fault.Help = "Keep the name, since the names of the claims hold it. Or make the new claims first, and copy the data."
		return
	case l.keptAs != "":
		effect = "a new one is made"
	case !l.isUnpruned:
		effect = "the old one is deleted with " + contentsOf(l.before)
	}
	fault.Message = fmt.Sprintf("%s takes the place of %s, so %s", l.after, l.before, effect)
	fault.Help = fmt.Sprintf("Keep the name. Or %s, and move the data once both exist.", l.howToKeep())
	if l.isUnpruned {
		fault.Help = "Keep the name, or move the data before the old one is deleted."
	}
}

func (l *loss) describeHandover(fault *rule.Fault) {
	earlier, later := l.handed.before.Unit, l.handed.after.Unit
	what := l.after.String()
	if len(l.folded) > 0 {
		what += fmt.Sprintf(" and %d more", len(l.folded))
	}
	effect := ", which can delete it first, with " + contentsOf(l.before)
	if l.handed.before != l.before {
		effect = ", which can delete it first; that deletes " + what + " too, with " + contentsOf(l.before)
		what = l.handed.after.String()
		l.moveTo(fault, l.handed.after)
	}
	fault.Message = fmt.Sprintf("%s takes over %s from %s", later.Deployer, what, earlier.Deployer)
	if l.keptAs == "" {
		fault.Message += effect
	}
	fault.Help = "Move it in two steps: " + toolOf(earlier).howToKeep() + ", and hand it over in a later change."
	// A deployer that applies the same folder has been renamed, and its name is the line to edit.
	written := cmp.Or(later.Deployer.MadeBy, later.Deployer)
	if earlier.Dir == later.Dir && written.Unit != nil {
		l.moveTo(fault, written)
	}
}

// moveTo puts the finding at the name of the deployer that causes it.
func (l *loss) moveTo(fault *rule.Fault, deployer *object.Object) {
	fault.Object = deployer
	fault.At = deployer.Get("metadata", "name")
	fault.Related = []source.Related{l.after.Related()}
}

func (l *loss) describeRecreation(fault *rule.Fault) {
	from, to := l.before.Resource, l.after.Resource
	fault.Related = []source.Related{{Message: "the resource that is deleted", At: from.At.Span()}}
	if l.after.Unit.Format.IsTerraform() {
		fault.Message = fmt.Sprintf("%s is created as %s and deleted as %s, in no order, so the apply can end with it deleted",
			l.after, to.Address, from.Address)
		fault.Help = fmt.Sprintf("Add a moved block with from = %s and to = %s.", from.Address, to.Address)
	} else {
		effect := "so the update fails, as it exists already"
		if to.Through.Before("4.29.0") {
			effect = "so the update ends by deleting it"
		}
		fault.Message = fmt.Sprintf("%s is created as the resource %q and then deleted as %q, %s", l.after, to.Name, from.Name, effect)
		fault.Help = fmt.Sprintf("Give the resource its former URN in the option aliases: %q.", from.Address)
	}
	if l.keptAs != "" {
		fault.Message = fmt.Sprintf("%s is created as %s although it exists, which fails unless you import it", l.after, to.Address)
	}
}
