package balancer

import (
	"maps"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/traffic"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// UnknownAnnotation is an annotation that is meant for the controller, which does not read it.
type UnknownAnnotation struct {
	Key string
	// Meant is the key of which it is a near miss, and Alike one that is merely similar.
	Meant, Alike string
}

// renamedInV2 maps names of the controller's first version to today's.
var renamedInV2 = [...][2]string{
	{"attributes", "load-balancer-attributes"},
	{"security-group-inbound-cidrs", "inbound-cidrs"},
}

// UnknownAnnotations lists the member's unknown keys.
func (m *Member) UnknownAnnotations() (all []UnknownAnnotation) {
	for key := range m.Get("metadata", "annotations").Fields() {
		name, ours := strings.CutPrefix(key, traffic.ALBPrefix)
		switch {
		case value.HasPlaceholder(key) || value.HasFillInMarker(key):
		case ours && specOf(name) == nil:
			all = append(all, unknownName(key, name))
		case !ours:
			if name := underWrongPrefix(key); name != "" {
				all = append(all, UnknownAnnotation{Key: key, Meant: traffic.ALBPrefix + name})
			}
		}
	}
	return all
}

func unknownName(key, name string) UnknownAnnotation {
	unknown := UnknownAnnotation{Key: key}
	for _, renamed := range renamedInV2 {
		if renamed[0] == name {
			return UnknownAnnotation{Key: key, Meant: traffic.ALBPrefix + renamed[1]}
		}
	}
	known := slices.Sorted(maps.Keys(specs()))
	head, suffix, _ := strings.Cut(name, ".")
	for _, candidate := range known {
		family, isFamily := strings.CutSuffix(candidate, ".")
		switch rest, joined := strings.CutPrefix(name, family+"-"); {
		case !isFamily && nearmiss.Typo(name, candidate):
			return UnknownAnnotation{Key: key, Meant: traffic.ALBPrefix + candidate}
		case isFamily && suffix != "" && nearmiss.Typo(head, family):
			unknown.Meant = traffic.ALBPrefix + candidate + suffix
		case isFamily && joined:
			unknown.Meant = traffic.ALBPrefix + candidate + rest
		}
	}
	if alike, ok := nearmiss.Nearest(name, known); ok {
		unknown.Alike = traffic.ALBPrefix + alike
	}
	return unknown
}

// underWrongPrefix returns the known name that a key has under a near miss of the controller's prefix.
func underWrongPrefix(key string) string {
	domain := strings.TrimSuffix(traffic.ALBPrefix, "/")
	prefix, name, hasPrefix := strings.Cut(key, "/")
	if !hasPrefix {
		name, hasPrefix = strings.CutPrefix(key, domain+".")
		if hasPrefix && specOf(name) != nil {
			return name
		}
		return ""
	}
	if specOf(name) == nil {
		return ""
	}
	first, rest, _ := strings.Cut(prefix, ".")
	switch {
	case nearmiss.Typo(prefix, domain),
		first == "alb" && (strings.Contains(rest, "kubernetes") || strings.Contains(rest, "k8s")),
		rest == "ingress.kubernetes.io" && slices.Contains([]string{"abl", "lab", "elb", "al", "lb", "aws"}, first):
		return name
	}
	return ""
}
