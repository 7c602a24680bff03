package validate

import (
	"sync"

	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/capabilities"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
)

// process guards what Kubernetes keeps in globals: its scheme and its feature gates. Objects are
// judged under the read lock, so runs for different versions take turns, one object at a time.
var process struct {
	sync.RWMutex
	version kinds.Version
	groups  map[string]bool
}

// asServer runs judge while the process stands for an API server of this version that serves the group.
func asServer(target kinds.Version, group string, judge func()) error {
	process.RLock()
	if process.version == target && process.groups[group] {
		defer process.RUnlock()
		judge()
		return nil
	}
	process.RUnlock()

	process.Lock()
	defer process.Unlock()
	if err := becomeServer(target, group); err != nil {
		return err
	}
	judge()
	return nil
}

func becomeServer(target kinds.Version, group string) error {
	if process.groups == nil {
		process.groups = map[string]bool{}
		// Whether privileged containers are allowed is a flag of the server, which nearly every cluster sets.
		capabilities.Initialize(capabilities.Capabilities{AllowPrivileged: true})
	}
	if !process.groups[group] {
		types := typesOf(group)
		if err := types.AddToScheme(legacyscheme.Scheme); err != nil {
			return err
		}
		process.groups[group] = true
	}
	// The gates' own interface has only the method that warns on standard error when a gate changes.
	gates := feature.DefaultMutableFeatureGate.(interface {
		SetEmulationVersionWithLogger(klog.Logger, *version.Version) error
	})
	if err := gates.SetEmulationVersionWithLogger(klog.Logger{}, release(target)); err != nil {
		return err
	}
	process.version = target
	return nil
}

func release(v kinds.Version) *version.Version { return version.MajorMinor(1, uint(v.Minor())) }
