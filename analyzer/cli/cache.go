package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/klint-dev/klint/analyzer/internal/cache"
)

func cacheCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "cache",
		Short: "Show or empty the cache of results",
		Long:  "klint keeps renders and findings in " + cache.Variable + ", or else in your cache folder. They never change a report.",
		Args:  cobra.ArbitraryArgs,
		RunE:  func(*cobra.Command, []string) error { return errors.New("cache takes one command: clean or path") },
	}
	onRoot := func(use, short string, act func(out io.Writer, root string) error) {
		command.AddCommand(&cobra.Command{
			Use: use, Short: short, Args: cobra.NoArgs,
			RunE: func(command *cobra.Command, _ []string) error {
				root, err := cache.Root()
				if err != nil {
					return err
				}
				return act(command.OutOrStdout(), root)
			},
		})
	}
	onRoot("clean", "Empty the cache", func(_ io.Writer, root string) error { return cache.Clean(root) })
	onRoot("path", "Print the cache's folder", func(out io.Writer, root string) error {
		_, err := fmt.Fprintln(out, root)
		return err
	})
	return command
}
