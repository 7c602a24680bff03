package source

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// ByteOrderMark is the mark that Windows tools put before UTF-8 text.
const ByteOrderMark = "\uFEFF"

// IsUTF16 goes by the byte order mark. That of UTF-32 starts alike.
func IsUTF16(raw string) bool {
	return strings.HasPrefix(raw, "\xff\xfe") && !strings.HasPrefix(raw, "\xff\xfe\x00\x00") || strings.HasPrefix(raw, "\xfe\xff")
}

// Decode turns a file into UTF-8 as kubectl does: a byte order mark selects UTF-16, and each
// byte that is not UTF-8 becomes U+FFFD.
func Decode(raw string) string {
	if IsUTF16(raw) {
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
