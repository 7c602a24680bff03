package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/report"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

const gitHubFormat = "github"

// outputFlags say where a report goes, and in which forms.
type outputFlags struct {
	format  string
	outputs []string
	report  report.Options
}

func (f *outputFlags) registerOutput(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(
		&f.format,
		"format",
		"text",
		"the report's `FORMAT`: "+strings.Join(report.FormatNames(), ", ")+"; github in GitHub Actions",
	)
	flags.StringArrayVar(&f.outputs, "output", nil, "also write the report to a file, as `FORMAT=FILE` (repeatable)")
	flags.BoolVar(&f.report.Notes, "notes", false, "show notes, not only their count")
	flags.BoolVar(&f.report.Verbose, "verbose", false, "say what was skipped or is probably not deployed, and why")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("format", oneOf(report.FormatNames()...)))
}

type reportFile struct {
	name  string
	write report.Format
}

// writer checks the flags before any work is done.
func (f *outputFlags) writer(command *cobra.Command) (func(*report.Report) error, error) {
	if inActions := os.Getenv("GITHUB_ACTIONS"); inActions != "" && inActions != "false" && !command.Flags().Changed("format") {
		f.format = gitHubFormat
	}
	write, err := report.FormatNamed(f.format)
	if err != nil {
		return nil, err
	}
	files, err := f.files()
	f.report.Version = version()
	return func(result *report.Report) error {
		for _, skip := range result.Summary.Skipped {
			if skip.Loud {
				fmt.Fprintf(command.ErrOrStderr(), "klint: skipped %s: %s\n", source.Printable(skip.File), source.Printable(skip.Reason))
			}
		}
		// Files come first, since a closed pipe ends the process.
		var failures []error
		for _, file := range files {
			failures = append(failures, writeFile(file.name, os.O_TRUNC, func(out *os.File) error { return file.write(out, result, f.report) }))
		}
		if page := os.Getenv("GITHUB_STEP_SUMMARY"); page != "" && f.format == gitHubFormat {
			// The verdict does not hang on a page that nobody asked for.
			if err := writeFile(page, os.O_APPEND, func(out *os.File) error { return appendJobSummary(out, result) }); err != nil {
				fmt.Fprintln(command.ErrOrStderr(), "klint: no job summary:", err)
			}
		}
		onScreen := f.report
		onScreen.Color = wantsColor()
		return errors.Join(append(failures, write(command.OutOrStdout(), result, onScreen))...)
	}, err
}

func (f *outputFlags) files() (files []reportFile, err error) {
	taken := map[string]bool{}
	for _, output := range f.outputs {
		format, name, _ := strings.Cut(output, "=")
		if name == "" || name == "-" {
			return nil, fmt.Errorf("--output takes FORMAT=FILE, such as sarif=klint.sarif, not %q; --format chooses what is printed", output)
		}
		if name = filepath.Clean(name); taken[name] {
			return nil, fmt.Errorf("--output names %q twice", name)
		}
		write, err := report.FormatNamed(format)
		if err != nil {
			return nil, err
		}
		files, taken[name] = append(files, reportFile{name, write}), true
	}
	return files, nil
}

func writeFile(name string, mode int, write func(*os.File) error) error {
	err := os.MkdirAll(filepath.Dir(name), 0o777)
	var file *os.File
	if err == nil {
		file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	}
	if err == nil {
		err = errors.Join(write(file), file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot write %q: %w", name, discover.Cause(err))
	}
	return nil
}

func appendJobSummary(page *os.File, result *report.Report) error {
	info, err := page.Stat()
	if err != nil {
		return err
	}
	return report.JobSummary(page, result, info.Size())
}

func wantsColor() bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(os.Stdout.Fd()))
}
