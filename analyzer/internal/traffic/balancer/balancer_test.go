package balancer

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The hash is that of `printf 'blueaccounts-europe/api.v2internal' | sha256sum`.
func TestDefaultName(t *testing.T) {
	const stack = "accounts-europe/api.v2"
	if got := DefaultName("blue", stack, stack, Internal); got != "k8s-accounts-apiv2-d0edbaf275" {
		t.Errorf("got %s", got)
	}
}

func TestANameSurvivesItsAddresses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stack := rapid.StringMatching(`[a-z0-9][a-z0-9.-]{0,30}(/[a-z0-9][a-z0-9.-]{0,30})?`).Draw(t, "stack")
		name := DefaultName("blue", stack, stack, Internal)
		if parts := SplitDefaultName(name); len(parts) != 1+strings.Count(stack, "/") || len(name) > 32 {
			t.Fatalf("%s has the parts %q", name, parts)
		}
		for host, scheme := range map[string]string{
			"dualstack.internal-" + name + "-1234.eu-west-1.elb.amazonaws.com.": Internal,
			name + "-1234.cn-north-1.elb.amazonaws.com.cn":                      InternetFacing,
			name + "-0123456789abcdef.elb.us-east-2.amazonaws.com":              "",
		} {
			if address, ok := ParseAddress(host); !ok || address.Name != name || address.Scheme != scheme {
				t.Fatalf("%s gives %+v", host, address)
			}
		}
		got := NameInARN("arn:aws:elasticloadbalancing:eu-west-1:111122223333:loadbalancer/net/" + name + "/0123")
		if got != name {
			t.Fatalf("the ARN gives %q", got)
		}
	})
}

func TestSplitPairs(t *testing.T) {
	for text, want := range map[string]map[string]string{
		"":                {},
		"a = 1 ,\n b=2\n": {"a": "1", "b": "2"},
		`a=1\,2,b=x=y`:    {"a": "1,2", "b": "x=y"},
		"a=1,\n":          {"a": "1,"},
		"a:1":             nil,
		"a=1,2":           nil,
		"a=1,,b=2":        nil,
		"=1":              nil,
	} {
		if got, err := splitPairs(text); !maps.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func FuzzReaders(f *testing.F) {
	seeds := []string{
		`[{"HTTP": 80}]`, `{"İ": 1, "type": 1}`, `a=1,b=\`, "200-299", `[null]`, "a-1.elb.b.amazonaws.com",
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	names := slices.Sorted(maps.Keys(specs()))
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range names {
			if content, err := specs()[name].read(text); content == nil && err == nil {
				t.Errorf("%s gives neither a value nor a reason", name)
			}
		}
		if address, ok := ParseAddress(text); ok && !strings.Contains(text, address.Name) {
			t.Errorf("the name %q is not in the host", address.Name)
		}
	})
}
