package tree

import (
	"bufio"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/parallel"
)

// largestAhead bounds the files that are read before they are known to be needed.
const largestAhead = 1 << 20

// ReadStored reads those of the files that a tree has in git, where opening each would wait for
// git's answer. It leaves out what is large or cannot be read that way.
func ReadStored(files Tree, names []string) map[string]string {
	snapshot, isSnapshot := files.(*Snapshot)
	if !isSnapshot {
		return nil
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(snapshot.blobs[name].mode, "100") })
	unchanged, err := parallel.Map(snapshot.repository.ctx, names, snapshot.unchangedOnDisk)
	if err != nil {
		return nil
	}
	texts := make(map[string]string, len(names))
	var others []string
	for i, name := range names {
		if unchanged[i] == "" {
			others = append(others, name)
		} else {
			texts[name] = unchanged[i]
		}
	}
	if len(others) > 0 {
		maps.Copy(texts, snapshot.askFor(others))
	}
	return texts
}

// unchangedOnDisk returns a file that has the hash of its blob, which is faster to get than git's unpacked copy.
func (s *Snapshot) unchangedOnDisk(name string) string {
	if info, err := os.Lstat(s.disk.path(name)); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, err := Read(s.disk, name, largestAhead, 0)
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00%s", len(text), text)
	if err != nil || hex.EncodeToString(hash.Sum(nil)) != s.blobs[name].hash {
		return ""
	}
	return text
}

// askFor gets the blobs with one request.
func (s *Snapshot) askFor(names []string) map[string]string {
	var hashes strings.Builder
	for _, name := range names {
		hashes.WriteString(s.blobs[name].hash + "\n")
	}
	command := s.repository.command("cat-file", "--batch", "--buffer")
	command.Stdin = strings.NewReader(hashes.String())
	output, err := command.StdoutPipe()
	if err != nil || command.Start() != nil {
		return nil
	}
	texts, replies := make(map[string]string, len(names)), bufio.NewReader(output)
	for _, name := range names {
		content, size, err := readBlob(replies, s.blobs[name].hash, largestAhead, 0)
		if err != nil {
			break
		}
		if size <= largestAhead {
			texts[name] = string(content)
		}
	}
	// Closing the pipe ends a git that has more to say.
	_ = output.Close()
	_ = command.Wait()
	return texts
}
