package run

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/filter"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/packs"
	"github.com/klint-dev/klint/analyzer/internal/peers"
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
		switch earlier := r.byID[added.ID]; {
		case earlier == nil:
			r.All = append(r.All, added)
		case earlier.Pack != "":
			r.All[slices.Index(r.All, earlier)] = added
		default:
			continue
		}
		r.byID[added.ID] = added
		if added.Pack == "" && packs.Of(added.ID) != "" {
			settings.Levels.Disown(added.ID)
		}
	}
	var unknown []error
	for _, id := range slices.Concat(settings.Enable, settings.Disable) {
		if err := r.checkName(id); err != nil {
			unknown = append(unknown, err)
		}
	}
	for _, mention := range settings.Levels.Mentions {
		if err := r.checkName(mention.ID); err != nil {
			unknown = append(unknown, fmt.Errorf("%s:%d: %w", mention.At.File(), mention.At.Line, err))
		}
	}
	return r, errors.Join(unknown...)
}

// checkName accepts what the user may turn on or off: a rule, a pack, or all.
func (r *Rules) checkName(name string) error {
	if name == config.EveryRule || packs.Named(name) != nil {
		return nil
	}
	_, err := r.Find(name)
	return err
}

// ran reports whether a rule, or any of a pack, is on. It fails for a name that is neither.
func (r *Rules) ran(name string) (bool, error) {
	if pack := packs.Named(name); pack != nil {
		return slices.ContainsFunc(pack.Rules, r.settings.Enabled), nil
	}
	_, err := r.Find(name)
	return r.settings.Enabled(name), err
}

// Find returns a rule by its id. Its error suggests the nearest.
func (r *Rules) Find(id string) (*rule.Rule, error) {
	if known := r.byID[id]; known != nil {
		return known, nil
	}
	if check, isPeers := peers.Find(id); isPeers && check.LeftOut == "" {
		return nil, fmt.Errorf("there is no rule %q; klint replaces that check of %s with %s", id, check.Peer, strings.Join(check.Rules, " and "))
	} else if isPeers {
		return nil, fmt.Errorf("there is no rule %q; `klint explain %[1]s` says why klint leaves that check of %s out", id, check.Peer)
	}
	ids := append(slices.Collect(maps.Keys(r.byID)), packs.Security, packs.Resilience)
	if nearest, ok := nearmiss.Nearest(id, ids); ok {
		return nil, fmt.Errorf("there is no rule %q; did you mean %q?", id, nearest)
	}
	return nil, fmt.Errorf("there is no rule %q; `klint rules` lists them", id)
}
