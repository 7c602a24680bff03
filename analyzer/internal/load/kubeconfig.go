package load

import (
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
)

// isKubeconfigName picks the files that a walk opens as kubeconfigs, beside .yaml, .yml and .json.
func isKubeconfigName(string) bool { return false }

// readKubeconfig takes a file that is a kubeconfig, and sets its units.
func readKubeconfig(*file, []parse.Document) bool { return false }

// findKubeconfigs adds the kubeconfigs that the unit's Secrets and ConfigMaps hold.
func findKubeconfigs(*object.Unit) {}
