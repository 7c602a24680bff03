package kinds

import (
	"slices"
	"testing"
)

func TestParseVersion(t *testing.T) {
	for text, want := range map[string]Version{
		"": Newest, "1.25": 25, "v1.31": 31, "1.31.4": 31, "v1.31.4-eks-2d5f260": 31,
		"1.24": 0, "1.999": 0, "2.30": 0, "30": 0, "1.": 0, "1.3x": 0, "latest": 0,
	} {
		if got, err := ParseVersion(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("ParseVersion(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestServed(t *testing.T) {
	for _, c := range []struct {
		version Version
		api     Served
		want    bool
	}{
		{25, Served{"v1", "Pod"}, true},
		{25, Served{"autoscaling/v2beta2", "HorizontalPodAutoscaler"}, true},
		{26, Served{"autoscaling/v2beta2", "HorizontalPodAutoscaler"}, false},
		{25, Served{"policy/v1beta1", "PodSecurityPolicy"}, false},
		{31, Served{"flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema"}, true},
		{33, Served{"resource.k8s.io/v1beta1", "DeviceClass"}, false},
		{33, Served{"resource.k8s.io/v1", "DeviceClass"}, false},
		{34, Served{"resource.k8s.io/v1", "DeviceClass"}, true},
	} {
		if got := slices.Contains(c.version.Served(), c.api); got != c.want {
			t.Errorf("%s serves %v: got %t", c.version, c.api, got)
		}
	}
}
