package fetch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	oras "oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/klint-dev/klint/analyzer/internal/remote"
)

const (
	ociScheme = "oci://"
	// chartLayer and legacyChartLayer are the types that Helm's registry client takes for a chart.
	chartLayer       = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	legacyChartLayer = "application/tar+gzip"
)

func (f *fetcher) fetchFromRegistry(ctx context.Context, j job) (remote.Copy, error) {
	repository, err := f.openRepository(j)
	if err != nil {
		return remote.Copy{}, err
	}
	staged, err := pull(ctx, repository, j)
	if refusal, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		err = statusError(refusal.URL, refusal.StatusCode)
	} else if errors.Is(err, auth.ErrBasicCredentialNotFound) {
		err = fmt.Errorf("the registry demands a login: run `helm registry login %s`", repository.Reference.Registry)
	}
	return staged, err
}

func (f *fetcher) openRepository(j job) (*oras.Repository, error) {
	name, isOCI := strings.CutPrefix(j.address, ociScheme)
	repository, err := oras.NewRepository(strings.TrimSuffix(name, "/"))
	if !isOCI || err != nil {
		return nil, errors.New("the address is not of the form oci://host/repository")
	}
	isLocal := isLoopback((&url.URL{Host: repository.Reference.Registry}).Hostname())
	repository.PlainHTTP = j.Insecure || isLocal
	repository.Client = f.client.registry
	if repository.PlainHTTP && !isLocal {
		// The input says `insecure`, and must not be able to send a login over the wire in the clear.
		repository.Client = f.client.anonymous
	}
	return repository, nil
}

func pull(ctx context.Context, repository *oras.Repository, j job) (remote.Copy, error) {
	reference, err := chooseReference(ctx, repository, j)
	if err != nil {
		return remote.Copy{}, err
	}
	layer, err := findLayer(ctx, repository, reference, j.Source)
	if err != nil {
		return remote.Copy{}, err
	}
	if layer.Digest.String() == j.old.Digest {
		return j.old, nil
	}
	body, err := repository.Blobs().Fetch(ctx, layer)
	if err != nil {
		return remote.Copy{}, err
	}
	defer func() { _ = body.Close() }()
	staged, err := save(body, j.folder, maxArchiveBytes, layer.Digest)
	if err != nil {
		return remote.Copy{}, err
	}
	if j.Kind == remote.Chart {
		staged.Version = versionOfTag(reference)
		return staged, inspectArchive(staged.Path)
	}
	unpacked := remote.Copy{Path: filepath.Join(j.folder, "files"), Digest: staged.Digest, Version: reference}
	return unpacked, unpackArchive(staged.Path, unpacked.Path)
}

// chooseReference returns a tag or a digest. It lists the tags only for a range.
func chooseReference(ctx context.Context, repository *oras.Repository, j job) (string, error) {
	if pinned := finalDigest().FindStringSubmatch(j.Version); pinned != nil {
		return pinned[1], nil
	}
	if repository.Reference.Reference != "" {
		return repository.Reference.Reference, nil
	}
	if !j.IsRange && (j.Kind == remote.Artifact || isExact(j.Version)) {
		return strings.ReplaceAll(cmp.Or(j.Version, "latest"), "+", "_"), nil
	}
	var tags []string
	err := repository.Tags(ctx, "", func(page []string) error {
		tags = append(tags, page...)
		if len(tags) > maxEntries {
			return fmt.Errorf("it has more than %d tags", maxEntries)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return choose(tags, j.Version, j.Filter)
}

func findLayer(ctx context.Context, repository *oras.Repository, reference string, source remote.Source) (ocispec.Descriptor, error) {
	var none ocispec.Descriptor
	described, body, err := repository.FetchReference(ctx, reference)
	if err != nil {
		return none, err
	}
	defer func() { _ = body.Close() }()
	if described.Size > maxManifestBytes {
		return none, fmt.Errorf("cannot read its manifest: %w", errTooLarge(maxManifestBytes))
	}
	// This checks the manifest's digest.
	text, err := content.ReadAll(body, described)
	if err != nil {
		return none, fmt.Errorf("cannot read its manifest: %w", err)
	}
	var manifest ocispec.Manifest
	if err := json.Unmarshal(text, &manifest); err != nil {
		return none, fmt.Errorf("cannot read its manifest: %w", err)
	}
	var types []string
	if source.Kind == remote.Chart {
		types = []string{chartLayer, legacyChartLayer}
	} else if source.MediaType != "" {
		types = []string{source.MediaType}
	}
	for _, layer := range manifest.Layers {
		if len(types) == 0 || slices.Contains(types, layer.MediaType) {
			return layer, layer.Digest.Validate()
		}
	}
	if len(types) == 0 {
		return none, errors.New("its manifest has no layer")
	}
	return none, fmt.Errorf("its manifest has no layer of the type %s", types[0])
}
