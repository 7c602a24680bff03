package cli_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
)

// host is a server on loopback. It can play a Helm repository, an OCI registry and a git server.
type host struct {
	*httptest.Server
	mutex    sync.Mutex
	handlers map[string]http.HandlerFunc
	requests []*http.Request
	index    map[string]string
	tags     map[string][]string
	// login is the Authorization header that the host demands, and token the one that its registry hands out for it.
	login, token string
}

func newHost(t *testing.T) *host { return startHost(t, (*httptest.Server).Start) }

func startHost(t *testing.T, start func(*httptest.Server)) *host {
	h := &host{handlers: map[string]http.HandlerFunc{}, index: map[string]string{}, tags: map[string][]string{}, token: rand.Text()}
	h.Server = httptest.NewUnstartedServer(h)
	start(h.Server)
	t.Cleanup(h.Close)
	h.put("/token", fmt.Appendf(nil, `{"token": %q}`, h.token))
	return h
}

func (h *host) ServeHTTP(out http.ResponseWriter, request *http.Request) {
	h.mutex.Lock()
	h.requests = append(h.requests, request)
	handler, found := h.handlers[request.URL.Path]
	demanded, challenge := h.login, `Basic realm="test"`
	h.mutex.Unlock()
	if strings.HasPrefix(request.URL.Path, "/v2/") {
		demanded = "Bearer " + h.token
		challenge = fmt.Sprintf(`Bearer realm="%s/token",service="test"`, h.URL)
	}
	switch {
	case demanded != "" && request.Header.Get("Authorization") != demanded:
		out.Header().Set("WWW-Authenticate", challenge)
		out.WriteHeader(http.StatusUnauthorized)
	case found:
		handler(out, request)
	default:
		http.NotFound(out, request)
	}
}

func (h *host) handle(name string, handler http.HandlerFunc) (former http.HandlerFunc) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	former = h.handlers[name]
	h.handlers[name] = handler
	return former
}

func (h *host) put(name string, content []byte) {
	h.handle(name, func(out http.ResponseWriter, _ *http.Request) { _, _ = out.Write(content) })
}

func (h *host) demandLogin(header string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.login = header
}

// move serves a path from another host, and redirects there.
func (h *host) move(name string, to *host) {
	to.handle("/moved"+name, h.handle(name, http.RedirectHandler(to.URL+"/moved"+name, http.StatusTemporaryRedirect).ServeHTTP))
}

// asked returns each request since the last call, as its path and its Authorization header.
func (h *host) asked() (requests []string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for _, request := range h.requests {
		requests = append(requests, strings.TrimSpace(request.URL.Path+" "+request.Header.Get("Authorization")))
	}
	h.requests = nil
	return requests
}

func (h *host) registry() string { return "oci://" + h.Listener.Addr().String() }

// publish adds a chart to the index, and returns the path of its archive.
func (h *host) publish(name, version string, archive []byte) string {
	file := fmt.Sprintf("%s-%s.tgz", name, version)
	h.put("/"+file, archive)
	h.index[name] += fmt.Sprintf("  - {version: %s, digest: '%x', urls: [%s]}\n", version, sha256.Sum256(archive), file)
	text := []byte("entries:\n")
	for chart, entries := range h.index {
		text = fmt.Appendf(text, "  %s:\n%s", chart, entries)
	}
	h.put("/index.yaml", text)
	return "/" + file
}

// push adds a chart to the registry, and returns the path of its layer.
func (h *host) push(name, tag string, archive []byte) string {
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256(archive))
	root := path.Join("/v2", name)
	h.put(root+"/blobs/"+digest, archive)
	h.handle(root+"/manifests/"+tag, func(out http.ResponseWriter, _ *http.Request) {
		const layer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
		out.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
		fmt.Fprintf(out, `{"schemaVersion": 2, "layers": [{"mediaType": %q, "digest": %q, "size": %d}]}`, layer, digest, len(archive))
	})
	h.tags[name] = append(h.tags[name], tag)
	h.put(root+"/tags/list", fmt.Appendf(nil, `{"tags": ["%s"]}`, strings.Join(h.tags[name], `", "`)))
	return root + "/blobs/" + digest
}

// serveGit commits the files to a repository at /team/base, tags them v1.0.0, and returns the commit.
func (h *host) serveGit(t *testing.T, files map[string]string) string {
	needs(t, "git")
	repository := newScratch(t)
	for name, content := range files {
		repository.write(name, content)
	}
	repository.run(0, "git", "init", "-q")
	repository.run(0, "git", "add", "-A")
	repository.run(0, "git", "commit", "-qm", "Release")
	repository.run(0, "git", "tag", "-am", "Release", "v1.0.0")
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	backend := &cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Root: "/team/base",
		Env: []string{"GIT_PROJECT_ROOT=" + repository.dir, "GIT_HTTP_EXPORT_ALL=1"},
	}
	h.handle("/team/base/info/refs", backend.ServeHTTP)
	h.handle("/team/base/git-upload-pack", backend.ServeHTTP)
	return strings.TrimSpace(repository.run(0, "git", "rev-parse", "HEAD"))
}

func workload(name, memory string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: Pod
metadata: {name: %s, namespace: shop}
spec:
  containers:
    - name: server
      image: registry.example/server:1
      resources:
        limits:
          memory: %s
`, name, memory)
}

// chartFiles make a Pod whose name tells which version was rendered.
func chartFiles(name, version string) map[string]string {
	return map[string]string{
		name + "/Chart.yaml":         fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", name, version),
		name + "/values.yaml":        "memory: 64Mi\n",
		name + "/templates/pod.yaml": workload(name+"-"+version, "{{ .Values.memory }}"),
	}
}

func packChart(t *testing.T, name, version string) []byte { return pack(t, chartFiles(name, version)) }

func pack(t *testing.T, files map[string]string) []byte {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		must(archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(files[name])), Mode: 0o644}))
		_, err := archive.Write([]byte(files[name]))
		must(err)
	}
	must(archive.Close())
	must(zipper.Close())
	return packed.Bytes()
}
