package fetch

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
)

// blob is a file or a link of a commit.
type blob struct {
	name   string
	isLink bool
}

// export writes the files of a commit from its objects. A checkout or `git archive` would obey its .gitattributes.
func (r *bareRepository) export(ctx context.Context, commit, folder string) error {
	listed, err := r.output(ctx, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return err
	}
	var blobs []blob
	var ids strings.Builder
	for record := range strings.SplitSeq(listed, "\x00") {
		described, name, _ := strings.Cut(record, "\t")
		// The fields are the mode, the type and the id. A submodule has the type "commit".
		if fields := strings.Fields(described); len(fields) == 3 && fields[1] == "blob" {
			blobs = append(blobs, blob{name: name, isLink: fields[0] == "120000"})
			ids.WriteString(fields[2] + "\n")
		}
	}
	files := &folderWriter{folder: folder, limit: maxCommitBytes}
	err = r.stream(ctx, ids.String(), func(out io.Reader) error {
		batch := bufio.NewReader(out)
		for _, one := range blobs {
			if err := one.copyTo(files, batch); err != nil {
				return fmt.Errorf("the commit is refused: %w", err)
			}
		}
		return nil
	}, "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return err
	}
	return files.finish()
}

// copyTo reads one answer of `git cat-file --batch`: a line with the size, the content and a line break.
func (b blob) copyTo(files *folderWriter, batch *bufio.Reader) error {
	const maxTargetBytes = 4096
	var size int64
	if _, err := fmt.Fscanf(batch, "%d\n", &size); err != nil {
		return fmt.Errorf("git cannot read %q: %w", b.name, err)
	}
	content := io.LimitReader(batch, size)
	if b.isLink && size <= maxTargetBytes {
		target, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		if err := files.addLink(b.name, string(target)); err != nil {
			return err
		}
	} else if err := files.addFile(b.name, size, content); err != nil {
		return err
	}
	_, err := batch.Discard(1)
	return err
}
