package balancer

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

const (
	internalPrefix = "internal-"
	hashLength     = 10
	// A default name holds this much of a namespace and of a name, or of a group's name.
	partLength, groupLength = 8, 17
)

// clean keeps the first ASCII letters and digits.
func clean(text string, length int) string {
	kept := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return -1
	}, text)
	return kept[:min(len(kept), length)]
}

// Abbreviate is a namespace or a name as a default name holds it.
func Abbreviate(part string) string { return clean(part, partLength) }

// Prefix is the default name of a stack's load balancer, less its hash.
func Prefix(stack string) string {
	if namespace, name, implicit := strings.Cut(stack, "/"); implicit {
		return "k8s-" + Abbreviate(namespace) + "-" + Abbreviate(name) + "-"
	}
	return "k8s-" + clean(stack, groupLength) + "-"
}

// DefaultName is the name that the controller makes up. The seed is the stack of an Ingress, and the uid of a Service.
func DefaultName(cluster, stack, seed, scheme string) string {
	sum := sha256.Sum256([]byte(cluster + seed + scheme))
	return Prefix(stack) + hex.EncodeToString(sum[:])[:hashLength]
}

// SplitDefaultName returns the parts between "k8s-" and the hash: a namespace and a name, or a
// group's name. It returns nil if the controller would not make up the name.
func SplitDefaultName(name string) []string {
	parts := strings.Split(name, "-")
	hash, longest := parts[len(parts)-1], groupLength
	if len(parts) == 4 {
		longest = partLength
	}
	if len(parts) < 3 || len(parts) > 4 || parts[0] != "k8s" || len(hash) != hashLength || !isHex(hash) {
		return nil
	}
	parts = parts[1 : len(parts)-1]
	for _, part := range parts {
		if part == "" || part != strings.ToLower(clean(part, longest)) {
			return nil
		}
	}
	return parts
}

// isInTreeName reports whether a name is an "a" followed by the start of a Service's uid.
func isInTreeName(name string) bool {
	const length = 32
	return len(name) == length && name[0] == 'a' && isHex(name)
}

func isHex(text string) bool { return strings.Trim(text, digits+"abcdef") == "" }

func frontendName(name string) string {
	const kept = 28
	return name[:min(len(name), kept)] + "-nlb"
}

// Address is what the DNS name of a load balancer tells.
type Address struct {
	// Host is in lower case, and without what Route 53 adds.
	Host, Name string
	// Scheme is empty for a network load balancer, whose DNS name does not show it.
	Scheme string
}

// ParseAddress returns false for a DNS name that is not a load balancer's.
func ParseAddress(hostname string) (Address, bool) {
	const dualStack = "dualstack."
	hostname = strings.TrimSuffix(hostname, ".")
	if len(hostname) > len(dualStack) && strings.EqualFold(hostname[:len(dualStack)], dualStack) {
		hostname = hostname[len(dualStack):]
	}
	address := Address{Host: strings.ToLower(hostname)}
	label, domain, _ := strings.Cut(hostname, ".")
	domain = strings.TrimSuffix(strings.ToLower(domain), ".cn")
	if strings.HasSuffix(domain, ".elb.amazonaws.com") {
		address.Scheme = InternetFacing
	} else if !strings.HasPrefix(domain, "elb.") || !strings.HasSuffix(domain, ".amazonaws.com") {
		return address, false
	}
	if len(label) > len(internalPrefix) && strings.EqualFold(label[:len(internalPrefix)], internalPrefix) {
		label = label[len(internalPrefix):]
		address.Scheme = Internal
	}
	address.Name = label[:max(0, strings.LastIndexByte(label, '-'))]
	return address, address.Name != ""
}

// NameInARN reads an ARN, or the end of one that CloudWatch takes: app/NAME/ID.
func NameInARN(arn string) string {
	if _, suffix, whole := strings.Cut(arn, ":loadbalancer/"); whole {
		arn = suffix
	}
	if parts := strings.Split(arn, "/"); len(parts) == 3 && (parts[0] == "app" || parts[0] == "net") {
		return parts[1]
	}
	return ""
}
