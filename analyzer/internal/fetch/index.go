package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/remote"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// indexEntry is one version of a chart in a Helm repository's index.yaml.
type indexEntry struct {
	Version, Digest string
	URLs            []string
}

type loadedIndex struct {
	charts map[string][]indexEntry
	err    error
}

func (f *fetcher) fetchFromIndex(ctx context.Context, j job) (remote.Copy, error) {
	repositories, err := f.client.repositories()
	if err != nil {
		return remote.Copy{}, err
	}
	slash := strings.LastIndex(j.address, "/")
	repository, err := repositories.urlOf(j.address[:max(slash, 0)])
	if err != nil {
		return remote.Copy{}, err
	}
	repository = strings.TrimRight(repository, "/")
	entry, err := f.findEntry(ctx, repository, j.address[slash+1:], j.Version)
	if err != nil {
		return remote.Copy{}, err
	}
	var expected digest.Digest
	if entry.Digest != "" {
		expected = digest.NewDigestFromEncoded(digest.SHA256, strings.ToLower(strings.TrimPrefix(entry.Digest, "sha256:")))
		if expected.String() == j.old.Digest {
			return j.old, nil
		}
	}
	address, err := f.archiveAddress(j, repository, entry)
	if err != nil {
		return remote.Copy{}, err
	}
	staged, err := f.fetchArchive(ctx, j, address, repository, expected)
	staged.Version = entry.Version
	return staged, err
}

func (f *fetcher) findEntry(ctx context.Context, repository, name, version string) (indexEntry, error) {
	index := f.indexes.Get(repository, func() loadedIndex {
		charts, err := f.readIndex(ctx, repository)
		return loadedIndex{charts, err}
	})
	if index.err != nil {
		return indexEntry{}, index.err
	}
	entries := index.charts[name]
	if len(entries) == 0 {
		return indexEntry{}, fmt.Errorf("the repository's index has no chart %q", name)
	}
	versions := make([]string, len(entries))
	for i, entry := range entries {
		versions[i] = entry.Version
	}
	chosen, err := choose(versions, version, "")
	if err != nil {
		return indexEntry{}, err
	}
	return entries[slices.Index(versions, chosen)], nil
}

func (f *fetcher) readIndex(ctx context.Context, repository string) (map[string][]indexEntry, error) {
	body, err := f.client.get(ctx, repository+"/index.yaml", repository)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	text, err := io.ReadAll(bounded(body, maxFileBytes))
	if err != nil {
		return nil, fmt.Errorf("cannot read the repository's index: %w", err)
	}
	// Each value takes far more memory than its text, so a file of little but values must be refused first.
	const maxValues = 3_000_000
	if bytes.Count(text, []byte("\n"))+bytes.Count(text, []byte(",")) > maxValues {
		return nil, fmt.Errorf("%s/index.yaml has more than %d lines and commas", repository, maxValues)
	}
	documents := parse.Documents("index.yaml", source.Decode(string(text)))
	if len(documents) == 0 || documents[0].Root.Get("entries").Kind() != value.Map {
		return nil, fmt.Errorf("%s/index.yaml is not the index of a Helm repository", repository)
	}
	return chartsOf(documents[0].Root), nil
}

func chartsOf(index *value.Node) map[string][]indexEntry {
	charts := map[string][]indexEntry{}
	for name, versions := range index.Get("entries").Fields() {
		for listed := range versions.Items() {
			entry := indexEntry{Version: listed.Get("version").Text()}
			if digest := listed.Get("digest"); digest.IsSet() {
				entry.Digest = digest.Text()
			}
			for address := range listed.Get("urls").Items() {
				entry.URLs = append(entry.URLs, address.Text())
			}
			charts[name] = append(charts[name], entry)
		}
	}
	return charts
}

func (f *fetcher) archiveAddress(j job, repository string, entry indexEntry) (string, error) {
	if len(entry.URLs) == 0 {
		return "", fmt.Errorf("the index has no URL for version %s", entry.Version)
	}
	base, err := url.Parse(repository + "/")
	if err != nil {
		return "", err
	}
	written, err := url.Parse(entry.URLs[0])
	if err != nil {
		return "", fmt.Errorf("the index has a malformed URL for version %s", entry.Version)
	}
	if !written.IsAbs() {
		return base.ResolveReference(written).String(), nil
	}
	address := f.mirrors.Apply(entry.URLs[0])
	if address != entry.URLs[0] && j.address == j.URL && entry.Digest == "" {
		// The copy is filed under the repository's own address, so nothing would tell it from the true one.
		return "", errors.New("the index has no digest by which to check a mirror's archive: mirror the repository too")
	}
	return address, nil
}

func (f *fetcher) fetchArchive(ctx context.Context, j job, address, repository string, expected digest.Digest) (remote.Copy, error) {
	if strings.HasPrefix(address, ociScheme) {
		j.address = address
		staged, err := f.fetchFromRegistry(ctx, j)
		if err == nil && expected != "" && staged.Digest != expected.String() {
			err = errDigest(staged.Digest, expected)
		}
		return staged, err
	}
	body, err := f.client.get(ctx, address, repository)
	if err != nil {
		return remote.Copy{}, err
	}
	defer func() { _ = body.Close() }()
	staged, err := save(body, j.folder, maxArchiveBytes, expected)
	if err != nil {
		return remote.Copy{}, err
	}
	return staged, inspectArchive(staged.Path)
}
