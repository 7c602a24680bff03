package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/klint-dev/klint/analyzer/internal/explain"
)

func explainCommand() *cobra.Command {
	var f ruleFlags
	command := &cobra.Command{
		Use:   "explain RULE",
		Short: "Say what a rule finds, why it matters and how to fix it",
		Long: "Say what a rule finds, why it matters, and how to fix or silence it.\n" +
			"RULE may also be a pack, or a check of kube-linter, kube-score or Polaris.",
		Example:           "  klint explain orphaned-backend\n  klint explain security\n  klint explain run-as-non-root",
		ValidArgsFunction: completeRule,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("explain takes one rule id; `klint rules` lists them")
			}
			rules, err := f.load(command)
			if err != nil {
				return err
			}
			page, err := explain.Named(args[0], rules.Find)
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(command.OutOrStdout(), page)
			return err
		},
	}
	f.register(command)
	return command
}
