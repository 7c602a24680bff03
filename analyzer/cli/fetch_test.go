package cli_test

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
)

// user has a repository, a home and a cache of their own, and lets klint ask only 127.0.0.1.
type user struct {
	*scratch
	home  *scratch
	cache string
}

func newUser(t *testing.T) *user {
	t.Parallel()
	u := &user{scratch: newScratch(t), home: newScratch(t), cache: t.TempDir()}
	u.env = append(u.env, "KLINT_CACHE="+u.cache, "HOME="+u.home.dir, "DOCKER_CONFIG="+u.home.dir, "no_proxy=*", "NO_PROXY=*",
		"HELM_REPOSITORY_CONFIG="+filepath.Join(u.home.dir, "repositories.yaml"),
		"HELM_REGISTRY_CONFIG="+filepath.Join(u.home.dir, "registry.json"))
	return u
}

func (u *user) klint(status int, command string, arguments ...string) string {
	u.t.Helper()
	return u.run(status, "klint", append([]string{command, "--allow-host", "127.0.0.1"}, arguments...)...)
}

// release writes NAME.yaml, whose value of memory is on line 15.
func (u *user) release(name, url, version, memory string) {
	kind := "default"
	if strings.HasPrefix(url, "oci://") {
		kind = "oci"
	}
	u.write(name+".yaml", fmt.Sprintf(`apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: %[1]s, namespace: shop}
spec: {type: %[2]s, url: "%[3]s"}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: %[1]s, namespace: shop}
spec:
  chart:
    spec:
      {chart: %[1]s, version: "%[4]s", sourceRef: {kind: HelmRepository, name: %[1]s}}
  interval: 1h
  values:
    memory: %[5]s
`, name, kind, url, version, memory))
}

// configure writes .klint.yaml with a catalogue of the test's own, in place of the public one.
func (u *user) configure(catalogue *host, more string) {
	u.write(".klint.yaml", "version: 1\nschemas: ['"+catalogue.URL+"/schemas/{{.ResourceKind}}.json']\n"+more)
}

func newUserWithHost(t *testing.T) (*user, *host) {
	u := newUser(t)
	u.configure(newHost(t), "")
	return u, newHost(t)
}

func forbid(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("want no %q in:\n%s", part, text)
		}
	}
}

func demandUnasked(t *testing.T, server *host) {
	t.Helper()
	if asked := server.asked(); len(asked) > 0 {
		t.Errorf("want no request, got %q", asked)
	}
}

func TestFetchBringsPinnedSourcesOnceAndCheckStaysOffline(t *testing.T) {
	u, server := newUserWithHost(t)
	u.configure(newHost(t), fmt.Sprintf("sources: [{url: 'https://charts.example', mirror: '%s'}]\n", server.URL))
	server.publish("web", "1.0.0", packChart(t, "web", "1.0.0"))
	server.push("queue", "1.0.0", packChart(t, "queue", "1.0.0"))
	commit := server.serveGit(t, map[string]string{
		"deploy/kustomization.yaml": "resources: [pod.yaml]\n",
		"deploy/pod.yaml":           workload("from-git", "64Mi"),
		".gitattributes":            "pod.yaml export-ignore\n",
	})
	u.release("web", "https://charts.example", "1.0.0", "4GB")
	u.release("queue", server.registry(), "1.0.0", "4GB")
	u.write("base/kustomization.yaml", "resources: ['"+server.URL+"/team/base//deploy?ref="+commit+"']\n")

	demand(t, u.klint(0, "check"), "Run `klint fetch` to download 3 remote sources")
	demand(t, u.klint(0, "fetch", "--list"), server.URL+"/web 1.0.0\n", server.registry()+"/queue 1.0.0\n", "/team/base "+commit)
	demandUnasked(t, server)
	demand(t, u.klint(0, "fetch"), "3 fetched")
	server.asked()
	demand(t, u.klint(0, "fetch"), "0 fetched, 3 already in the cache")
	report := u.klint(1, "check", "--no-cache")
	demand(t, report, "web.yaml:15", "queue.yaml:15", "in 3 files")
	forbid(t, report, "klint fetch")
	demand(t, u.run(0, "klint", "render"), "from-git")
	demandUnasked(t, server)

	// What a mirror gave does not stand for the source itself.
	u.configure(newHost(t), "")
	forbid(t, u.klint(1, "check"), "web.yaml:15")
	u.run(0, "klint", "cache", "clean")
	demand(t, u.klint(0, "check"), "3 remote sources")
}

func TestFetchResolvesRangesAgainAndKeepsTheCopyIfThatFails(t *testing.T) {
	u, server := newUserWithHost(t)
	release := func(version string) {
		server.publish("web", version, packChart(t, "web", version))
		server.push("queue", version, packChart(t, "queue", version))
	}
	for _, version := range []string{"1.9.0", "2.0.0", "1.10.0", "1.11.0-rc.1"} {
		release(version)
	}
	u.release("web", server.URL, "1.x", "1Gi")
	u.release("queue", server.registry(), "1.x", "1Gi")
	u.klint(0, "fetch")
	demand(t, u.run(0, "klint", "render"), "web-1.10.0", "queue-1.10.0")
	release("1.11.0")
	u.klint(0, "fetch")
	server.handle("/index.yaml", http.NotFound)
	demand(t, u.klint(2, "fetch"), "cannot fetch "+server.URL+"/web 1.x", "404", "the earlier copy is kept")
	demand(t, u.run(0, "klint", "render"), "web-1.11.0\n", "queue-1.11.0\n")
}

func TestFetchRefusesBadDownloadsAndGoesOn(t *testing.T) {
	u, server := newUserWithHost(t)
	escaping := chartFiles("escaping", "1.0.0")
	escaping["escaping/../../outside"] = "text"
	server.publish("escaping", "1.0.0", pack(t, escaping))
	server.put(server.publish("swapped", "1.0.0", packChart(t, "swapped", "1.0.0")), packChart(t, "swapped", "6.6.6"))
	layer := packChart(t, "layer", "1.0.0")
	server.push("layer", "1.0.0", layer)
	layer[4]++
	server.publish("sound", "1.0.0", packChart(t, "sound", "1.0.0"))
	for _, name := range []string{"escaping", "swapped", "sound", "unknown"} {
		u.release(name, server.URL, "1.0.0", "4GB")
	}
	u.release("layer", server.registry(), "1.0.0", "4GB")
	report := u.klint(2, "check", "--fetch")
	demand(t, report, "sound.yaml:15", "leads out of it", `has no chart "unknown"`, "4 remote sources",
		"swapped 1.0.0: the download has the digest", "layer 1.0.0: the download has the digest")
}

func TestFetchSendsALoginOnlyToItsOwnPort(t *testing.T) {
	u, server := newUserWithHost(t)
	other := newHost(t)
	password := rand.Text()
	encoded := base64.StdEncoding.EncodeToString([]byte("reader:" + password))
	server.demandLogin("Basic " + encoded)
	server.move(server.publish("web", "1.0.0", packChart(t, "web", "1.0.0")), other)
	server.move(server.push("queue", "1.0.0", packChart(t, "queue", "1.0.0")), other)
	u.release("web", server.URL, "1.0.0", "1Gi")
	u.release("queue", server.registry(), "1.0.0", "1Gi")
	demand(t, u.klint(2, "fetch"), "401 Unauthorized", "2 failed")

	u.home.write("repositories.yaml",
		fmt.Sprintf("repositories: [{name: a, url: '%s/', username: reader, password: %s}]", server.URL, password))
	u.home.write("config.json", fmt.Sprintf(`{"auths": {"%s": {"auth": %q}}}`, server.Listener.Addr(), encoded))
	seen := u.klint(0, "fetch")
	demand(t, seen, "2 fetched")
	u.release("absent", strings.Replace(server.URL, "://", "://reader:"+password+"@", 1)+"/moved", "1.0.0", "1Gi")
	seen += u.klint(2, "fetch") + u.klint(0, "fetch", "--list") + strings.Join(other.asked(), "\n")
	err := filepath.WalkDir(u.cache, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			seen += contentOf(t, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	forbid(t, seen, password, encoded, server.token)
}

func TestFetchAsksOnlyAllowedHosts(t *testing.T) {
	u, server := newUserWithHost(t)
	// This is a server of the test's too, under a name that is not allowed.
	other := newHost(t)
	other.URL = strings.Replace(other.URL, "127.0.0.1", "localhost", 1)
	server.move(server.publish("redirected", "1.0.0", packChart(t, "redirected", "1.0.0")), other)
	server.serveGit(t, map[string]string{"kustomization.yaml": "resources: []\n"})
	server.move("/team/base/info/refs", other)
	u.release("redirected", server.URL, "1.0.0", "1Gi")
	u.release("direct", other.URL, "1.0.0", "1Gi")
	u.write("moved/kustomization.yaml", "resources: ['"+server.URL+"/team/base?ref=v1.0.0']\n")
	u.write("rewritten/kustomization.yaml", "resources: ['"+server.URL+"/old/base?ref=v1.0.0']\n")
	u.env = append(u.env, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url."+other.URL+"/.insteadOf", "GIT_CONFIG_VALUE_0="+server.URL+"/old/")
	demand(t, u.klint(2, "fetch"), "4 failed", "the host localhost is not among those of --allow-host")
	demandUnasked(t, other)
	demand(t, u.klint(2, "check", "--allow-host", "https://ghcr.io"), "no scheme")
}

func TestFetchVerifiesCertificatesAndRefusesADowngrade(t *testing.T) {
	u, plain := newUserWithHost(t)
	server := startHost(t, (*httptest.Server).StartTLS)
	server.publish("web", "1.0.0", packChart(t, "web", "1.0.0"))
	server.move(server.publish("downgraded", "1.0.0", packChart(t, "downgraded", "1.0.0")), plain)
	u.release("web", server.URL, "1.0.0", "1Gi")
	u.release("downgraded", server.URL, "1.0.0", "1Gi")
	demand(t, u.klint(2, "fetch"), "certificate", "2 failed")
	u.home.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	u.home.write("repositories.yaml",
		fmt.Sprintf("repositories: [{url: '%s', caFile: '%s'}]", server.URL, filepath.Join(u.home.dir, "ca.pem")))
	demand(t, u.klint(2, "fetch"), "1 fetched", "from HTTPS to plain HTTP")
	demandUnasked(t, plain)
}

func TestFetchFollowsAChartToFurtherSourcesAndAsksABusyServerAgain(t *testing.T) {
	u, server := newUserWithHost(t)
	u.release("inner", server.registry(), "1.0.0", "1Gi")
	outer := chartFiles("outer", "1.0.0")
	outer["outer/templates/inner.yaml"] = contentOf(t, u.dir, "inner.yaml")
	u.write("inner.yaml", "")
	server.publish("outer", "1.0.0", pack(t, outer))
	server.push("inner", "1.0.0", packChart(t, "inner", "1.0.0"))
	index := server.handle("/index.yaml", nil)
	server.handle("/index.yaml", func(out http.ResponseWriter, _ *http.Request) {
		server.handle("/index.yaml", index)
		out.Header().Set("Retry-After", "0")
		out.WriteHeader(http.StatusTooManyRequests)
	})
	u.release("outer", server.URL, "1.0.0", "1Gi")
	demand(t, u.klint(0, "fetch"), "2 fetched")
	demand(t, u.run(0, "klint", "render"), "inner-1.0.0")
}

func TestCheckFetchesForBothTreesOfAChange(t *testing.T) {
	needs(t, "git")
	u, server := newUserWithHost(t)
	for _, version := range []string{"1.0.0", "1.1.0"} {
		files := chartFiles("web", version)
		files["web/templates/pod.yaml"] = workload("web", "{{ .Values.memory }}")
		server.publish("web", version, pack(t, files))
	}
	u.release("web", server.URL, "1.0.0", "4GB")
	u.release("gone", server.URL, "1.0.0", "1Gi")
	u.run(0, "git", "init", "-q")
	u.run(0, "git", "add", "-A")
	u.run(0, "git", "commit", "-qm", "Before")
	u.release("web", server.URL, "1.1.0", "4GB")
	u.run(0, "git", "rm", "-q", "gone.yaml")
	demand(t, u.klint(0, "check", "--fetch", "--since", "HEAD"), "1 finding", "older than this change", "before the change: cannot fetch")
}

func TestCheckFetchesSchemasForStandardInput(t *testing.T) {
	needs(t, "sh")
	u := newUser(t)
	catalogue := newHost(t)
	u.configure(catalogue, "")
	catalogue.put("/schemas/queue.json", []byte(`{"type": "object", "properties": {"size": {"type": "integer"}}}`))
	const object = "apiVersion: queues.example/v1\nkind: %s\nmetadata: {name: a}\nsize: large\n---\n"
	u.write("piped.txt", fmt.Sprintf(object+object, "Queue", "Topic"))
	report := u.run(1, "sh", "-c", "klint check --fetch --allow-host 127.0.0.1 - < piped.txt")
	demand(t, report, "<stdin>:4", "1 error")
	forbid(t, report, "klint fetch")
}

func TestFetchLooksUpADependencysRepositoryByItsName(t *testing.T) {
	u, server := newUserWithHost(t)
	server.publish("web", "1.0.0", packChart(t, "web", "1.0.0"))
	u.write("Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies: [{name: web, version: 1.0.0, repository: '@team'}]\n")
	u.write("values.yaml", "web:\n  memory: 4GB\n")
	demand(t, u.klint(2, "fetch"), `no Helm repository is called "team"`)
	u.home.write("repositories.yaml", fmt.Sprintf("repositories: [{name: team, url: '%s'}]", server.URL))
	demand(t, u.klint(1, "check", "--fetch"), "values.yaml:2")
}

func TestFetchTakesTheHighestTagOfAGitRange(t *testing.T) {
	u, server := newUserWithHost(t)
	server.serveGit(t, map[string]string{"deploy/pod.yaml": workload("from-git", "64Mi")})
	u.write("flux.yaml", fmt.Sprintf(`apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: base, namespace: shop}
spec: {url: "%s/team/base", ref: {semver: 1.x}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: base, namespace: shop}
spec: {path: ./deploy, sourceRef: {kind: GitRepository, name: base}}
`, server.URL))
	demand(t, u.klint(0, "fetch"), "1 fetched")
	demand(t, u.run(0, "klint", "render"), "from-git")
}
