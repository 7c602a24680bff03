package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/packs"
	"github.com/klint-dev/klint/analyzer/internal/peers"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

// Named explains a rule, a pack or a check of another linter. Find looks a rule up.
func Named(name string, find func(id string) (*rule.Rule, error)) (string, error) {
	explained, err := find(name)
	if err == nil {
		return Page(explained), nil
	}
	if pack := packs.Named(name); pack != nil {
		return packPage(pack, find)
	}
	check, isPeers := peers.Find(name)
	if !isPeers {
		return "", err
	}
	if check.LeftOut != "" {
		return fmt.Sprintf("klint has no rule for the check %s of %s. %s\n", name, check.Peer, check.LeftOut), nil
	}
	pages := []string{fmt.Sprintf("klint replaces the check %s of %s with %s.\n", name, check.Peer, strings.Join(check.Rules, " and "))}
	for _, id := range check.Rules {
		if explained, err = find(id); err != nil {
			return "", err
		}
		pages = append(pages, Page(explained))
	}
	return strings.Join(pages, "\n"), nil
}

func packPage(pack *packs.Pack, find func(id string) (*rule.Rule, error)) (string, error) {
	var page strings.Builder
	fmt.Fprintf(&page, "# %s\n\n%s\n\n", pack.Name, pack.Summary)
	fmt.Fprintf(&page, "Turn the pack on with `--enable %s`, or with `rules: {%[1]s: warning}` in .klint.yaml.\n\n", pack.Name)
	for _, id := range pack.Rules {
		member, err := find(id)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&page, "- %s: %s\n", id, member.Summary)
	}
	return page.String(), nil
}

// writeOrigin says how a rule of a pack is turned on, and which checks of other linters a rule replaces.
func writeOrigin(page *strings.Builder, explained *rule.Rule) {
	if explained.Pack != "" {
		const howToEnable = "It is off by default. Turn it on with `--enable %s`, or with its pack: `--enable %s`.\n\n"
		fmt.Fprintf(page, howToEnable, explained.ID, explained.Pack)
	}
	var replaced []string
	for _, row := range peers.Rows() {
		for _, peer := range peers.All {
			if checks := row.Of(peer); len(checks) > 0 && slices.Contains(row.Rules, explained.ID) {
				replaced = append(replaced, fmt.Sprintf("%s of %s", strings.Join(checks, ", "), peer))
			}
		}
	}
	if len(replaced) > 0 {
		fmt.Fprintf(page, "It replaces %s.\n\n", strings.Join(replaced, "; "))
	}
}
