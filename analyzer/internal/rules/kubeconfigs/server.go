package kubeconfigs

import (
	"cmp"
	"fmt"
	"math"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/kubeconfig"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var server = &rule.Rule{
	ID:       "kubeconfig-server",
	Severity: finding.Error,
	Summary:  "A kubeconfig's cluster with a missing or unusable server address.",
	Check:    each(checkServers),
}

const serverHelp = "Write the API server's URL, such as https://api.example.com:6443."

func checkServers(s subject) {
	signedIn := s.clustersWithCredentials()
	for _, cluster := range s.entries[object.Clusters] {
		if absent(cluster, "server") {
			s.report(cluster.Reach, cmp.Or(cluster.Settings, cluster.Item), describe(cluster)+" has no server", serverHelp)
		} else if address := known(cluster, "server"); address != nil {
			s.checkAddress(cluster, address, signedIn[cluster.Name.Text()])
		}
		if proxy := known(cluster, "proxy-url"); proxy != nil {
			parsed, err := url.Parse(proxy.Str())
			if err != nil || !slices.Contains([]string{"http", "https", "socks5"}, parsed.Scheme) {
				s.report(cluster.Reach, proxy, fmt.Sprintf("clients refuse the proxy-url %q of %s", proxy, describe(cluster)),
					"Write a URL that starts with http://, https:// or socks5://.")
			}
		}
	}
}

func (s subject) checkAddress(cluster object.KubeconfigEntry, address *value.Node, signedIn bool) {
	text, severity := address.Str(), cluster.Reach
	hasScheme := strings.Contains(text, "://")
	if !hasScheme {
		text = "http://" + text
	}
	parsed, problem := parseAddress(text)
	help := serverHelp
	if problem == "" && !hasScheme {
		problem = "has no scheme, so clients speak plain HTTP and drop the CA and all credentials"
		help = "Put https:// before it."
		if strings.Trim(parsed.Path, "/") != "" {
			problem = "has a path but no scheme, which clients refuse"
		} else if isLoopback(parsed.Hostname()) && !signedIn {
			severity = finding.Note
			help = "Put http:// or https:// before it."
		}
	}
	if problem != "" {
		s.report(severity, address, fmt.Sprintf("the server %q of %s %s", address, describe(cluster), problem), help)
	}
}

// parseAddress reads a server's address. If a client cannot use it, it says why, in words that follow "the server".
func parseAddress(text string) (parsed *url.URL, problem string) {
	parsed, err := url.Parse(text)
	_, rest, _ := strings.Cut(strings.ToLower(text), "://")
	switch {
	case strings.ContainsFunc(text, unicode.IsSpace):
		return nil, "holds white space"
	case strings.HasPrefix(text, "<"):
		return nil, "is still inside angle brackets"
	case strings.HasPrefix(rest, "http:/") || strings.HasPrefix(rest, "https:/"):
		return nil, "has its scheme twice, or a mistyped one"
	case err != nil:
		return nil, "is no URL"
	case parsed.Scheme != "http" && parsed.Scheme != "https":
		return nil, "has a scheme other than https or http"
	case parsed.Hostname() == "":
		return nil, "has no host"
	}
	if port, err := strconv.Atoi(cmp.Or(parsed.Port(), "443")); err != nil || port > math.MaxUint16 {
		return nil, "has a port above 65535"
	}
	return parsed, ""
}

// isLoopback reports whether a host is this machine. That includes the hosts that k3d and Docker Desktop write.
func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() ||
		slices.Contains([]string{"localhost", "0.0.0.0", "kubernetes.docker.internal"}, strings.ToLower(host))
}

func (s subject) clustersWithCredentials() map[string]bool {
	users, clusters := map[string]bool{}, map[string]bool{}
	for _, user := range s.entries[object.Users] {
		users[user.Name.Text()] = kubeconfig.HasCredentials(user.Settings)
	}
	clusters[""] = users[""] && len(s.entries[object.Contexts]) == 0
	for _, context := range s.entries[object.Contexts] {
		if users[context.Settings.Get("user").Text()] {
			clusters[context.Settings.Get("cluster").Text()] = true
		}
	}
	return clusters
}
