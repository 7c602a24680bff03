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
		Short: "Print the objects that klint builds and checks",
		Long: "Print the objects that `klint check` checks, as YAML. Secrets are masked, so do not apply the output.\n" +
			"What could not be rendered is listed on standard error.\n\n" +
			"A comment names each build or folder, and says whether it reaches a cluster:\n" +
			"  deployed   something in the repository applies it, such as Flux or Argo CD\n" +
			"  presumed   nothing shows either way, so klint takes it as applied\n" +
			"  parked     it is probably not applied, such as an example; what it lacks is only a note",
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
