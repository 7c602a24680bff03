package cli

import (
	"github.com/spf13/cobra"

	"github.com/klint-dev/klint/analyzer/internal/load"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/lsp"
)

func lspCommand() *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:   "lsp",
		Short: "Run the language server for your editor",
		Long: "Run a language server, which shows the findings while you type. Your editor starts it.\n" +
			"It reads .klint.yaml as `klint check` does, and never uses the network.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			pool := render.NewPool()
			defer pool.Close()
			options := f.optionsFor(command, nil, load.Host{Render: pool.Render, Warm: pool.Warm})
			return lsp.Serve(command.Context(), command.InOrStdin(), command.OutOrStdout(), options, version())
		},
	}
	f.registerRules(command)
	// The client library of VS Code passes this flag to every server.
	command.Flags().Bool("stdio", true, "use standard input and output, which is the only way")
	return command
}
