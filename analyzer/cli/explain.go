package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/explain"
	"github.com/klint-dev/klint/analyzer/internal/run"
)

func explainCommand() *cobra.Command {
	var settings config.Settings
	command := &cobra.Command{
		Use:               "explain RULE",
		Short:             "Say what a rule finds, why it matters and how to fix it",
		ValidArgsFunction: completeRule,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("explain takes one rule id; `klint rules` lists them")
			}
			rules, err := run.LoadRules(command.Context(), &settings)
			if err != nil {
				return err
			}
			explained, err := rules.Find(args[0])
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(command.OutOrStdout(), explain.Page(explained))
			return err
		},
	}
	command.Flags().StringArrayVar(&settings.Policies, "policy", nil, "a `DIR` of your own Rego policies (repeatable)")
	return command
}
