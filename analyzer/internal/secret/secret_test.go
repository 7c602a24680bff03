package secret_test

import (
	"encoding/base64"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

func setOf(text string) *secret.Set {
	return secret.NewSet(func(secrets *secret.Collector) {
		for _, document := range parse.Documents("input.yaml", text) {
			secrets.Input(document.Root)
		}
	})
}

// unmark turns "a «b» c" into the text as it is, and as it must be printed.
func unmark(marked string) (plain, masked string) {
	for before, rest, found := strings.Cut(marked, "«"); ; before, rest, found = strings.Cut(rest, "«") {
		plain += before
		masked += before
		if !found {
			return plain, masked
		}
		var hidden string
		hidden, rest, _ = strings.Cut(rest, "»")
		plain += hidden
		masked += source.Mask
	}
}

func TestScrub(t *testing.T) {
	encoded := base64.StdEncoding.EncodeToString([]byte("shop:swordfish"))
	for _, trial := range []struct{ input, message string }{
		{"password: swordfish", "«swordfish» is too short, and so is «" + encoded + "»"},
		{"password: abc", `the label "«abc»" is not abc or abcd`},
		{"password: Tr0ub4dor-3x", "the name db-«tr0ub4dor» is taken"},
		{"password: correct horse battery staple", "«correct horse battery st»… is a horse"},
		{"password: swordfish", `the string "xxxx «swo…»"`},
		{"password: 'p&ss w0rd!'", "bad query «p%26ss+w0rd%21»"},
		{"{kind: Secret, data: {a: c3dvcmRmaXNoOTk=}}", "no template «swordfish99»"},
		{"args: [--token, swordfish]", "«swordfish» is no number"},
		{"script: |\n  export DB_PASSWORD=swordfish\n", "«swordfish» is no number"},
		{"auth: {login: x7Kq20pLm, username: shop7000x}", "«x7Kq20pLm» and shop7000x"},
		{"", "cannot reach postgres://shop:«a/b@c»@db/shop or https://«abc123»@git.example.com/a?token=«x1»"},
		{"", `the key "password:«abc»" of Secret shop/db-password: it is wrong`},

		{"{password: admin, token: 'true'}", `the role "admin" must be true`},
		{"{name: postgres, password: postgres}", `Service shop/postgres selects app=postgres`},
		{"{kind: Secret, metadata: {name: shop-backend}, stringData: {user: shop-backend, mode: error}}", "shop-backend has an error"},
		{"{existingSecret: db-login-2024, secretName: web-tls, tlsSecret: api-tls}", `"db-login-2024", "web-tls" and "api-tls"`},
		{"{passwordFile: /run/db/login, tokenTTL: 3600000}", `"/run/db/login" for 3600000`},
		{"password: ${DB_LOGIN}", `"${DB_LOGIN}" is not set`},
		{"", "oci://registry.example.com:5000/web@sha256:abc, ssh://git@example.com:22/a and web:1.2@sha256:abc"},
	} {
		plain, want := unmark(trial.message)
		if got := setOf(trial.input).Scrub(plain); got != want {
			t.Errorf("with %q\n got %s\nwant %s", trial.input, got, want)
		}
	}
}

func quoteAll(text string, known *secret.Set) string {
	file := secret.NewFile(text)
	var shown []string
	for i, line := range strings.Split(text, "\n") {
		at := source.Span{Origin: &source.Origin{}, Line: i + 1, Column: 1, Width: utf8.RuneCountInString(line)}
		excerpt, _ := file.Quote(at, known)
		shown = append(shown, excerpt.Before+excerpt.Marked+excerpt.After)
	}
	return strings.Join(shown, "\n")
}

var files = []string{
	"env:\n- name: DB_PASSWORD\n  valeu: «admin»\n- name: DB_HOST\n  value: db\n" +
		"- name: API_TOKEN\n  valueFrom:\n    secretKeyRef:\n      name: api\n      key: token",
	"volumes:\n- name: api-token\n  secret:\n    secretName: api\n  mountPath: /run/api",
	"auth:\n  username: shop\n  existingSecret: db\n  privateKey: |\n    «first: line»\n    «second»\n  port: 80",
	"db: {password: «admin», port: 80}",
	"command: curl -u admin:«hunter2» https://hooks.slack.com/services/«T0/B0/abcdefgh» --fail",
	"data:\n  tls.pem: |\n    -----BEGIN EC PRIVATE KEY-----\n    «first»\n  «second»\n    -----END EC PRIVATE KEY-----\n  port: 80",
	"settings: <user>shop</user><password>«hunter2»</password>",
	"env:\n- name: PGPASS\n  value: «hunter2»\n- name: CACHE_BYPASS\n  value: always",
	"kind: Secret\nmetadata:\n  name: db\n  labels:\n    app: web\nstringData:\n  a: «admin»\n" +
		"  b: {{ .Values.b | default \"«admin»\" }}\n  c: {{ .Values.c }\n---\nkind: ConfigMap\ndata:\n  a: admin",
	"secretGenerator:\n- name: db\n  literals:\n  - A=«b»\n  - «stray»\n" +
		"  files:\n  - tls.key=certs/tls.key\n  envs:\n  - db.env\nconfigMapGenerator:\n- literals:\n  - A=b",
}

func TestExcerpts(t *testing.T) {
	for _, marked := range files {
		plain, want := unmark(marked)
		if got := quoteAll(plain, nil); got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
}

func TestASetGathersOnceAndOnlyWhenUsed(t *testing.T) {
	gathered := 0
	set := secret.NewSet(func(*secret.Collector) { gathered++ })
	if gathered != 0 {
		t.Fatal("the set gathered before its first use")
	}
	set.Scrub("one")
	set.Scrub("two")
	if gathered != 1 {
		t.Errorf("the set gathered %d times", gathered)
	}
}

func FuzzMaskingKeepsTextWhole(f *testing.F) {
	for _, marked := range files {
		plain, _ := unmark(marked)
		f.Add(plain)
	}
	f.Add(`args: ["--token", "é", 'a://b:c@d', {name: PW, value: "x"}] # password=[secret]`)
	f.Fuzz(func(t *testing.T, text string) {
		known := secret.NewSet(func(secrets *secret.Collector) {
			secrets.Text(secret.NewText(text))
			secrets.EnvFile(text)
			for _, document := range parse.Documents("input.yaml", text) {
				secrets.SecretPatch(document.Root)
			}
		})
		if shown := known.Scrub(text) + quoteAll(text, known); utf8.ValidString(text) && !utf8.ValidString(shown) {
			t.Errorf("a mask splits a character: %q", shown)
		}
	})
}
