package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/report"
	"github.com/klint-dev/klint/analyzer/internal/run"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

type checkFlags struct {
	inputFlags
	format, failOn string
	report         report.Options
}

func checkCommand() *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:   "check [PATH|-]...",
		Short: "Check files, folders or standard input",
		Long: "Check files, folders or standard input; the working folder by default. Each input is recognised by its content.\n\n" +
			"Exit status: 0 nothing at or above --fail-on, 1 findings, 2 klint could not do the job.",
		Example: "  klint check\n  klint check k8s/ingress.yaml --notes\n  pulumi stack export | klint check -",
		RunE:    f.run,
	}
	f.register(command)
	flags := command.Flags()
	flags.StringVar(&f.format, "format", "text", "the report's `FORMAT`: "+strings.Join(report.FormatNames(), ", "))
	flags.StringVar(&f.failOn, "fail-on", "warning", "the least `SEVERITY` that gives exit status 1: error, warning, note or never")
	flags.BoolVar(&f.report.Notes, "notes", false, "show notes, not only their count")
	flags.BoolVar(&f.report.Verbose, "verbose", false, "say what was skipped, and why")
	flags.StringSliceVar(&f.settings.Enable, "enable", nil, "turn `RULES` on that --disable or the configuration turned off")
	flags.StringSliceVar(&f.settings.Disable, "disable", nil, "turn `RULES` off; \"all\" leaves only those of --enable")
	flags.StringArrayVar(&f.settings.Policies, "policy", nil, "a `DIR` of your own Rego policies (repeatable)")
	flags.StringArrayVar(&f.settings.CRDs, "crds", nil, "a file or folder `PATH` with CRDs for custom resources (repeatable)")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("format", oneOf(report.FormatNames()...)))
	cobra.CheckErr(command.RegisterFlagCompletionFunc("fail-on", oneOf("error", "warning", "note", "never")))
	cobra.CheckErr(command.RegisterFlagCompletionFunc("enable", completeRule))
	cobra.CheckErr(command.RegisterFlagCompletionFunc("disable", completeRule))
	return command
}

func (f *checkFlags) run(command *cobra.Command, paths []string) error {
	write, err := report.FormatNamed(f.format)
	if err != nil {
		return err
	}
	threshold, err := finding.ParseSeverity(f.failOn)
	if err != nil && f.failOn != "never" {
		return fmt.Errorf("--fail-on takes error, warning, note or never, not %q", f.failOn)
	}
	options, stop := f.options(command, paths)
	result, err := run.Check(command.Context(), options)
	stop()
	if err != nil {
		return err
	}
	for _, skip := range result.Summary.Skipped {
		if skip.Loud {
			fmt.Fprintf(command.ErrOrStderr(), "klint: skipped %s: %s\n", source.Printable(skip.File), source.Printable(skip.Reason))
		}
	}
	f.report.Color = wantsColor()
	if err := write(command.OutOrStdout(), result, f.report); err != nil {
		return err
	}
	if f.failOn != "never" && result.Summary.Reaches(threshold) {
		return errFindings
	}
	return nil
}

func wantsColor() bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(os.Stdout.Fd()))
}
