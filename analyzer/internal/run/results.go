package run

import (
	"context"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/klint-dev/klint/analyzer/internal/cache"
	"github.com/klint-dev/klint/analyzer/internal/digest"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
	"github.com/klint-dev/klint/analyzer/internal/world"
)

// results remembers what was said of each unit: between runs in the store, and between the trees of a change in memory.
//
// A unit has two entries, as a test has in Go's cache. The first is known by the unit and the settings, and lists the
// topics that its judging asked the world about. The second is also known by the answers, and holds the findings.
type results struct {
	store *cache.Store
	// inMemory is true if the process judges further trees, and keeps all results in recent for those.
	inMemory bool
	recent   sync.Map
	// earlier are the results for other trees of a session.
	earlier []*results
	trees   world.TreeDigests
}

func (r *results) close() { r.store.Close() }

func (r *results) keepsAny() bool { return r.store != nil || r.inMemory }

// Get implements render.Store.
func (r *results) Get(key digest.Sum) (content []byte, found bool) {
	for _, holder := range append([]*results{r}, r.earlier...) {
		if kept, isKept := holder.recent.Load(key); isKept {
			r.recent.Store(key, kept)
			return kept.([]byte), true
		}
	}
	content, found = r.store.Get(key)
	if found && r.inMemory {
		r.recent.Store(key, content)
	}
	return content, found
}

// Put implements render.Store.
func (r *results) Put(key digest.Sum, content []byte) {
	if r.inMemory {
		r.recent.Store(key, content)
	}
	r.store.Put(key, content)
}

// treeResults are the results for one tree. They are nil where none can be kept.
type treeResults struct {
	*results
	settings digest.Sum
	world    *world.World
	model    *Model
}

func (r *results) under(rules *Rules, model *Model) *treeResults {
	if !r.keepsAny() || !rules.policies.IsRepeatable() {
		return nil
	}
	// Where the input is one large unit, any edit makes its result useless, and its digest would add a fifth to the run.
	const largeUnit = 1000
	if !r.inMemory && len(model.Units) == 1 && len(model.Units[0].Objects) > largeUnit {
		return nil
	}
	settings, err := rules.settings.Digest()
	if err != nil {
		return nil
	}
	return &treeResults{results: r, settings: digest.Of(settings), world: model.Graph.World, model: model}
}

// judge calls compute unless the unit was judged before, with the same answers from the world.
func (t *treeResults) judge(ctx context.Context, unit *object.Unit, compute func() judged) judged {
	// To digest a state takes about as long as to judge it.
	if t == nil || len(unit.Resources) > 0 && unit.Format != object.TerraformConfig {
		return compute()
	}
	view := t.world.View(unit)
	key := digest.Join(t.settings, view.Digest(), t.model.SourceDigest(unit), t.model.schemasDigest(unit))
	if outcome, found := t.lookUp(key, unit); found {
		return outcome
	}
	outcome := compute()
	if outcome.err == nil && ctx.Err() == nil {
		t.keep(key, view, outcome)
	}
	return outcome
}

// storedResult is judged as the cache holds it.
type storedResult struct {
	Findings []finding.Finding
	// Roots gives the place among rootsOf of each finding's Root.
	Roots         []int
	WithoutSchema []int
}

// rootsOf lists the trees that a unit's findings may have, the first of which is none.
func rootsOf(unit *object.Unit) []*value.Node {
	roots := []*value.Node{nil}
	for _, o := range unit.Objects {
		roots = append(roots, o.Root)
	}
	for _, resource := range unit.Resources {
		roots = append(roots, resource.Entry)
	}
	for _, fault := range unit.Faults {
		roots = append(roots, fault.Root)
	}
	return roots
}

func (t *treeResults) lookUp(key digest.Sum, unit *object.Unit) (outcome judged, found bool) {
	var topics []world.Topic
	content, found := t.Get(key)
	if !found || json.Unmarshal(content, &topics) != nil {
		return outcome, false
	}
	var stored storedResult
	content, found = t.Get(t.answered(key, topics))
	if !found || json.Unmarshal(content, &stored) != nil {
		return outcome, false
	}
	roots := rootsOf(unit)
	for i, index := range stored.Roots {
		stored.Findings[i].Root = roots[index]
	}
	return judged{findings: stored.Findings, withoutSchema: stored.WithoutSchema}, true
}

func (t *treeResults) answered(key digest.Sum, topics []world.Topic) digest.Sum {
	return digest.Join(key, digest.Of(topics), t.world.Answers(topics))
}

func (t *treeResults) keep(key digest.Sum, view *world.View, outcome judged) {
	stored := storedResult{Findings: outcome.findings, WithoutSchema: outcome.withoutSchema}
	places := map[*value.Node]int{}
	if len(outcome.findings) > 0 {
		for i, root := range rootsOf(view.Unit) {
			places[root] = i
		}
	}
	for _, found := range outcome.findings {
		place, isOwn := places[found.Root]
		if !isOwn {
			return
		}
		stored.Roots = append(stored.Roots, place)
	}
	// Text that is not UTF-8 fails here, and its unit is then judged on each run.
	content, err := json.Marshal(stored, json.OmitZeroStructFields(true))
	if err != nil {
		return
	}
	topics := view.Reads()
	listed, _ := json.Marshal(topics)
	t.Put(t.answered(key, topics), content)
	t.Put(key, listed)
}
