package load

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

type decompressor func(io.Reader) (io.ReadCloser, error)

// largestWindow bounds the memory that a zstd file may demand. Pulumi's files need 8 MiB.
const largestWindow = 128 << 20

func decompressorFor(head string) decompressor {
	switch {
	case strings.HasPrefix(head, "\x1f\x8b"):
		return func(packed io.Reader) (io.ReadCloser, error) { return gzip.NewReader(packed) }
	case strings.HasPrefix(head, "\x28\xb5\x2f\xfd"):
		return func(packed io.Reader) (io.ReadCloser, error) {
			decoder, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow))
			if err != nil {
				return nil, err
			}
			return decoder.IOReadCloser(), nil
		}
	}
	return nil
}

// readCompressed goes through the content twice, and the first time only counts: a small file can unpack to any size.
func (f *file) readCompressed(open decompressor, content io.Reader) {
	var packed bytes.Buffer
	tool, size, err := survey(open, io.TeeReader(io.LimitReader(content, source.MaxStateBytes), &packed))
	switch {
	case tool == noTool && (err == nil || !strings.Contains(f.name, ".pulumi/stacks/")):
		f.refuse(errors.New("compressed, and no Pulumi or Terraform state"), false)
	case size > source.MaxStateBytes || packed.Len() == source.MaxStateBytes:
		f.refuseLargeState()
	case err != nil:
		f.addFault(tool, finding.Finding{
			Rule: finding.SyntaxError, Severity: finding.Error, At: source.Start(f.name),
			Message: "this compressed state is cut short or damaged", Help: tool.rewrite(),
		})
	default:
		var raw string
		unpacked, err := open(&packed)
		if err == nil {
			defer func() { _ = unpacked.Close() }()
			raw, err = tree.ReadStream(unpacked, size, source.MaxStateBytes, 0)
		}
		f.parseState(tool, raw, err)
		// The lines of a finding are those of the unpacked text, which is not kept for excerpts.
		f.text = ""
	}
}

// survey tells whose state the content is, and counts its bytes up to just past the limit.
func survey(open decompressor, packed io.Reader) (tool stateTool, size int64, err error) {
	unpacked, err := open(packed)
	if err != nil {
		return noTool, 0, err
	}
	defer func() { _ = unpacked.Close() }()
	head, err := io.ReadAll(io.LimitReader(unpacked, source.SniffBytes))
	text := source.Decode(string(head))
	if tool = sniffTool(text); tool == noTool && topKeys(text)["checkpoint"] && topKeys(text)["version"] {
		// A stack that was never updated has no other mark.
		tool = pulumiTool
	}
	if tool == noTool || err != nil {
		return tool, 0, err
	}
	rest, err := io.Copy(io.Discard, io.LimitReader(unpacked, source.MaxStateBytes))
	return tool, int64(len(head)) + rest, err
}
