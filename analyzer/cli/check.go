package cli

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/fetch"
	"github.com/klint-dev/klint/analyzer/internal/fix"
	"github.com/klint-dev/klint/analyzer/internal/report"
	"github.com/klint-dev/klint/analyzer/internal/run"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

type checkFlags struct {
	inputFlags
	outputFlags
	change       run.Change
	fetchFirst   bool
	allowedHosts []string
	fix, diff    bool
	// stdinFile is the file for which standard input stands.
	stdinFile string
}

func checkCommand() *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:   "check [PATH|-]...",
		Short: "Check files, folders or standard input",
		Long: "Check files, folders or standard input; the working folder by default. klint builds the kustomizations and\n" +
			"charts that it finds, and recognises Terraform, Pulumi and kubeconfig files by itself.\n\n" +
			"Exit status: 0 passed, 1 an error or a warning was found (see --fail-on), 2 klint could not do the job.",
		Example: "  klint check\n  klint check k8s/ingress.yaml --notes\n" +
			"  klint check --enable security,resilience\n" +
			"  klint check --since origin/main\n  pulumi stack export | klint check -",
		RunE: f.run,
	}
	f.registerAll(command)
	f.registerEditing(command)
	return command
}

// registerRules adds the flags that decide the findings.
func (f *checkFlags) registerRules(command *cobra.Command) {
	f.register(command)
	flags := command.Flags()
	registerPolicy(command, &f.settings)
	registerData(command, &f.settings)
	flags.StringSliceVar(&f.settings.Enable, "enable", nil, "turn on `RULES` or packs, such as security,floating-tag")
	flags.StringSliceVar(&f.settings.Disable, "disable", nil, "turn off `RULES` or packs; \"all\" leaves only those of --enable")
	flags.BoolVar(&f.settings.Combine, "combine", false, "give your policies all objects at once, as conftest does")
	f.registerSchemas(command)
	cobra.CheckErr(command.RegisterFlagCompletionFunc("enable", completeRule))
	cobra.CheckErr(command.RegisterFlagCompletionFunc("disable", completeRule))
}

func (f *checkFlags) registerAll(command *cobra.Command) {
	f.registerRules(command)
	f.registerOutput(command)
	flags := command.Flags()
	flags.StringVar(
		&f.settings.FailOn,
		"fail-on",
		"",
		"the lowest `SEVERITY` that gives exit status 1: error, warning (the default), note or never",
	)
	flags.StringVar(&f.change.Since, "since", "", "report only what your branch breaks, compared with the git revision `REV`")
	flags.BoolVar(&f.change.Staged, "staged", false, "report only what the staged change breaks")
	flags.BoolVar(&f.fetchFirst, "fetch", false, "first download remote charts, bases and schemas, as klint fetch does")
	registerAllowHost(command, &f.allowedHosts)
	cobra.CheckErr(command.RegisterFlagCompletionFunc("fail-on", oneOf(config.FailOnChoices...)))
}

func (f *checkFlags) run(command *cobra.Command, paths []string) error {
	given := command.Flags().Changed
	switch {
	case given("fail-on") && !slices.Contains(config.FailOnChoices, f.settings.FailOn):
		return fmt.Errorf("--fail-on takes error, warning, note or never, not %q", f.settings.FailOn)
	case given("since") && f.change.Since == "":
		return errors.New("--since needs a git revision, such as origin/main")
	}
	if err := f.checkEditing(paths); err != nil {
		return err
	}
	write, err := f.writer(command)
	if err != nil {
		return err
	}
	failures, err := f.fetchIfAsked(command, paths)
	if err != nil {
		return err
	}
	result, err := f.check(command, paths)
	if err == nil && !f.diff {
		err = write(result)
	}
	if err != nil || len(failures) > 0 {
		return errors.Join(append(failures, err)...)
	}
	if result.Fails() {
		return errFindings
	}
	return nil
}

func (f *checkFlags) check(command *cobra.Command, paths []string) (*report.Report, error) {
	options, stop := f.options(command, paths)
	stop = sync.OnceFunc(stop)
	defer stop()
	options.Change = f.change
	if f.stdinFile != "" {
		if err := readStdinAs(f.stdinFile, &options); err != nil {
			return nil, err
		}
	}
	result, err := run.Check(command.Context(), options)
	if err != nil || !f.fix {
		return result, err
	}
	plan, err := fix.Find(command.Context(), options, result.Findings)
	if err != nil {
		return nil, err
	}
	// The progress line must be gone before anything is printed.
	stop()
	tellLeftAlone(command, plan)
	if f.diff {
		return result, printPatch(command, plan)
	}
	f.report.Fixed = true
	if err := writeFixes(command, plan); err != nil || len(plan.Files) == 0 {
		return result, err
	}
	again := *f
	again.fix = false
	return again.check(command, paths)
}

// fetchIfAsked returns the sources that failed. They do not keep the rest from being checked.
func (f *checkFlags) fetchIfAsked(command *cobra.Command, paths []string) (failures []error, err error) {
	hosts, err := fetch.ParseHosts(f.allowedHosts)
	if err != nil || !f.fetchFirst {
		return nil, err
	}
	result, err := f.fetch(command, paths, f.change, hosts)
	for _, failure := range result.EarlierFailures {
		fmt.Fprintln(command.ErrOrStderr(), "klint: before the change:", source.Printable(failure.Error()))
	}
	return result.Failures, err
}
