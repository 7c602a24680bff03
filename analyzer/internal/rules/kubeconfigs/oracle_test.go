package kubeconfigs

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"flag"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"pgregory.net/rapid"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/kubeconfig"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
	"github.com/klint-dev/klint/analyzer/internal/world"
)

func check(text string) []finding.Finding {
	read, findings := kubeconfig.FromFile(parse.Documents("kubeconfig", text))
	if read == nil {
		return findings
	}
	return append(findings, judge(read)...)
}

func judge(read *object.Kubeconfig) (findings []finding.Finding) {
	unit := &object.Unit{Kubeconfigs: []*object.Kubeconfig{read}}
	view := world.New([]*object.Unit{unit}, nil, nil).View(unit)
	for _, r := range Rules() {
		findings = append(findings, r.Run(rule.Pass{Unit: unit, World: view, Settings: &config.Settings{}})...)
	}
	return findings
}

// template has every key that the loader knows. Each @ is a value.
const template = `apiVersion: v1
kind: Config
current-context: @
preferences: {colors: @}
extensions: [{name: @, extension: @}]
contexts:
- name: @
  context: {cluster: @, user: @, namespace: @, extensions: @}
- @
clusters:
- name: @
  cluster: {server: @, tls-server-name: @, proxy-url: @, certificate-authority: @,
    certificate-authority-data: @, insecure-skip-tls-verify: @, disable-compression: @}
users:
- name: @
  user:
    client-certificate: @
    client-certificate-data: @
    client-key: @
    client-key-data: @
    token: @
    tokenFile: @
    username: @
    password: @
    as: @
    as-uid: @
    as-groups: @
    as-user-extra: {a: @}
    auth-provider: {name: @, config: {a: @}}
    exec: {apiVersion: @, command: @, args: [@], env: [{name: @, value: @}],
      installHint: @, interactiveMode: @, provideClusterInfo: @}
- {name: other, user: @}
`

func fill(values map[int]string) string {
	var text strings.Builder
	for i, part := range strings.Split(template, "@") {
		if i > 0 {
			text.WriteString(cmp.Or(values[i-1], "null"))
		}
		text.WriteString(part)
	}
	return text.String()
}

func TestRefusesToLoadWhatClientGoRefuses(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	values := []string{
		"word",
		"other",
		"no",
		`"true"`,
		"12",
		"1.5",
		`""`,
		"[]",
		"[a]",
		"{}",
		"{a: b}",
		`"d29y\nZA=="`,
		"d29yZA",
		"[[a]]",
	}
	agree := func(chosen map[int]string) error {
		text := fill(chosen)
		_, refusal := clientcmd.Load([]byte(text))
		findings := check(text)
		if slices.ContainsFunc(
			findings,
			func(found finding.Finding) bool { return strings.Contains(found.Message, "does not load") },
		) != (refusal != nil) {
			return fmt.Errorf("for %v client-go says %w, and klint %v", chosen, refusal, findings)
		}
		return nil
	}
	places := strings.Count(template, "@")
	for place := range places {
		for _, written := range values {
			if err := agree(map[int]string{place: written}); err != nil {
				t.Error(err)
			}
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		err := agree(rapid.MapOfN(rapid.IntRange(0, places-1), rapid.SampledFrom(values), 2, 4).Draw(t, "values"))
		if err != nil {
			t.Fatal(err)
		}
	})
}

func keyPair(t *testing.T) (certificate, key string) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	blank := &x509.Certificate{SerialNumber: big.NewInt(1)}
	signed, err := x509.CreateCertificate(rand.Reader, blank, blank, private.Public(), private)
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := x509.MarshalECPrivateKey(private)
	if err != nil {
		t.Fatal(err)
	}
	return string(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}),
	), string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: encoded}))
}

// client-go builds its TLS settings here without a connection, and with no path to open.
func TestRefusesTheKeysThatClientGoRefuses(t *testing.T) {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	certificate, key := keyPair(t)
	otherCertificate, otherKey := keyPair(t)
	body := strings.Join(strings.Split(certificate, "\n")[1:3], "\n")
	contents := []string{
		certificate,
		key,
		otherKey,
		"# a comment\n" + certificate + otherCertificate,
		otherCertificate + certificate,
		encode(certificate),
		body,
		key + certificate,
	}
	const form = "clusters: [{cluster: {server: 'https://127.0.0.1', certificate-authority-data: %s}}]\nusers: [{user: " +
		"{client-certificate-data: %s, client-key-data: %s}}]\n"
	var combinations [][3]string
	for _, first := range contents {
		combinations = append(combinations, [3]string{first, certificate, key})
		for _, second := range contents {
			combinations = append(combinations, [3]string{otherCertificate, first, second})
		}
	}
	for i, c := range combinations {
		_, refusal := rest.TLSConfigFor(
			&rest.Config{
				TLSClientConfig: rest.TLSClientConfig{CAData: []byte(c[0]), CertData: []byte(c[1]), KeyData: []byte(c[2])},
			},
		)
		findings := check(fmt.Sprintf(form, encode(c[0]), encode(c[1]), encode(c[2])))
		if refusal == nil && len(findings) > 0 ||
			refusal != nil && (len(findings) != 1 || findings[0].Severity != finding.Error) {
			t.Errorf("combination %d: client-go says %v, and klint %v", i, refusal, findings)
		}
	}
}

func TestProviderChoosesTheContext(t *testing.T) {
	text := func(content string) *value.Node {
		node := value.NewString(content, source.Start("stack.json"))
		return &node
	}
	const two = `{"current-context": "a", "contexts": [{"name": "a", "context": {"cluster": "a"}},
		{"name": "b", "context": {"cluster": "b"}}],
		"clusters": [{"name": "a", "cluster": {"server": "https://a"}}, {"name": "b", "cluster": {"server": "b"}}]}`
	for _, c := range []struct{ kubeconfig, context, cluster, want string }{
		{two, "", "", "[warning kubeconfig-server]"},
		{two, "b", "", "[error kubeconfig-server]"},
		{two, "", "b", "[error kubeconfig-server]"},
		{two, "b", "a", "[warning kubeconfig-server]"},
		{two, "c", "", "[error kubeconfig-reference warning kubeconfig-server]"},
		{two[:50], "", "", "[error kubeconfig-shape]"},
		{base64.StdEncoding.EncodeToString([]byte(two)), "", "", "[error kubeconfig-shape]"},
		{"~/.kube/config\n", "c", "", "[]"},
	} {
		read, findings := kubeconfig.FromProvider(text(c.kubeconfig))
		if read != nil {
			read.Context = text(c.context)
			read.Cluster = text(c.cluster)
			findings = append(findings, judge(read)...)
		}
		var got []string
		for _, found := range findings {
			got = append(got, found.Severity.String(), found.Rule)
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func FuzzKubeconfig(f *testing.F) {
	f.Add(fill(nil))
	f.Add(
		"kind: Config\nclusters:\n- server: a\n  cluster: 3\n  name: &n {a: b}\nusers: [*n, {exec: {}, user: {command: " +
			"a}}]\n---\n[",
	)
	f.Fuzz(func(t *testing.T, text string) {
		for _, found := range check(source.Decode(text)) {
			if found.At.File() != "kubeconfig" || found.At.Line < 1 || found.Message == "" {
				t.Errorf("a finding has no place or no message: %+v", found)
			}
		}
	})
}
