package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/klint-dev/klint/analyzer/internal/run"
)

// hookCommand is the entry of .pre-commit-hooks.yaml. It is hidden, as only pre-commit calls it.
func hookCommand() *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:    "pre-commit [PATH]...",
		Short:  "Check what pre-commit was asked to: the staged change, a range, or everything",
		Hidden: true,
		RunE: func(command *cobra.Command, paths []string) error {
			if f.change == (run.Change{}) {
				f.change = changeOfHook()
			}
			if err := f.run(command, paths); !errors.Is(err, run.ErrNothingToCheck) {
				return err
			}
			return nil
		},
	}
	f.registerAll(command)
	return command
}

// changeOfHook tells a real commit from `pre-commit run`: only git sets GIT_INDEX_FILE.
func changeOfHook() run.Change {
	if from := os.Getenv("PRE_COMMIT_FROM_REF"); from != "" {
		return run.Change{Since: from, Until: os.Getenv("PRE_COMMIT_TO_REF")}
	}
	return run.Change{Staged: os.Getenv("GIT_INDEX_FILE") != ""}
}
