package fetch

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// Hosts are the only hosts that may be asked, at any port. If there are none, all may be.
type Hosts []string

// ParseHosts reads the values of --allow-host.
func ParseHosts(written []string) (Hosts, error) {
	var hosts Hosts
	for _, host := range written {
		host = strings.ToLower(strings.Trim(host, "[]"))
		if _, err := netip.ParseAddr(host); err != nil && (host == "" || strings.ContainsAny(host, ":/@*, ")) {
			return nil, fmt.Errorf("--allow-host takes one host with no scheme, port or wildcard, such as ghcr.io, not %q", host)
		}
		hosts = append(hosts, host)
	}
	return hosts, nil
}

func (h Hosts) admit(host string) error {
	if len(h) > 0 && !slices.Contains(h, strings.ToLower(host)) {
		return fmt.Errorf("the host %s is not among those of --allow-host", host)
	}
	return nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}
