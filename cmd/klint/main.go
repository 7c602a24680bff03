// Command klint tells what will break in Kubernetes manifests, kubeconfigs and Pulumi or Terraform state.
package main

import (
	"os"

	"github.com/klint-dev/klint/analyzer/cli"
)

func main() { os.Exit(cli.Main()) }
