package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/fix"
	"github.com/klint-dev/klint/analyzer/internal/run"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

func (f *checkFlags) registerEditing(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.fix, "fix", false, "make the edits that have one right result, and report what is left")
	flags.BoolVar(&f.diff, "diff", false, "with --fix, print the edits as a patch and change no file")
	flags.StringVar(&f.stdinFile, "stdin-filename", "", "check standard input as if it were saved as `FILE`")
}

// checkEditing refuses the flags that do not go together.
func (f *checkFlags) checkEditing(paths []string) error {
	switch {
	case f.diff && !f.fix:
		return errors.New("--diff prints the edits of --fix: write --fix --diff")
	case f.fix && f.change.Staged:
		return errors.New("--fix edits files, and --staged reads git's index, which may differ: use --since HEAD, and stage the result")
	case f.fix && (f.stdinFile != "" || slices.Contains(paths, "-")):
		return errors.New("--fix edits files, so it takes no standard input: name the file")
	case f.stdinFile != "" && f.change != (run.Change{}):
		return errors.New("a change is read from git, so --since and --staged take no --stdin-filename")
	}
	return nil
}

// readStdinAs checks that file alone, unless the user names other paths.
func readStdinAs(file string, options *run.Options) error {
	text, err := tree.ReadStream(options.Stdin, 0, source.MaxManifestBytes, 0)
	if err != nil {
		return fmt.Errorf("cannot read standard input: %w", err)
	}
	options.Buffers = tree.Buffers{discover.RealPath(file): text}
	options.Paths = slices.Clone(options.Paths)
	if piped := slices.Index(options.Paths, "-"); piped >= 0 {
		options.Paths[piped] = file
	} else if len(options.Paths) == 0 {
		options.Paths = []string{file}
	}
	return nil
}

func tell(command *cobra.Command, text string) {
	fmt.Fprintln(command.ErrOrStderr(), "klint:", source.Printable(text))
}

// tellLeftAlone names the fixes that a report offers and the plan lacks.
func tellLeftAlone(command *cobra.Command, plan fix.Plan) {
	for _, name := range plan.Changed {
		tell(command, fmt.Sprintf("left %s alone: %v", name, fix.ErrChanged))
	}
	for _, dropped := range plan.Dropped {
		why := "klint cannot show that the edit is safe"
		if brings := dropped.Brings; brings != nil {
			why = fmt.Sprintf("the edit would bring a new %s at %s:%d: %s", brings.Severity, brings.File, brings.Line, brings.Message)
		}
		tell(command, fmt.Sprintf("left %s:%d alone: %s", dropped.Finding.File, dropped.Finding.Line, why))
	}
}

// writeFixes goes on after a file that fails, since the others are fixed all the same.
func writeFixes(command *cobra.Command, plan fix.Plan) error {
	var failures []error
	for _, file := range plan.Files {
		switch err := file.Write(); {
		case err == nil:
			tell(command, "fixed "+file.Name)
		case errors.Is(err, fix.ErrChanged), errors.Is(err, fix.ErrReadOnly):
			tell(command, err.Error())
		default:
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

func printPatch(command *cobra.Command, plan fix.Plan) error {
	for _, file := range plan.Files {
		patch, err := file.Patch()
		if err != nil {
			tell(command, err.Error())
		}
		if _, err := io.WriteString(command.OutOrStdout(), patch); err != nil {
			return err
		}
	}
	return nil
}
