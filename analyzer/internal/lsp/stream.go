package lsp

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// stream frames messages. The library's own framing gives up at a bad header, and this one finds the next message.
type stream struct {
	in  *bufio.Reader
	out io.Writer
}

func newStream(in io.Reader, out io.Writer) stream { return stream{bufio.NewReader(in), out} }

// lengthHeader may follow the rest of a broken message on its line.
var lengthHeader = lazy.Regexp(`(?i)content-length: *(\d+)\s*$`)

// Recv gives an empty message for a header without a usable length. The editor then gets a parse error.
func (s stream) Recv() ([]byte, error) {
	length := 0
	for {
		line, err := s.in.ReadString('\n')
		if err != nil {
			return nil, err
		}
		if match := lengthHeader().FindStringSubmatch(line); match != nil {
			length, _ = strconv.Atoi(match[1])
		}
		if strings.TrimSpace(line) == "" {
			break
		}
	}
	if length > source.MaxManifestBytes {
		length = 0
	}
	return io.ReadAll(io.LimitReader(s.in, int64(length)))
}

func (s stream) Send(message []byte) error {
	_, err := fmt.Fprintf(s.out, "Content-Length: %d\r\n\r\n%s", len(message), message)
	return err
}

func (stream) Close() error { return nil }
