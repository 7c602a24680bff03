package cli

import "github.com/spf13/cobra"

func loadBalancerCommands() []*cobra.Command { return nil }
