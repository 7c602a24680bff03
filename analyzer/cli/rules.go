package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/klint-dev/klint/analyzer/internal/packs"
	"github.com/klint-dev/klint/analyzer/internal/report"
)

func rulesCommand() *cobra.Command {
	var f ruleFlags
	var format string
	command := &cobra.Command{
		Use:   "rules",
		Short: "List the rules, with their severities and packs",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			rules, err := f.load(command)
			if err != nil {
				return err
			}
			listed := report.ListRules(rules.All)
			switch format {
			case "json":
				return report.JSON(command.OutOrStdout(), listed)
			case "table", "text":
				var rows [][]string
				for _, entry := range listed {
					rows = append(rows, []string{entry.ID, entry.Severity, entry.Engine, entry.Pack, entry.Summary})
				}
				return report.Table(command.OutOrStdout(), []string{"ID", "Severity", "Engine", "Pack", "Summary"}, rows)
			}
			return fmt.Errorf("there is no format %q: use table or json", format)
		},
	}
	command.Flags().StringVar(&format, "format", "table", "the `FORMAT`: table, json")
	f.register(command)
	cobra.CheckErr(command.RegisterFlagCompletionFunc("format", oneOf("table", "json")))
	return command
}

func completeRule(command *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	rules, err := new(ruleFlags).load(command)
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	var ids []cobra.Completion
	for _, known := range rules.All {
		ids = append(ids, cobra.CompletionWithDesc(known.ID, known.Summary))
	}
	for _, pack := range packs.All {
		ids = append(ids, cobra.CompletionWithDesc(pack.Name, pack.Summary))
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
