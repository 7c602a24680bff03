package tree

import (
	"bufio"
	"fmt"
	"io"
	"strings"
)

// ReadStored reads those of the files that a tree has in git, with one request, where opening
// each would wait for git's answer. It leaves out what is large or cannot be read that way.
func ReadStored(files Tree, names []string) map[string]string {
	snapshot, isSnapshot := files.(*Snapshot)
	if !isSnapshot {
		return nil
	}
	var stored []string
	var hashes strings.Builder
	for _, name := range names {
		if found := snapshot.blobs[name]; strings.HasPrefix(found.mode, "100") {
			stored = append(stored, name)
			hashes.WriteString(found.hash + "\n")
		}
	}
	if len(stored) == 0 {
		return nil
	}
	command := snapshot.repository.command("cat-file", "--batch", "--buffer")
	command.Stdin = strings.NewReader(hashes.String())
	output, err := command.StdoutPipe()
	if err != nil || command.Start() != nil {
		return nil
	}
	texts := readBatch(bufio.NewReader(output), stored)
	// Closing the pipe ends a git that has more to say.
	_ = output.Close()
	_ = command.Wait()
	return texts
}

func readBatch(replies *bufio.Reader, names []string) map[string]string {
	const largest = 1 << 20
	texts := make(map[string]string, len(names))
	for _, name := range names {
		var hash string
		var size int
		header, _ := replies.ReadString('\n')
		if _, err := fmt.Sscanf(header, "%s blob %d\n", &hash, &size); err != nil {
			break
		}
		if size > largest {
			_, _ = replies.Discard(size + 1)
			continue
		}
		content := make([]byte, size+1)
		if _, err := io.ReadFull(replies, content); err != nil {
			break
		}
		texts[name] = string(content[:size])
	}
	return texts
}
