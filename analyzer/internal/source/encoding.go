package source

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// ByteOrderMark is the mark that Windows tools put before UTF-8 text.
const ByteOrderMark = "\uFEFF"

// Decode turns a file into UTF-8 as kubectl does: a byte order mark selects UTF-16, and each
// byte that is not UTF-8 becomes U+FFFD.
func Decode(raw string) string {
	utf32 := strings.HasPrefix(raw, "\xff\xfe\x00\x00")
	if !utf32 && (strings.HasPrefix(raw, "\xff\xfe") || strings.HasPrefix(raw, "\xfe\xff")) {
		if text, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().String(raw); err == nil {
			raw = text
		}
	}
	raw = strings.TrimPrefix(raw, ByteOrderMark)
	if utf8.ValidString(raw) {
		return raw
	}
	return strings.Map(func(r rune) rune { return r }, raw)
}
