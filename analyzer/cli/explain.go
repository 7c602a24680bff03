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
		Use:               "explain RULE",
		Short:             "Say what a rule finds, why it matters and how to fix it",
		ValidArgsFunction: completeRule,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("explain takes one rule id; `klint rules` lists them")
			}
			rules, err := f.load(command)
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
	f.register(command)
	return command
}
