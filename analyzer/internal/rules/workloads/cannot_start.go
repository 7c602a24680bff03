package workloads

import (
	"fmt"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/validate"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var cannotStart = rule.Rule{
	ID: "cannot-start", Severity: finding.Error,
	Summary: "A container that the kubelet refuses: an invalid image name, or user 0 under runAsNonRoot.",
	Check: func(pass *rule.Pass) {
		for o := range pass.Objects() {
			spec := o.PodSpec()
			for container := range object.Containers(spec) {
				checkImage(pass, o, container)
				checkUser(pass, o, spec, container)
			}
		}
	},
}

// scriptToken is a word such as IMAGE_TAG, $tag or [[ .Version ]], which a script replaces.
var scriptToken = lazy.Regexp(`[A-Z]{2}_[A-Z]{2}|\$\w|\[\[.*\]\]`)

// isStandIn reports whether a build tool or a script puts the real name in the place of this one.
func isStandIn(image *value.Node) bool {
	text := image.Str()
	name, _, _ := strings.Cut(text, ":")
	inCapitals := name == strings.ToUpper(name) && name != strings.ToLower(name)
	return !graph.IsKnown(image) || inCapitals || strings.HasPrefix(text, "ko://") || scriptToken().MatchString(text)
}

func checkImage(pass *rule.Pass, o *object.Object, container *value.Node) {
	image := container.Get("image")
	text := image.Str()
	if strings.TrimSpace(text) == "" || image.IsSecret() {
		return
	}
	err := validate.ImageError(text)
	if err == nil || isStandIn(image) {
		return
	}
	_, reason, _ := strings.Cut(err.Error(), fmt.Sprintf("%q: ", text))
	// A name whose repository or tag is empty was put together from a value that nobody has given yet.
	lacksPart := strings.HasSuffix(text, ":") || strings.ContainsAny(text[:1], ":/@") || strings.Contains(text, "/:")
	fault := rule.Fault{
		Object: o,
		At:     image,
		Message: fmt.Sprintf(
			"container %q of %s cannot start, as %q is no image name: %s", container.Get("name"), o, image, source.Clip(reason, 120),
		),
		Help:    "Write it as registry.example.com/team/app:1.2, with the path in lower case.",
		Missing: lacksPart,
	}
	if lacksPart && o.Unit.Format == object.Helm && o.Unit.Standing.Level != object.Deployed {
		fault.Severity = finding.Note
		fault.Help = "Whoever installs the chart must give the image's repository and tag."
	}
	pass.Report(fault)
}

// checkUser follows verifyRunAsNonRoot in pkg/kubelet/kuberuntime. On Windows the kubelet ignores runAsUser.
func checkUser(pass *rule.Pass, o *object.Object, spec, container *value.Node) {
	nonRoot := object.SecuritySetting(spec, container, "runAsNonRoot")
	if !nonRoot.IsTrue() || spec.Get("nodeSelector", "kubernetes.io/os").Str() == "windows" {
		return
	}
	user := object.SecuritySetting(spec, container, "runAsUser")
	if id, isNumber := user.Int(); !isNumber || id != 0 {
		return
	}
	pass.Report(rule.Fault{
		Object:  o,
		At:      user,
		Message: fmt.Sprintf("container %q of %s cannot start, as it runs as user 0 under runAsNonRoot", container.Get("name"), o),
		Help:    "Choose another user, or set runAsNonRoot: false in this container's securityContext.",
		Related: []source.Related{{Message: "runAsNonRoot", At: nonRoot.Span()}},
		Target:  container.Get("name").InClear(),
	})
}
