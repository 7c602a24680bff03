package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/klint-dev/klint/analyzer/internal/policy"
	"github.com/klint-dev/klint/analyzer/internal/run"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// conftestFolder is where conftest looks for policies.
const conftestFolder = "policy"

func testCommand() *cobra.Command {
	var options run.Options
	var verbose bool
	command := &cobra.Command{
		Use:   "test [PATH]...",
		Short: "Run the tests of your Rego policies",
		Long: "Run the test_ rules of the Rego files at or below the paths; " +
			"by default the configuration's policies, or else the folder " + conftestFolder + ".\n\n" +
			"Exit status: 0 all passed, 1 a test failed, 2 there is no test, or a policy does not compile or does not end.",
		RunE: func(command *cobra.Command, paths []string) error {
			setup, err := run.Prepare(options)
			if err != nil {
				return err
			}
			if len(paths) == 0 {
				paths = setup.Settings.Policies
			}
			if len(paths) == 0 {
				paths = []string{conftestFolder}
			}
			tests, err := policy.RunTests(command.Context(), setup.Settings.Files, paths, setup.Settings.Data)
			if err != nil {
				return err
			}
			if len(tests) == 0 {
				return fmt.Errorf("found no rule whose name starts with test_ in %s", strings.Join(paths, ", "))
			}
			return reportTests(command.OutOrStdout(), tests, verbose)
		},
	}
	registerConfig(command, &options.Config)
	registerData(command, &options.Settings)
	command.Flags().BoolVar(&verbose, "verbose", false, "also list the tests that pass, with what they print")
	return command
}

func reportTests(out io.Writer, tests []policy.Test, verbose bool) error {
	counts := map[string]int{}
	var endless []error
	for _, test := range tests {
		outcome := "PASS"
		if test.Failed {
			outcome = "FAIL"
		} else if test.Skipped {
			outcome = "SKIP"
		}
		if counts[outcome]++; !test.Failed && !verbose {
			continue
		}
		fmt.Fprintf(out, "%s %s:%d %s\n", outcome, source.Printable(test.File), test.Line, source.Printable(test.Name))
		details := test.Output
		if test.Endless {
			endless = append(endless, test.Err)
		} else if test.Err != nil {
			details += test.Err.Error()
		}
		for line := range strings.Lines(details) {
			fmt.Fprintln(out, "  |", source.Printable(strings.TrimSuffix(line, "\n")))
		}
	}
	fmt.Fprintf(out, "%d passed, %d failed, %d skipped\n", counts["PASS"], counts["FAIL"], counts["SKIP"])
	if len(endless) == 0 && counts["FAIL"] > 0 {
		return errFindings
	}
	return errors.Join(endless...)
}
