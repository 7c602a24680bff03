package validate

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kubernetes/pkg/apis/core"
	netutils "k8s.io/utils/net"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// serverWarning is a sort of warning, known by words that only it has. The server gives its warnings as plain text.
type serverWarning struct {
	words    string
	severity finding.Severity
	help     string
	// at is the field, for a text that does not begin with it.
	at string
}

// serverWarnings come from the strategies' WarningsOnCreate. The first that fits counts, and any other is a note.
// One without a severity is left to another rule.
var serverWarnings = [...]serverWarning{
	{words: "hides previous definition"},
	{words: "non-functional in", severity: finding.Warning, help: "Kubernetes no longer acts on it. Replace or remove it."},
	{words: "disabled by default in", severity: finding.Warning, help: "Clone the repository in an init container."},
	{words: "the feature is removed", severity: finding.Warning, help: "Remove the field."},
	{words: " is ignored ", severity: finding.Warning, help: "Remove the field, or change the type of the Service."},
	{words: "null labelSelector", severity: finding.Warning, help: "Add a labelSelector with the labels of the pods."},
	{
		words: "fractional byte value", severity: finding.Warning,
		help: "The suffix m means thousandths of a byte. Write Mi for mebibytes, as in 256Mi.",
	},
	{words: "duplicate port name", severity: finding.Warning, help: "Give each port of the pod a name of its own."},
	{words: "ambiguous port definition", severity: finding.Warning, help: "State hostIP on both ports, or keep one."},
	{words: "port definition with", severity: finding.Note, help: "Only one container of a pod can listen on a port."},
	{words: "hostIP set without hostPort", severity: finding.Warning, help: "Add hostPort, or remove hostIP."},
	{words: "overlapping paths", severity: finding.Warning, help: "Give each file of the volume a path of its own."},
	{words: "negative values are invalid", severity: finding.Warning, help: "Use 0 or more seconds."},
	{
		words: "tls: private key does not match", severity: finding.Warning, at: "type",
		help: "Put the key that the certificate was issued for in tls.key.",
	},
	{words: "tls: ", severity: finding.Note, at: "type", help: "That is fine if something fills the Secret in later."},
	{words: "x509: ", severity: finding.Note, at: "type", help: "That is fine if something fills the Secret in later."},
	{words: "deprecated", severity: finding.Note, help: "It still works, but a later release may drop it."},
}

// warningList records the warnings that a strategy gives while it prepares an object.
type warningList []string

func (w *warningList) AddWarning(_, text string) { *w = append(*w, text) }

// withoutBadAddress is needed since nothing validates a Service's loadBalancerIP, and the code for warnings then
// complains of it on standard error.
func withoutBadAddress(obj runtime.Object) runtime.Object {
	service, isService := obj.(*core.Service)
	if !isService || service.Spec.LoadBalancerIP == "" || netutils.ParseIPSloppy(service.Spec.LoadBalancerIP) != nil {
		return obj
	}
	service = new(*service)
	service.Spec.LoadBalancerIP = ""
	return service
}

// reportWarnings reports what the server says of an object that it accepts.
func (ov *objectValidator) reportWarnings(texts []string) {
	if len(texts) == 0 {
		return
	}
	// Some come from a map, in no fixed order.
	slices.Sort(texts)
	ov.markOpenValues()
	for _, text := range slices.Compact(texts) {
		if fault, isFault := ov.judgeWarning(text); isFault {
			ov.report(ServerWarning, fault)
		}
	}
}

func (ov *objectValidator) judgeWarning(text string) (rule.Fault, bool) {
	sort := serverWarning{severity: finding.Note, help: "The API server accepts the object all the same."}
	if i := slices.IndexFunc(serverWarnings[:], func(w serverWarning) bool { return strings.Contains(text, w.words) }); i >= 0 {
		sort = serverWarnings[i]
	}
	at, said := ov.placeWarning(text, sort)
	if sort.severity == 0 || ov.isDummyValue(text) || ov.mayCauseWarning(at) || ov.isBefore(deprecatedIn(), text) {
		return rule.Fault{}, false
	}
	node, steps := at.follow(ov.object.Root)
	switch {
	case steps < len(at) && at.passes("requests"):
		// The request is a copy of the limit, which has a warning of its own.
		return rule.Fault{}, false
	case ov.isBefore(brokenIn(), text):
		sort.severity = finding.Note
		sort.help = "It still works in Kubernetes " + ov.version.String() + ". Replace it before you upgrade."
	case strings.Contains(text, "fractional byte value") && isOverOneMebibyte(node):
		sort.severity = finding.Note
		sort.help = "It is rounded up to whole bytes. A smaller unit avoids that, as in 1100Mi."
	}
	if ov.isSecret(at, node) {
		said = secret.HideWords(said, node.Text())
	}
	return rule.Fault{
		Severity: sort.severity,
		At:       node,
		Message:  fmt.Sprintf("%s: the API server warns: %s", ov.object, source.Clip(said, longestDetail)),
		Help:     sort.help,
		Target:   sort.words,
		Missing:  steps < len(at) && sort.words == "null labelSelector",
	}, true
}

var (
	leadingField    = lazy.Regexp(`^([a-z]\w*[.\[][^\s:]*|[a-z]+[A-Z]\w*)(:| is )`)
	namedAnnotation = lazy.Regexp(`^annotation "?([^\s"]+)`)
	namedVolume     = lazy.Regexp(`^volume "([^"]*)"`)
	longPath        = lazy.Regexp(`\b(spec\.jobTemplate\.)?(spec\.)?template\.(spec\.)?`)
	deprecatedIn    = lazy.Regexp(`deprecated (?:in|since) v1\.(\d+)`)
	brokenIn        = lazy.Regexp(`(?:non-functional|disabled by default) in v1\.(\d+)`)
)

// placeWarning finds the field that a warning is about, and shortens the paths in its text.
func (ov *objectValidator) placeWarning(text string, sort serverWarning) (at path, said string) {
	root := ov.object.Root
	said = longPath().ReplaceAllString(text, "")
	if sort.at != "" {
		return keys(sort.at), said
	}
	if match := namedAnnotation().FindStringSubmatch(text); match != nil {
		return keys("metadata", "annotations", match[1]), said
	}
	if match := namedVolume().FindStringSubmatch(text); match != nil {
		for volume := range ov.object.PodSpec().Get("volumes").Items() {
			if volume.Get("name").Str() == match[1] {
				return parsePath(root.PathTo(volume).Exact, root), said
			}
		}
	}
	if match := leadingField().FindStringSubmatch(text); match != nil {
		// A StatefulSet's claims and a ReplicationController's pods are named without the way to them.
		at = ov.asWritten(parsePath(match[1], root))
		if below := append(keys("spec"), at...); len(at) > 0 && !at[:1].exists(root) && below[:2].exists(root) {
			at = below
		}
		return at, said
	}
	return ov.fieldQuotedIn(text), said
}

// fieldQuotedIn finds the field of a warning that names none, but quotes its value. Otherwise the warning is about the kind.
func (ov *objectValidator) fieldQuotedIn(text string) path {
	quoted := keys("kind")
	path(nil).walk(ov.object.Root, func(at path, node *value.Node) {
		if node.Str() != "" && strings.Contains(text, strconv.Quote(node.Str())) {
			quoted = slices.Clone(at)
		}
	})
	return quoted
}

// mayCauseWarning reports whether a value that is filled in later may be all that the server objects to.
func (ov *objectValidator) mayCauseWarning(at path) bool {
	return slices.ContainsFunc(ov.uncertainPaths, func(uncertain path) bool {
		// Ports are compared with each other, and the warnings on a Secret are about its data.
		return uncertain.overlaps(at) || at.passes("ports") && uncertain.passes("ports") ||
			ov.object.GroupKind == kinds.Secret && uncertain.passes("data", "stringData")
	})
}

// isBefore reports whether the text names a release, and the target is older than that.
func (ov *objectValidator) isBefore(release *regexp.Regexp, text string) bool {
	match := release.FindStringSubmatch(text)
	if match == nil {
		return false
	}
	minor, err := strconv.Atoi(match[1])
	return err == nil && ov.version.Minor() < minor
}

func isOverOneMebibyte(size *value.Node) bool {
	var quantity resource.Quantity
	return readQuantity(size, &quantity) == "" && quantity.CmpInt64(1<<20) > 0
}

// isAccepted reports whether the object is whole, and nothing has been found for which the server refuses it.
func (ov *objectValidator) isAccepted() bool {
	return ov.object.Role == object.Whole && len(ov.unknownFields) == 0 &&
		!slices.ContainsFunc(ov.findings, func(found finding.Finding) bool { return found.Severity == finding.Error })
}
