package source

import "strings"

// WithoutLogin drops the user and password from a URL, so that it can be shown.
func WithoutLogin(address string) string {
	if scheme, rest, hasScheme := strings.Cut(address, "://"); hasScheme {
		return scheme + "://" + rest[strings.LastIndexByte(rest, '@')+1:]
	}
	return address
}
