package fetch

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/klint-dev/klint/analyzer/internal/remote"
)

// save writes a download into a folder. Unless the expected digest is empty, the download must have it.
func save(body io.Reader, folder string, limit int64, expected digest.Digest) (remote.Copy, error) {
	algorithm := digest.SHA256
	if expected != "" {
		if err := expected.Validate(); err != nil {
			return remote.Copy{}, fmt.Errorf("the digest that it should have is malformed: %w", err)
		}
		algorithm = expected.Algorithm()
	}
	digester := algorithm.Digester()
	name := filepath.Join(folder, "download")
	if err := writeFile(name, io.TeeReader(bounded(body, limit), digester.Hash())); err != nil {
		return remote.Copy{}, fmt.Errorf("the download failed: %w", err)
	}
	if expected != "" && digester.Digest() != expected {
		return remote.Copy{}, errDigest(digester.Digest().String(), expected)
	}
	return remote.Copy{Path: name, Digest: digester.Digest().String()}, nil
}

func errDigest(got string, expected digest.Digest) error {
	return fmt.Errorf("the download has the digest %s, and should have %s", got, expected)
}

// inspectArchive refuses a chart for whatever would refuse an artifact, and leaves it packed.
func inspectArchive(archive string) error {
	files := &folderWriter{limit: maxArchiveBytes}
	return eachEntry(archive, func(header *tar.Header, _ io.Reader) error {
		_, err := files.admit(header.Name, header.Size)
		return err
	})
}

func unpackArchive(archive, folder string) error {
	files := &folderWriter{folder: folder, limit: maxArchiveBytes}
	err := eachEntry(archive, func(header *tar.Header, content io.Reader) error {
		switch header.Typeflag {
		case tar.TypeReg:
			return files.addFile(header.Name, header.Size, content)
		case tar.TypeSymlink:
			return files.addLink(header.Name, header.Linkname)
		case tar.TypeLink:
			// The target of a hard link starts at the archive's top.
			toTop := strings.Repeat("../", strings.Count(path.Clean(header.Name), "/"))
			return files.addLink(header.Name, toTop+header.Linkname)
		}
		_, err := files.admit(header.Name, header.Size)
		return err
	})
	if err != nil {
		return err
	}
	return files.finish()
}

func eachEntry(archive string, visit func(*tar.Header, io.Reader) error) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return fmt.Errorf("it is no .tgz archive: %w", err)
	}
	entries := tar.NewReader(bounded(unzipped, maxArchiveBytes))
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && header.Typeflag != tar.TypeXGlobalHeader {
			err = visit(header, entries)
		}
		if err != nil {
			return fmt.Errorf("the archive is refused: %w", err)
		}
	}
}
