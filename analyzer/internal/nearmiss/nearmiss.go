// Package nearmiss tells a misspelt name from a different one.
package nearmiss

import (
	"slices"
	"strings"
)

const shortestTypoWord = 4

// distinctWords are one edit apart, yet both are common and mean different things.
var distinctWords = [][2]string{
	{"http", "https"}, {"mssql", "mysql"}, {"grpc", "grpcs"}, {"ldap", "ldaps"}, {"amqp", "amqps"},
	{"mqtt", "mqtts"}, {"smtp", "smtps"}, {"imap", "imaps"}, {"ftp", "sftp"}, {"east", "west"},
}

// Typo reports whether two different names are equal but for case and separators, or differ in one
// word by one edit. Digits and short words tell siblings apart (worker-1, db-ro), so they never count.
func Typo(a, b string) bool {
	if a == b {
		return false
	}
	if squash(a) == squash(b) {
		return true
	}
	these, those := Words(a), Words(b)
	if len(these) != len(those) {
		return false
	}
	differing := 0
	for i := range these {
		if these[i] != those[i] {
			differing++
			if differing > 1 || !wordTypo(these[i], those[i]) {
				return false
			}
		}
	}
	return differing == 1
}

// Words splits a name at its separators, in lower case.
func Words(name string) []string { return strings.FieldsFunc(strings.ToLower(name), isSeparator) }

func isSeparator(r rune) bool { return r == '-' || r == '_' || r == '.' }

func squash(name string) string { return strings.Join(Words(name), "") }

func wordTypo(a, b string) bool {
	if max(len(a), len(b)) < shortestTypoWord || slices.Contains(distinctWords, [2]string{min(a, b), max(a, b)}) {
		return false
	}
	for a != "" && b != "" && a[0] == b[0] {
		a = a[1:]
		b = b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a = a[:len(a)-1]
		b = b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return (swapped || len(a) <= 1 && len(b) <= 1) && !strings.ContainsAny(a+b, "0123456789")
}

// Nearest picks the choice that a person most probably meant, for a "did you mean". It is more
// generous than Typo, and is for words that are already known to be wrong.
func Nearest(word string, choices []string) (string, bool) {
	const longestWord = 200
	if len(word) > longestWord {
		return "", false
	}
	best, bestDistance := "", len(word)/3+1
	for _, choice := range choices {
		if d := Distance(squash(word), squash(choice)); d < bestDistance || d == bestDistance && choice < best {
			best = choice
			bestDistance = d
		}
	}
	return best, best != ""
}

// Distance counts insertions, deletions, replacements and swaps of neighbours.
func Distance(a, b string) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, previous, row = previous, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			replace := previous[j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			row[j] = min(replace, previous[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
