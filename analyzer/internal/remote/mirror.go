package remote

import "strings"

// Mirrors maps the start of an address to what is asked in its place.
type Mirrors map[string]string

// Apply returns the address that is really asked. The longest start wins, and it must end where a part of the address
// does, so that the mirror of charts.example is not asked for charts.example.org.
func (m Mirrors) Apply(address string) string {
	asked, longest := address, 0
	for start, mirror := range m {
		rest, found := strings.CutPrefix(address, strings.TrimSuffix(start, "/"))
		if !found || len(start) <= longest {
			continue
		}
		switch {
		case strings.HasSuffix(start, ":") && !strings.HasSuffix(mirror, ":"):
			// git's user@host:path has no slash after the host.
			asked = strings.TrimSuffix(mirror, "/") + "/" + rest
		case strings.HasSuffix(mirror, ":") && !strings.HasSuffix(start, ":") && strings.HasPrefix(rest, "/"):
			asked = mirror + rest[1:]
		case rest == "" || rest == ".git" || rest[0] == '/' || strings.HasSuffix(start, ":"):
			asked = strings.TrimSuffix(mirror, "/") + rest
		default:
			continue
		}
		longest = len(start)
	}
	return asked
}
