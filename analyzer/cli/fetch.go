package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/klint-dev/klint/analyzer/internal/cache"
	"github.com/klint-dev/klint/analyzer/internal/fetch"
	"github.com/klint-dev/klint/analyzer/internal/remote"
	"github.com/klint-dev/klint/analyzer/internal/run"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

func fetchCommand() *cobra.Command {
	var f inputFlags
	var allowed []string
	var list bool
	command := &cobra.Command{
		Use:   "fetch [PATH|-]...",
		Short: "Download the charts, sources and schemas that the input refers to",
		Long: "Download the remote charts, artifacts, git sources, files and schemas that the input refers to into the cache,\n" +
			"where `klint check` reads them. It uses your own logins for Helm, Docker and git, and your proxies.\n\n" +
			"Exit status: 0 all is fetched, 2 a source failed or klint could not do the job.",
		Example: "  klint fetch\n  klint fetch --list\n  klint fetch --allow-host ghcr.io --allow-host pkg-containers.githubusercontent.com",
		RunE: func(command *cobra.Command, paths []string) error {
			hosts, err := fetch.ParseHosts(allowed)
			if err != nil {
				return err
			}
			if list {
				return f.list(command, paths)
			}
			result, err := f.fetch(command, paths, run.Change{}, hosts)
			if err == nil {
				_, err = fmt.Fprintln(command.OutOrStdout(), summariseFetch(result))
			}
			return errors.Join(append(result.Failures, err)...)
		},
	}
	f.register(command)
	f.registerSchemas(command)
	registerAllowHost(command, &allowed)
	command.Flags().BoolVar(&list, "list", false, "print the addresses, and download nothing")
	return command
}

func registerAllowHost(command *cobra.Command, hosts *[]string) {
	command.Flags().StringArrayVar(hosts, "allow-host", nil, "download only from this `HOST` (repeatable)")
}

func (f *inputFlags) list(command *cobra.Command, paths []string) error {
	wanted, err := f.wanted(command, paths, run.Change{})
	if err != nil {
		return err
	}
	for _, line := range fetch.List(wanted) {
		if _, err := fmt.Fprintln(command.OutOrStdout(), source.Printable(line)); err != nil {
			return err
		}
	}
	return nil
}

// fetch leaves the command's standard input as it found it, for a check that follows.
func (f *inputFlags) fetch(command *cobra.Command, paths []string, change run.Change, hosts fetch.Hosts) (fetch.Result, error) {
	root, err := cache.Root()
	if err != nil {
		return fetch.Result{}, err
	}
	var consumed bytes.Buffer
	unread := io.TeeReader(command.InOrStdin(), &consumed)
	rewind := func() { command.SetIn(io.MultiReader(bytes.NewReader(consumed.Bytes()), unread)) }
	defer rewind()
	options := fetch.Options{Store: remote.Open(root), Allowed: hosts, Progress: showDownloads}
	return fetch.Run(command.Context(), options, func() (remote.Wanted, error) {
		rewind()
		return f.wanted(command, paths, change)
	})
}

func (f *inputFlags) wanted(command *cobra.Command, paths []string, change run.Change) (remote.Wanted, error) {
	options, stop := f.options(command, paths)
	defer stop()
	options.Change = change
	return run.Wanted(command.Context(), options)
}

func showDownloads(total int) (step, stop func()) {
	count, stop := showProgress("Fetched %d of %d sources")
	count(total, 0)
	return func() { count(0, 1) }, stop
}

func summariseFetch(result fetch.Result) string {
	text := fmt.Sprintf("Sources: %d fetched, %d already in the cache", result.Fetched, result.Current)
	if result.Absent > 0 {
		text += fmt.Sprintf(", %d not in their catalogue", result.Absent)
	}
	if len(result.Failures) > 0 {
		text += fmt.Sprintf(", %d failed", len(result.Failures))
	}
	return text + "."
}
