package load

import (
	"path"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/load/kubeconfig"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
)

// isKubeconfigName picks the files that a walk opens as kubeconfigs, beside .yaml, .yml and .json.
func isKubeconfigName(name string) bool {
	base := strings.ToLower(path.Base(name))
	return base == "config" || path.Ext(base) == ".conf" || strings.Contains(base, "kubeconfig")
}

// readKubeconfig takes a file that is a kubeconfig, and sets its units.
func readKubeconfig(f *file, documents []parse.Document) bool {
	config, faults := kubeconfig.FromFile(documents)
	if config == nil && len(faults) == 0 {
		return false
	}
	unit := &object.Unit{Name: f.name, Dir: path.Dir(f.name), Format: object.KubeconfigFile, Files: []string{f.name}, Faults: faults}
	if config != nil {
		unit.Kubeconfigs = []*object.Kubeconfig{config}
	}
	f.units = append(f.units, unit)
	return true
}

// findKubeconfigs adds the kubeconfigs that the unit's Secrets and ConfigMaps hold.
func findKubeconfigs(unit *object.Unit) {
	for _, o := range unit.Objects {
		if o.Role <= object.Fragment {
			configs, faults := kubeconfig.InObject(o)
			unit.Kubeconfigs, unit.Faults = append(unit.Kubeconfigs, configs...), append(unit.Faults, faults...)
		}
	}
}
