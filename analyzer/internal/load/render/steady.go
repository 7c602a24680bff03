package render

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"text/template"
	"time"
)

// steadyFunctions replaces the template functions that differ on each run, so that reports are stable.
func steadyFunctions() template.FuncMap {
	// Two calls still differ, or two objects with random names would be duplicates.
	numbers := rand.New(rand.NewPCG(1, 1))
	text := func(alphabet string) func(int) string {
		return func(length int) string {
			letters := make([]byte, max(length, 0))
			for i := range letters {
				letters[i] = alphabet[numbers.IntN(len(alphabet))]
			}
			return string(letters)
		}
	}
	letters, digits := text("bcdfghjklmpqrsvwxz"), text("123456789")
	hash := func() string { return "$2a$10$" + strings.Repeat("x", 53) }
	functions := template.FuncMap{
		"randAlphaNum": letters, "randAlpha": letters, "randAscii": letters, "randNumeric": digits,
		"randBytes":     func(length int) string { return base64.StdEncoding.EncodeToString([]byte(letters(length))) },
		"randInt":       func(low, high int) int { return low + numbers.IntN(high-low) },
		"uuidv4":        func() string { return fmt.Sprintf("a%s-0000-4000-8000-%s", digits(7), digits(12)) },
		"shuffle":       func(text string) string { return text },
		"now":           steadyTime,
		"bcrypt":        func(string) string { return hash() },
		"htpasswd":      func(user, _ string, _ ...string) string { return user + ":" + hash() },
		"encryptAES":    func(_, text string) string { return base64.StdEncoding.EncodeToString([]byte(letters(len(text)))) },
		"keys":          SortedKeys,
		"values":        SortedValues,
		"genPrivateKey": func(string) (string, error) { pair, err := steadyPair(); return pair.Key, err },
	}
	for _, name := range []string{"genCA", "genSelfSignedCert", "genSignedCert"} {
		functions[name] = func(...any) (keyPair, error) { return steadyPair() }
		functions[name+"WithKey"] = functions[name]
	}
	return functions
}

func steadyTime() time.Time { return time.Date(2025, time.June, 15, 12, 30, 45, 0, time.UTC) }

// SortedKeys replaces Sprig's keys, whose order differs on each run.
func SortedKeys(tables ...map[string]any) []string {
	keys := []string{}
	for _, table := range tables {
		keys = append(keys, slices.Sorted(maps.Keys(table))...)
	}
	return keys
}

// SortedValues replaces Sprig's values in the same way.
func SortedValues(table map[string]any) []any {
	values := []any{}
	for _, key := range SortedKeys(table) {
		values = append(values, table[key])
	}
	return values
}

// keyPair has the fields that templates read from a generated certificate.
type keyPair struct{ Cert, Key string }

// steadyPair is well formed, for the rules that decode certificates, and protects nothing.
var steadyPair = sync.OnceValues(func() (keyPair, error) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	subject := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotBefore: steadyTime(), NotAfter: steadyTime().AddDate(100, 0, 0),
		IsCA: true, BasicConstraintsValid: true,
	}
	certificate, err := x509.CreateCertificate(rand.NewChaCha8([32]byte{}), subject, subject, key.Public(), key)
	if err != nil {
		return keyPair{}, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	return keyPair{
		Cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})),
		Key:  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})),
	}, err
})
