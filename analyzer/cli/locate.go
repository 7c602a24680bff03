package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/klint-dev/klint/analyzer/internal/balancer"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/locate"
	"github.com/klint-dev/klint/analyzer/internal/run"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

func loadBalancerCommands() []*cobra.Command {
	var (
		input           inputFlags
		cluster, chosen string
		names           []string
	)
	for _, format := range locate.Formats() {
		names = append(names, format.Name)
	}
	command := &cobra.Command{
		Use:   "locate [PATH]...",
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
			entries := locate.Entries(locatable(model, cluster, warn), model.Shown)
			return locate.Formats()[format].Write(command.OutOrStdout(), entries)
		},
	}
	input.register(command)
	command.Flags().StringVar(&cluster, "cluster-name", "", "the `NAME` that the controller is given, which is part of each name and tag")
	command.Flags().StringVar(&chosen, "format", names[0], "the output's `FORMAT`: "+strings.Join(names, ", "))
	cobra.CheckErr(command.RegisterFlagCompletionFunc("format", oneOf(names...)))
	return []*cobra.Command{command}
}

// locatable lists the load balancers of the named paths, and says what cannot be known of them.
func locatable(model *run.Model, cluster string, warn func(string)) (found []*balancer.Balancer) {
	for _, file := range unreadFiles(model) {
		warn(model.Shown(file) + " could not be read or built, and may make a load balancer: see `klint check --verbose`")
	}
	for _, b := range balancer.Of(model.Units, model.Request.Settings) {
		named := slices.ContainsFunc(b.Members, func(m *balancer.Member) bool {
			return model.Request.Covers(m.Span().File()) || m.Unit.Built && slices.Contains(model.Checked, m.Unit)
		})
		switch {
		case !named:
		case b.StackUnknown:
			warn(fmt.Sprintf("left out the %s load balancer of %s: its name, namespace or group is not known yet", b.Type, b.Members[0]))
		default:
			if found = append(found, b); cluster != "" {
				b.Cluster = cluster
			}
		}
	}
	if len(found) == 0 {
		warn("found no load balancer of the AWS Load Balancer Controller")
	} else if found[0].Cluster == "" {
		warn("cluster name unknown: pass --cluster-name to get exact names and lookups that match only this cluster")
	}
	return found
}

// unreadFiles lists the failed builds, and the broken or templated manifests that speak of an Ingress or a LoadBalancer.
func unreadFiles(model *run.Model) (files []string) {
	for _, unit := range model.Checked {
		for _, fault := range unit.Faults {
			if fault.Rule == finding.RenderFailed && fault.Severity == finding.Error {
				files = append(files, fault.At.File())
			}
		}
		for _, unread := range unit.Unread {
			has := func(word string) bool { return strings.Contains(unread.Text, word) }
			if model.Request.Covers(unread.File) && has("apiVersion") && (has("Ingress") || has("LoadBalancer")) {
				files = append(files, unread.File)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
