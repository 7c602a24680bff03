package config

import (
	"errors"
	"io/fs"
	"net/url"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/remote"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Source says where a remote source is had instead. It has either a Path or a Mirror.
type Source struct {
	// URL is as the user wrote it.
	URL string
	// Path is a folder or an archive of the tree that stands for every version of the source at URL.
	Path string
	// Mirror is asked for every address that begins with URL.
	Mirror string
}

// Mirrors are those of the key `sources`.
func (s *Settings) Mirrors() remote.Mirrors {
	mirrors := remote.Mirrors{}
	for _, entry := range s.Sources {
		if entry.Mirror != "" {
			mirrors[strings.TrimSuffix(entry.URL, "/")] = entry.Mirror
		}
	}
	return mirrors
}

func (d *decoder) source(node *value.Node) (s Source) {
	before := len(d.faults)
	d.fields(node, keys{
		"url":    func(n *value.Node) { s.URL = d.text(n) },
		"path":   func(n *value.Node) { s.Path = d.vendoredPath(n) },
		"mirror": func(n *value.Node) { s.Mirror = d.mirror(n) },
	}, "url")
	if len(d.faults) == before && (s.Path == "") == (s.Mirror == "") {
		d.fail(node.Span(), `this entry needs either the key "path" or the key "mirror"`)
	}
	return s
}

func (d *decoder) vendoredPath(node *value.Node) string {
	before := len(d.faults)
	name := d.treePath(node)
	if _, err := d.files.Stat(d.files.Path(name)); len(d.faults) == before && errors.Is(err, fs.ErrNotExist) {
		d.fail(node.Span(), "%q does not exist", node)
	}
	return name
}

// mirror does not quote the address, which may hold a login.
func (d *decoder) mirror(node *value.Node) string {
	address := d.text(node)
	if address != "" && !strings.Contains(address, ":") {
		d.fail(node.Span(), "a mirror is an address with a scheme, such as https:// or oci://")
	}
	if _, err := url.Parse(address); err != nil && strings.Contains(address, "://") {
		d.fail(node.Span(), "this mirror is no valid URL; write a / or # in its password as %%2F or %%23")
	}
	return address
}
