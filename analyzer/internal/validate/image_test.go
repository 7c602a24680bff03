package validate

import (
	"testing"

	"k8s.io/kubernetes/pkg/util/parsers"
)

func FuzzImageErrorAgreesWithTheKubelet(f *testing.F) {
	for _, seed := range []string{"a:1", "example.com/team/app:v1.2-rc_1", "a-/b:1", "a.b/c:5000/d", "a..b:1", "a:", "A/b:1", "a:1:2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, image string) {
		if _, _, _, err := parsers.ParseImageName(image); (err == nil) != (ImageError(image) == nil) {
			t.Errorf("the kubelet says %v of %q", err, image)
		}
	})
}
