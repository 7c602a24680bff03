package analyzer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/klint-dev/klint/analyzer"
)

const (
	objectsPerApp = 5
	// One Ingress in faultEvery names a Service that does not exist.
	faultEvery = 100
)

const workloadAndService = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: APP
  namespace: NAMESPACE
  labels:
    app.kubernetes.io/name: APP
spec:
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/name: APP
      app.kubernetes.io/part-of: store
  template:
    metadata:
      labels:
        app.kubernetes.io/name: APP
        app.kubernetes.io/part-of: store
    spec:
      serviceAccountName: APP
      containers:
        - name: api
          image: example.com/store/APP:2.4.1
          args: ["--listen", ":9000"]
          ports:
            - name: api
              containerPort: 9000
          env:
            - name: REGION
              valueFrom:
                configMapKeyRef:
                  name: APP
                  key: region
          resources:
            requests:
              cpu: 250m
              memory: 64Mi
            limits:
              memory: 512Mi
          livenessProbe:
            httpGet:
              path: /alive
              port: api
          securityContext:
            runAsUser: 1000
            runAsNonRoot: true
            readOnlyRootFilesystem: true
---
apiVersion: v1
kind: Service
metadata:
  name: APP
  namespace: NAMESPACE
spec:
  selector:
    app.kubernetes.io/name: SELECTED
    app.kubernetes.io/part-of: store
  ports:
    - name: web
      port: 80
      targetPort: api
`

const restOfApp = `---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: APP
  namespace: NAMESPACE
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: APP
  namespace: NAMESPACE
data:
  region: north
  timeout: "30"
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: APP
  namespace: NAMESPACE
spec:
  ingressClassName: nginx
  rules:
    - host: APP.store.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: BACKEND
                port:
                  name: web
`

// writeWorkload writes one file an application, and returns the number of faults that it planted.
func writeWorkload(b *testing.B, dir string, objects int) (planted int) {
	for i := range objects / objectsPerApp {
		app := fmt.Sprintf("store-%d", i)
		backend := app
		if i%faultEvery == 0 {
			backend += "-service"
			planted++
		}
		fill := strings.NewReplacer("APP", app, "SELECTED", app, "BACKEND", backend, "NAMESPACE", fmt.Sprintf("team-%d", i%25))
		writeFiles(b, dir, map[string]string{app + ".yaml": fill.Replace(workloadAndService + restOfApp)})
	}
	return planted
}

func benchmarkCheck(b *testing.B, dir string, wantErrors int) {
	b.ReportAllocs()
	for b.Loop() {
		if summary := check(b, analyzer.Options{Dir: dir}).Summary; summary.Errors != wantErrors || summary.Warnings != 0 {
			b.Fatalf("got %+v, want %d errors", summary, wantErrors)
		}
	}
}

func BenchmarkCheck10000Objects(b *testing.B) {
	dir := b.TempDir()
	benchmarkCheck(b, dir, writeWorkload(b, dir, 10_000))
}

// BenchmarkOneNamespace shows that matching and the search for near misses grow linearly: all pods
// share a label, and every tenth selector has a typo.
func BenchmarkOneNamespace(b *testing.B) {
	for _, services := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(services), func(b *testing.B) {
			files := map[string]string{}
			for i := range services {
				app := fmt.Sprintf("checkout-%d", i)
				selected := app
				if i%10 == 0 {
					selected = fmt.Sprintf("chekout-%d", i)
				}
				fill := strings.NewReplacer("APP", app, "SELECTED", selected, "NAMESPACE", "store")
				files[fmt.Sprintf("%d.yaml", i/10)] += "---\n" + fill.Replace(workloadAndService)
			}
			dir := b.TempDir()
			writeFiles(b, dir, files)
			benchmarkCheck(b, dir, services/10)
		})
	}
}
