package update

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/validate"
)

// refusal is an object that cannot be updated in place. One that a plan replaces for another reason has no edits.
type refusal struct {
	pair
	edits []validate.RefusedEdit
	// forced means that the deployer then deletes the object and makes it anew.
	forced bool
	// onlyOn names the Kubernetes versions that disagree, if the user stated none.
	onlyOn string
}

// refusals asks the API server about each object that changes.
func (j Judge) refusals(ctx context.Context, change *Change) ([]refusal, error) {
	changed := slices.DeleteFunc(slices.Clone(change.pairs), func(p pair) bool {
		if p.replaced {
			return !isHolder(p.before)
		}
		return p.before.Role != object.Whole || p.before.Root == p.after.Root || p.before.Root.Equal(p.after.Root)
	})
	refusals, err := parallel.Map(ctx, changed, func(p pair) refusal { return j.ask(ctx, j.Later, p) })
	if err != nil {
		return nil, err
	}
	// Kubernetes keeps its version in globals, so all questions to one version are asked together.
	if j.Older != nil {
		refusals, err = parallel.Map(ctx, refusals, func(first refusal) refusal { return j.askOlder(ctx, first) })
	}
	return slices.DeleteFunc(refusals, func(r refusal) bool {
		if r.replaced {
			return false
		}
		// A plan's earlier side is what the tool has applied, while git's may never have got past the server.
		return len(r.edits) == 0 || change.history.isMadeAnew(r.after) ||
			r.before.Resource == nil && !j.Earlier.Accepts(ctx, r.before)
	}), err
}

func (j Judge) ask(ctx context.Context, server *validate.Validator, p pair) refusal {
	how := toolOf(p.after.Unit).method(p.after)
	if how.neverUpdates {
		return refusal{pair: p}
	}
	for _, key := range []string{"volumeName", "storageClassName"} {
		// A plan's earlier claim has what the cluster filled in, which is no reason for its replacement.
		if p.replaced && p.after.Get("spec", key) == nil {
			how.ignored = append(how.ignored, "/spec/"+key)
		}
	}
	update := validate.Update{
		Before: p.before, After: p.after, Earlier: j.Earlier, Ignored: how.ignored,
	}
	return refusal{pair: p, edits: server.CheckUpdate(ctx, update), forced: how.forces}
}

// askOlder holds a refusal against the second guess at the version. Of what the newest accepts, only a suspended Job's
// resources are known to be refused by older ones.
func (j Judge) askOlder(ctx context.Context, first refusal) refusal {
	if first.replaced || len(first.edits) == 0 && first.after.GroupKind != kinds.Job {
		return first
	}
	second := j.ask(ctx, j.Older, first.pair)
	const disagreement = " (true of Kubernetes %s, but not of %s)"
	switch {
	case len(first.edits) == 0:
		second.onlyOn = fmt.Sprintf(disagreement, kinds.SecondGuess, kinds.Newest)
		return second
	case len(second.edits) == 0:
		first.onlyOn = fmt.Sprintf(disagreement, kinds.Newest, kinds.SecondGuess)
	}
	return first
}

func (r refusal) finding() Finding {
	edit := r.edits[0]
	fault := rule.Fault{
		Severity: finding.Error, Object: r.after, At: edit.At, Help: r.help(),
		Message: fmt.Sprintf("%s cannot be updated: %s %s, which the API server refuses (%s)",
			r.after, edit.Field, edit.Change, edit.Reason),
	}
	if len(r.edits) > 1 {
		fault.Message += "; so is the change of " + r.edits[1].Field
	}
	if r.after.Unit.Standing.Level != object.Deployed || edit.Unproven {
		fault.Severity = finding.Warning
	}
	if toolOf(r.after.Unit).method(r.after).mayLeaveOut {
		fault.Severity = finding.Warning
		fault.Help = "The provider may leave the field out, so that the apply succeeds and changes nothing. " + fault.Help
	}
	if r.onlyOn != "" {
		fault.Severity = finding.Warning
		fault.Message += r.onlyOn
		fault.Help += " No version was stated: give the cluster's with --kubernetes-version."
	}
	if r.before.GroupKind == kinds.Job && r.before.Get("spec", "ttlSecondsAfterFinished").IsSet() {
		fault.Severity = finding.Note
		fault.Help = "That is fine if the earlier Job is gone, as its ttlSecondsAfterFinished makes likely."
	} else if r.after.Resource == nil {
		fault.Help += " If this only undoes an edit that the cluster refused, pass it once with a comment " +
			"`# klint:ignore " + ImmutableField + " REASON`, or with `git commit --no-verify`."
	}
	found := newFinding(ImmutableField, fault, r.before)
	found.Removed = edit.Removed.Span()
	return found
}

func (r refusal) help() string {
	o, field := r.after, r.edits[0].Field
	replace := toolOf(o.Unit).howToReplace(o)
	switch {
	case o.GroupKind == kinds.Claim, o.GroupKind == persistentVolume:
		return "Undo the edit. To replace the " + o.Kind + " can lose its data: add one under a new name, and copy the data."
	case o.GroupKind == kinds.CRD:
		return "Undo the edit, since to replace a CRD deletes all its objects. " +
			"A version can go once no object is stored in it and status.storedVersions no longer lists it."
	case o.GroupKind == kinds.Deployment && strings.HasPrefix(field, "spec.strategy"):
		return "Server-side apply keeps the rollingUpdate that the server defaulted. Patch the live Deployment first: " +
			"`kubectl patch deployment NAME -p '{\"spec\":{\"strategy\":{\"type\":\"Recreate\",\"rollingUpdate\":null}}}'`."
	case o.GroupKind == kinds.StatefulSet && !strings.HasPrefix(field, "spec.selector"):
		return "Undo the edit, or run `kubectl delete statefulset NAME --cascade=orphan` just before it is applied. " +
			"That keeps the pods and their claims, so resize those claims by themselves."
	}
	return "Undo the edit, or have the " + o.Kind + " deleted and made anew: " + replace + "."
}
