package validate

import (
	"strings"

	"k8s.io/kubernetes/pkg/util/parsers"
)

// ImageError returns why the kubelet cannot parse the name of an image, or nil.
func ImageError(image string) error {
	if isPlainImage(image) {
		return nil
	}
	_, _, _, err := parsers.ParseImageName(image)
	return err
}

// isPlainImage accepts the commonest names, such as registry.example/team/app:v1.2, at a fraction of the cost of the
// parser's regular expressions. A fuzz test holds that it accepts none that the parser refuses.
func isPlainImage(image string) bool {
	const longest = 128
	name, tag, hasTag := strings.Cut(image, ":")
	return len(image) <= longest && hasTag && areWords(name, "./-") && areWords(tag, ".-_")
}

// areWords reports whether the text is words of small letters and digits, with one separator between each two.
func areWords(text, separators string) bool {
	inWord := false
	for _, c := range []byte(text) {
		isLetter := 'a' <= c && c <= 'z' || '0' <= c && c <= '9'
		if !isLetter && (!inWord || strings.IndexByte(separators, c) < 0) {
			return false
		}
		inWord = isLetter
	}
	return inWord
}
