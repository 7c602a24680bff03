package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/klint-dev/klint/analyzer/internal/cache"
	"github.com/klint-dev/klint/analyzer/internal/remote"
)

func cacheCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "cache",
		Short: "Show or empty the cache of results and fetched sources",
		Long:  "klint keeps renders, findings and fetched sources in " + cache.Variable + ", or else in your cache folder.",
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
	onRoot("clean", "Empty the cache, fetched sources included", func(_ io.Writer, root string) error {
		return errors.Join(cache.Clean(root), remote.Open(root).Clean())
	})
	onRoot("path", "Print the cache's folder", func(out io.Writer, root string) error {
		_, err := fmt.Fprintln(out, root)
		return err
	})
	return command
}
