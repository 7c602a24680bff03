package kubeconfigs

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

const (
	pemStart = "-----BEGIN"
	// encodedPEMStart is how PEM text starts in base64.
	encodedPEMStart = "LS0tLS1CRUdJTi"
	encodeHelp      = "Give the whole PEM file in base64, once: `base64 -w0 FILE`."
)

// decode returns the content of an item's -data form, if it is known. The item is not sound if
// either form has a fault, which decode then reports.
func (s subject) decode(entry object.KubeconfigEntry, item string) (content []byte, sound bool) {
	file, data := known(entry, item), known(entry, item+"-data")
	content, err := base64.StdEncoding.DecodeString(data.Str())
	switch {
	case err != nil:
		problem := "is not valid base64"
		if strings.Contains(data.Str(), pemStart) {
			problem = "is PEM text, where its base64 is due"
		}
		s.report(
			finding.Error,
			data,
			fmt.Sprintf("the kubeconfig does not load: %s of %s %s", data.Key(), describe(entry), problem),
			encodeHelp,
		)
	case file != nil && data != nil:
		s.report(
			entry.Reach,
			file,
			fmt.Sprintf("clients refuse %s: it has both %s and %s", describe(entry), item, data.Key()),
			"Remove one of them.",
		)
	case strings.HasPrefix(file.Str(), encodedPEMStart) || strings.Contains(file.Str(), pemStart):
		s.report(
			entry.Reach,
			file,
			fmt.Sprintf("%s of %s holds the content itself, which clients try to open as a path", item, describe(entry)),
			fmt.Sprintf("Put it under %s-data, in base64.", item),
		)
	case data == nil || isRedacted(data):
		return nil, true
	default:
		return content, true
	}
	return nil, false
}

// material is what a PEM text is meant to hold.
type material struct {
	name   string
	usable func([]byte) bool
}

var (
	certificates = material{"certificate", func(text []byte) bool { return x509.NewCertPool().AppendCertsFromPEM(text) }}
	privateKey   = material{"private key", holdsKey}
)

func holdsKey(text []byte) bool {
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if strings.HasSuffix(block.Type, "PRIVATE KEY") {
			_, notPKCS1 := x509.ParsePKCS1PrivateKey(block.Bytes)
			_, notPKCS8 := x509.ParsePKCS8PrivateKey(block.Bytes)
			_, notEC := x509.ParseECPrivateKey(block.Bytes)
			return notPKCS1 == nil || notPKCS8 == nil || notEC == nil
		}
	}
	return false
}

func (s subject) checkPEM(entry object.KubeconfigEntry, key string, content []byte, want material) (usable bool) {
	if want.usable(content) {
		return true
	}
	problem, help := "does not decode to a PEM "+want.name, encodeHelp
	switch {
	case bytes.HasPrefix(content, []byte(encodedPEMStart)):
		problem = "is in base64 twice"
	case privateKey.usable(content):
		problem = "holds a private key, where a certificate is due"
		help = "Check whether the certificate and the key are swapped."
	case certificates.usable(content):
		problem = "holds a certificate, where a private key is due"
		help = "Check whether the certificate and the key are swapped."
	case bytes.Contains(content, []byte("ENCRYPTED")):
		problem = "holds a key with a passphrase, which clients cannot ask for"
		help = "Store the key without its passphrase."
	}
	s.report(entry.Reach, entry.Settings.Get(key), fmt.Sprintf("%s of %s %s", key, describe(entry), problem), help)
	return false
}

// checkPair reports only the first value that is wrong, since swapping the two spoils both.
func (s subject) checkPair(user object.KubeconfigEntry, certificate, key []byte) {
	for name := range user.Settings.Fields() {
		switch {
		case name == "client-certificate-data" && certificate != nil && !s.checkPEM(user, name, certificate, certificates):
			return
		case name == "client-key-data" && key != nil && !s.checkPEM(user, name, key, privateKey):
			return
		}
	}
	if certificate == nil || key == nil {
		return
	}
	if _, err := tls.X509KeyPair(certificate, key); err != nil {
		s.report(
			user.Reach,
			user.Settings.Get("client-key-data"),
			fmt.Sprintf("the key of %s does not belong to its client certificate", describe(user)),
			"Take the certificate and the key from the same kubeconfig, with the user's own certificate first in its chain.",
		)
	}
}
