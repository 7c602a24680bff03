//go:build pins

// Package pins is never built. k8s.io/kubernetes requires its staging modules at v0.0.0, which does not
// exist, so `go list -m all` fails unless go.mod requires a real version of each. These imports keep
// `go mod tidy` from removing the modules that klint does not otherwise need.
package pins

import (
	_ "k8s.io/cloud-provider/api"
	_ "k8s.io/cluster-bootstrap"
	_ "k8s.io/cri-streaming"
	_ "k8s.io/csi-translation-lib"
	_ "k8s.io/externaljwt"
	_ "k8s.io/kube-controller-manager"
	_ "k8s.io/kube-proxy"
	_ "k8s.io/kube-scheduler"
	_ "k8s.io/metrics"
	_ "k8s.io/mount-utils"
	_ "k8s.io/sample-apiserver/pkg/apis/wardle"
)
