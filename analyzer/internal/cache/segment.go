package cache

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A segment is a file with the entries that one run added, since a file for each would cost more than many
// of them save. An entry is its label, its length in four bytes, and its content. A segment never changes.

const (
	segmentSuffix = ".segment"
	headerBytes   = len(label{}) + 4

	maxSegments = 16
	// toleratedWaste is how much unused content a store may keep, for other branches and earlier commits.
	toleratedWaste = 32 << 20
	// maxSegmentBytes keeps one run from filling the cache alone.
	maxSegmentBytes = maxBytes / 2
)

type place struct {
	file           *os.File
	offset, length int64
}

// segments are those that a store had when it was first read.
type segments struct {
	files  []*os.File
	places map[label]place
	bytes  int64
}

// readSegments indexes the files of a folder. Their names sort by age, so that a later entry replaces an earlier one.
func readSegments(folder string) *segments {
	s := &segments{places: map[label]place{}}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !strings.HasSuffix(entry.Name(), segmentSuffix) {
			continue
		}
		if file, err := os.Open(filepath.Join(folder, entry.Name())); err == nil {
			s.files = append(s.files, file)
			s.index(file)
		}
	}
	return s
}

func (s *segments) index(file *os.File) {
	info, err := file.Stat()
	if err != nil {
		return
	}
	s.bytes += info.Size()
	var header [headerBytes]byte
	for offset := int64(0); ; {
		if _, err := file.ReadAt(header[:], offset); err != nil {
			return
		}
		offset += int64(headerBytes)
		length := int64(binary.BigEndian.Uint32(header[len(label{}):]))
		if length == 0 || offset+length > info.Size() {
			return
		}
		s.places[label(header[:len(label{})])] = place{file, offset, length}
		offset += length
	}
}

// read returns nil for an entry that is absent or cannot be read.
func (s *segments) read(name label) []byte {
	at, found := s.places[name]
	if !found {
		return nil
	}
	content := make([]byte, at.length)
	if _, err := at.file.ReadAt(content, at.offset); err != nil {
		return nil
	}
	return content
}

func (s *segments) isWasteful(used map[label]bool) bool {
	waste := s.bytes
	for name := range used {
		waste -= s.places[name].length
	}
	return len(s.files) >= maxSegments || waste > toleratedWaste
}

func (s *segments) close() {
	for _, file := range s.files {
		_ = file.Close()
	}
}

func (s *segments) remove() {
	for _, file := range s.files {
		_ = os.Remove(file.Name())
	}
}

// segmentWriter writes to a temporary file, which other runs do not read until it is whole.
type segmentWriter struct {
	// file is nil where the cache cannot be written.
	file   *os.File
	buffer *bufio.Writer
	has    map[label]bool
	bytes  int
}

func newSegmentWriter(folder string) *segmentWriter {
	w := &segmentWriter{has: map[label]bool{}}
	if os.MkdirAll(folder, 0o700) != nil {
		return w
	}
	if file, err := os.CreateTemp(folder, "unfinished-"); err == nil {
		w.file = file
		w.buffer = bufio.NewWriterSize(file, 256<<10)
	}
	return w
}

func (w *segmentWriter) write(name label, content []byte) {
	if w.file == nil || len(content) == 0 || w.bytes+len(content) > maxSegmentBytes {
		return
	}
	w.has[name] = true
	w.bytes += headerBytes + len(content)
	// The buffer keeps its first error for publish.
	_, _ = w.buffer.Write(binary.BigEndian.AppendUint32(name[:], uint32(len(content))))
	_, _ = w.buffer.Write(content)
}

// publish reports whether other runs can now read the segment.
func (w *segmentWriter) publish() bool {
	if w.file == nil {
		return false
	}
	flushed, closed := w.buffer.Flush(), w.file.Close()
	name := fmt.Sprintf("%020d-%d%s", time.Now().UnixNano(), os.Getpid(), segmentSuffix)
	if flushed == nil && closed == nil && os.Rename(w.file.Name(), filepath.Join(filepath.Dir(w.file.Name()), name)) == nil {
		return true
	}
	_ = os.Remove(w.file.Name())
	return false
}
