package cli

import (
	"github.com/spf13/cobra"

	"github.com/klint-dev/klint/analyzer/internal/cache"
	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/load"
	"github.com/klint-dev/klint/analyzer/internal/remote"
	"github.com/klint-dev/klint/analyzer/internal/run"
)

// inputFlags are shared by the commands that read the user's files.
type inputFlags struct {
	settings   config.Settings
	configFile string
	noCache    bool
}

func (f *inputFlags) register(command *cobra.Command) {
	registerConfig(command, &f.configFile)
	flags := command.Flags()
	flags.StringVar(&f.settings.Namespace, "namespace", "", "put objects without a namespace into the namespace `NAME` (default \"default\")")
	flags.BoolVar(&f.noCache, "no-cache", false, "neither read nor write cached results")
	flags.BoolVar(&f.settings.Complete, "complete", false, "treat the input as the whole cluster: a name that leads nowhere is an error")
	flags.StringArrayVar(&f.settings.Values, "values", nil, "a values `FILE` for the charts (repeatable)")
	flags.StringArrayVar(&f.settings.VarFiles, "var-file", nil, "a `FILE` of values for Terraform's variables (repeatable)")
	flags.StringVar(&f.settings.KubernetesVersion, "kubernetes-version", "", "your cluster's `VERSION`, such as 1.32 (default: the newest)")
}

func (f *inputFlags) registerSchemas(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.settings.CRDs, "crds", nil, "validate custom resources with the CRDs in the file or folder `PATH` (repeatable)")
	flags.StringArrayVar(&f.settings.Schemas, "schema-location", nil, "a path or `URL` of schemas, as in kubeconform (repeatable)")
}

// options describes the run. The caller calls stop when it is over.
func (f *inputFlags) options(command *cobra.Command, paths []string) (options run.Options, stop func()) {
	rendering, stop := host()
	return f.optionsFor(command, paths, rendering), stop
}

func (f *inputFlags) optionsFor(command *cobra.Command, paths []string, rendering load.Host) run.Options {
	options := run.Options{
		Paths: paths, Stdin: command.InOrStdin(), Settings: f.settings, Given: command.Flags().Changed, Config: f.configFile, Host: rendering,
	}
	// Without a folder for it, the run is only slower, and has no fetched source.
	root, _ := cache.Root()
	if !f.noCache {
		options.Cache = root
	}
	options.Host.Fetched = remote.Open(root)
	return options
}

// load runs the pipeline as far as the graph.
func (f *inputFlags) load(command *cobra.Command, paths []string) (*run.Model, error) {
	options, stop := f.options(command, paths)
	defer stop()
	return run.Load(command.Context(), options)
}

func oneOf(choices ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
}
