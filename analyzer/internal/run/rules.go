package run

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/filter"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/policy"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/rules"
)

// Rules are the built-in rules and the user's policies.
type Rules struct {
	All      []*rule.Rule
	byID     map[string]*rule.Rule
	policies *policy.Engine
	settings *config.Settings
}

// LoadRules reads the policies that the settings name, and checks the ids that they turn on or off.
func LoadRules(ctx context.Context, settings *config.Settings) (*Rules, error) {
	policies, err := policy.Load(ctx, settings)
	if err != nil {
		return nil, err
	}
	return newRules(settings, policies)
}

func newRules(settings *config.Settings, policies *policy.Engine) (*Rules, error) {
	r := &Rules{byID: map[string]*rule.Rule{}, policies: policies, settings: settings}
	for _, added := range slices.Concat(rules.All(), []*rule.Rule{filter.UnusedSuppression}, policies.Rules()) {
		// Several of a user's policies may share an id, or add to a built-in rule.
		if r.byID[added.ID] == nil {
			r.All, r.byID[added.ID] = append(r.All, added), added
		}
	}
	var unknown []error
	for _, id := range slices.Concat(settings.Enable, settings.Disable) {
		if _, err := r.Find(id); err != nil && id != config.EveryRule {
			unknown = append(unknown, err)
		}
	}
	for _, mention := range settings.Levels.Mentions {
		if _, err := r.Find(mention.ID); err != nil && mention.ID != config.EveryRule {
			unknown = append(unknown, fmt.Errorf("%s:%d: %w", mention.At.File(), mention.At.Line, err))
		}
	}
	return r, errors.Join(unknown...)
}

// Find returns a rule by its id. Its error suggests the nearest.
func (r *Rules) Find(id string) (*rule.Rule, error) {
	if known := r.byID[id]; known != nil {
		return known, nil
	}
	ids := slices.Collect(maps.Keys(r.byID))
	if nearest, ok := nearmiss.Nearest(id, ids); ok {
		return nil, fmt.Errorf("there is no rule %q; did you mean %q?", id, nearest)
	}
	return nil, fmt.Errorf("there is no rule %q; `klint rules` lists them", id)
}
