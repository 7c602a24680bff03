package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

func renderCommand() *cobra.Command {
	var f inputFlags
	command := &cobra.Command{
		Use:   "render [PATH|-]...",
		Short: "Print the objects that klint judges",
		Long: "Print the objects that `klint check` judges, as YAML: each build or folder under a comment with its name, and\n" +
			"whether it is deployed, presumed or parked. Secrets are masked, so the output is for reading and not for applying.\n" +
			"What could not be rendered is told on standard error.",
		Example: "  klint render\n  klint render clusters/prod | less",
		RunE: func(command *cobra.Command, paths []string) error {
			model, err := f.load(command, paths)
			if err != nil {
				return err
			}
			gaps, err := model.Render(command.OutOrStdout())
			for _, gap := range gaps {
				fmt.Fprintln(command.ErrOrStderr(), "klint:", source.Printable(gap))
			}
			return err
		},
	}
	f.register(command)
	return command
}
