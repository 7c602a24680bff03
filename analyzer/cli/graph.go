package cli

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/klint-dev/klint/analyzer/internal/report"
)

var graphFormats = []string{"text", "mermaid", "json"}

type graphFlags struct {
	inputFlags
	format, focus string
	all           bool
}

func graphCommand() *cobra.Command {
	var f graphFlags
	command := &cobra.Command{
		Use:   "graph [PATH|-]...",
		Short: "Draw the references between objects, with the broken ones marked",
		Long: "Draw the references from load balancers and routes through Services to workloads and providers,\n" +
			"and from Flux's and Argo CD's objects to their sources and to what they depend on.\n" +
			"An edge is broken where `klint check` gives an error or a warning. That does not change the exit status.",
		Example: "  klint graph\n  klint graph k8s --focus Service/web\n  klint graph --format mermaid > graph.mmd",
		RunE:    f.run,
	}
	f.register(command)
	command.Flags().StringVar(&f.format, "format", "text", "the `FORMAT`: "+strings.Join(graphFormats, ", "))
	command.Flags().StringVar(&f.focus, "focus", "", "draw only `KIND/NAME` (or KIND/NAMESPACE/NAME) and its neighbours")
	command.Flags().BoolVar(&f.all, "all", false, "also draw objects without references; JSON always has them")
	cobra.CheckErr(command.RegisterFlagCompletionFunc("format", oneOf(graphFormats...)))
	return command
}

func (f *graphFlags) run(command *cobra.Command, paths []string) error {
	if !slices.Contains(graphFormats, f.format) {
		return fmt.Errorf("there is no format %q: use %s", f.format, strings.Join(graphFormats, ", "))
	}
	model, err := f.load(command, paths)
	if err != nil {
		return err
	}
	drawing, err := model.Diagram(command.Context())
	if err == nil && f.focus != "" {
		err = drawing.Focus(f.focus)
	}
	if err != nil {
		return err
	}
	if !f.all && f.focus == "" && f.format != "json" {
		drawing.LeaveOutUnconnected()
	}
	out := bufio.NewWriter(command.OutOrStdout())
	switch f.format {
	case "json":
		return report.JSON(command.OutOrStdout(), drawing)
	case "mermaid":
		drawing.WriteMermaid(out)
	default:
		drawing.WriteTree(out, wantsColor())
	}
	return out.Flush()
}
