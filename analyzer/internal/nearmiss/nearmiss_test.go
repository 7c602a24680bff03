package nearmiss

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTypo(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"chekout", "checkout"}:          true,
		{"app-confg", "app-config"}:      true,
		{"appconfig", "App_Config"}:      true,
		{"cart-sevrice", "cart-service"}: true,
		{"web", "web"}:                   false,
		{"worker-1", "worker-2"}:         false,
		{"api-v1", "api-v2"}:             false,
		{"shard-a", "shard-b"}:           false,
		{"db-ro", "db-rw"}:               false,
		{"internal", "external"}:         false,
		{"web-http", "web-https"}:        false,
		{"mysql", "mssql"}:               false,
		{"redis", "redis2"}:              false,
		{"crat-sevrice", "cart-service"}: false,
	} {
		if Typo(pair[0], pair[1]) != want || Typo(pair[1], pair[0]) != want {
			t.Errorf("Typo(%q, %q) is not %t both ways", pair[0], pair[1], want)
		}
	}
}

func TestIndexFindsWhatComparingWithEachDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	names := make([]string, 600)
	for i := range names {
		for range 4 + random.IntN(3) {
			names[i] += string("aab1-c"[random.IntN(6)])
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	index, pairs := NewIndex(names), 0
	for _, name := range names {
		want := slices.DeleteFunc(slices.Clone(names), func(other string) bool { return !Typo(name, other) })
		pairs += len(want)
		if !slices.Equal(index.Typos(name), want) {
			t.Fatalf("the typos of %q are %q, and the index gives %q", name, want, index.Typos(name))
		}
	}
	if pairs == 0 {
		t.Error("no two names were near")
	}
}

func TestNearest(t *testing.T) {
	choices := []string{"readinessProbe", "livenessProbe", "image"}
	for word, want := range map[string]string{
		"readinesProbe": "readinessProbe", "liveness_probe": "livenessProbe", "imgae": "image", "volumes": "",
	} {
		if got, _ := Nearest(word, choices); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}
