// Package headstart starts a renderer while the command itself is still starting, if the command
// line suggests a short run that renders. Most of such a run is the two starts, one after the other.
// It imports little, so that its init precedes that of the Kubernetes packages.
package headstart

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/load/render/child"
)

const mostPaths = 8

func init() {
	if role := roleFor(os.Args[min(1, len(os.Args)):]); role != "" && runtime.NumCPU() > 1 {
		if started, err := child.Start(role); err == nil {
			child.Prestarted.Store(started)
		}
	}
}

// roleFor only guesses: a wrong guess costs time, and changes no result.
func roleFor(args []string) child.Role {
	if len(args) == 0 || args[0] != "check" && args[0] != "pre-commit" {
		return ""
	}
	for _, arg := range args {
		if arg == "pre-commit" || arg == "--staged" || strings.HasPrefix(arg, "--since") {
			return child.ForOverlays
		}
	}
	for _, path := range args[1:min(len(args), mostPaths)] {
		for _, folder := range []string{path, filepath.Dir(path), filepath.Dir(filepath.Dir(path))} {
			if exists(filepath.Join(folder, "kustomization.yaml")) {
				return child.ForOverlays
			}
			if exists(filepath.Join(folder, "Chart.yaml")) {
				return child.ForAny
			}
		}
	}
	return ""
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
