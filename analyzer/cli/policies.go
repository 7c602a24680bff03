package cli

import (
	"github.com/spf13/cobra"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/run"
)

func registerConfig(command *cobra.Command, file *string) {
	command.Flags().StringVar(file, "config", "", "read this `FILE` in place of the repository's .klint.yaml")
}

func registerPolicy(command *cobra.Command, settings *config.Settings) {
	flags := command.Flags()
	flags.StringArrayVar(&settings.Policies, "policy", nil, "also run your own Rego policies in `DIR` (repeatable)")
	flags.StringSliceVar(&settings.PolicyNamespaces, "policy-namespace", nil, "the Rego `PACKAGES` to run; '*' runs all")
}

func registerData(command *cobra.Command, settings *config.Settings) {
	command.Flags().
		StringArrayVar(&settings.Data, "data", nil, "give policies the YAML or JSON at `PATH`, as data (repeatable)")
}

// ruleFlags are shared by the commands that describe rules, the user's policies among them.
type ruleFlags struct{ options run.Options }

func (f *ruleFlags) register(command *cobra.Command) {
	registerConfig(command, &f.options.Config)
	registerPolicy(command, &f.options.Settings)
}

func (f *ruleFlags) load(command *cobra.Command) (*run.Rules, error) {
	setup, err := run.Prepare(f.options)
	if err != nil {
		return nil, err
	}
	return run.LoadRules(command.Context(), setup.Settings)
}
