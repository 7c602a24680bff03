package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/klint-dev/klint/analyzer/internal/locate"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

func locateCommand() *cobra.Command {
	var (
		input           inputFlags
		cluster, chosen string
		names           []string
	)
	for _, format := range locate.Formats() {
		names = append(names, format.Name)
	}
	command := &cobra.Command{
		Use:   "locate [PATH|-]...",
		Short: "Tell how to refer to the AWS load balancers that the input makes",
		Long: "For each load balancer that the AWS Load Balancer Controller makes of an Ingress or a Service,\n" +
			"locate prints its name, tags and members, or a lookup to paste into Terraform, Pulumi or a shell.",
		Example: "  klint locate k8s/ --cluster-name prod --format terraform",
		RunE: func(command *cobra.Command, paths []string) error {
			format := slices.Index(names, chosen)
			if format < 0 {
				return fmt.Errorf("%q is no format of locate: use %s", chosen, strings.Join(names, ", "))
			}
			if source.Printable(cluster) != cluster {
				return errors.New("--cluster-name must not hold control characters")
			}
			model, err := input.load(command, paths)
			if err != nil {
				return err
			}
			warn := func(text string) { fmt.Fprintln(command.ErrOrStderr(), source.Printable(text)) }
			entries := locate.Entries(model.Balancers(cluster, warn), model.Shown)
			return locate.Formats()[format].Write(command.OutOrStdout(), entries)
		},
	}
	input.register(command)
	command.Flags().StringVar(&cluster, "cluster-name", "", "the `NAME` that the controller is given, which is part of each name and tag")
	command.Flags().StringVar(&chosen, "format", names[0], "the output's `FORMAT`: "+strings.Join(names, ", "))
	cobra.CheckErr(command.RegisterFlagCompletionFunc("format", oneOf(names...)))
	return command
}
