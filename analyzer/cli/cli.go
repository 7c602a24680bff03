// Package cli is the klint command. It exports only its entry point.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	_ "github.com/klint-dev/klint/analyzer/internal/gctune"    // tunes the collector before the other packages start
	_ "github.com/klint-dev/klint/analyzer/internal/headstart" // may start a renderer meanwhile
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/load/render/child"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// The exit statuses.
const (
	exitClean    = 0
	exitFindings = 1
	exitFailure  = 2
)

// errFindings ends a command whose report says all that there is to say.
var errFindings = errors.New("findings")

// Main runs the command line of the process, and returns its exit status.
func Main() int {
	if render.IsWorker() {
		render.Serve()
		return exitClean
	}
	defer child.StopPrestarted()
	root := &cobra.Command{
		Use:   "klint",
		Short: "Tell what will break before you deploy",
		Long: "klint tells what will break before you deploy to Kubernetes. It builds manifests, kustomizations and charts\n" +
			"as Flux, Argo CD or Helmfile would, and also reads Terraform, Pulumi and kubeconfigs. Start with `klint check`.",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("klint {{.Version}}\n")
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, command.CommandPath())
	})
	root.AddCommand(
		checkCommand(),
		fetchCommand(),
		explainCommand(),
		rulesCommand(),
		testCommand(),
		hookCommand(),
		lspCommand(),
		locateCommand(),
		graphCommand(),
		renderCommand(),
		cacheCommand(),
		versionCommand(),
	)
	refuseUnknownShells(root)
	showSwitchesPlainly(root)

	switch err := root.ExecuteContext(context.Background()); {
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		for line := range strings.Lines(err.Error()) {
			if line = strings.TrimSpace(line); line != "" {
				fmt.Fprintln(os.Stderr, "klint:", source.Printable(line))
			}
		}
		return exitFailure
	}
}

// refuseUnknownShells keeps cobra from printing its help, with success, where a script is expected.
func refuseUnknownShells(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Args = cobra.ArbitraryArgs
		completion.RunE = func(*cobra.Command, []string) error {
			return errors.New("completion takes one shell: bash, fish, powershell or zsh")
		}
	}
}

// showSwitchesPlainly keeps the help from printing [=true|false] after each flag that takes no value.
func showSwitchesPlainly(root *cobra.Command) {
	const optional = "[=true|false]"
	cobra.AddTemplateFunc("plainly", strings.NewReplacer(optional, strings.Repeat(" ", len(optional))).Replace)
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", ".FlagUsages | plainly"))
}
