package manifest

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var (
	apiVersionForm = lazy.Regexp(`^([\w.-]+/)?[vV]\d\w*$`)
	jsonAPIVersion = lazy.Regexp(`"apiVersion"\s*:\s*"([\w.-]+\\?/)?v\d`)
	jsonKind       = lazy.Regexp(`"kind"\s*:`)
)

// isAPIVersion tells Kubernetes' versions from the dates and numbers that other formats put under that key.
func isAPIVersion(apiVersion *value.Node) bool {
	text := apiVersion.Text()
	return text == "v1" || strings.HasSuffix(text, "/v1") || apiVersion.IsUnknown() || apiVersionForm().MatchString(text)
}

// LooksLikeObject judges text that does not parse, or is too large to.
func LooksLikeObject(text string) bool {
	// NULs are those of UTF-16 or UTF-32 without a usable byte order mark, or of a binary file.
	if head := text[:min(len(text), source.SniffBytes)]; len(text) > source.MaxDocumentBytes || strings.Contains(head, "\x00") {
		text = strings.TrimLeft(strings.ReplaceAll(head, "\x00", ""), "\uFFFD")
	}
	hasVersion, hasKind := hasTopKey(text, "apiVersion:"), hasTopKey(text, "kind:")
	return hasVersion && hasKind || (hasVersion || hasKind) && hasTopKey(text, "metadata:") && hasTopKey(text, "spec:") ||
		strings.IndexAny(strings.TrimSpace(text), "{[") == 0 && jsonAPIVersion().MatchString(text) && jsonKind().MatchString(text)
}

// hasTopKey looks past invisible characters, which may be the very reason that the text does not parse.
func hasTopKey(text, key string) bool {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimLeft(line, parse.Invisible), key) {
			return true
		}
	}
	return false
}

// toolGroups borrow Kubernetes' form for files that no API server ever sees.
var toolGroups = []string{
	"skaffold", "builtin", "kind.x-k8s.io", "kind.sigs.k8s.io", "k3d.io", "eksctl.io", "node.eks.aws", "kubeadm.k8s.io", "audit.k8s.io",
	"kpt.dev", "fn.kpt.dev", "backstage.io", "scaffolder.backstage.io", "config.k8s.io", "apiserver.k8s.io",
	"ctlptl.dev", "kuttl.dev", "cli.kyverno.io", "chainsaw.kyverno.io", "vendir.k14s.io", "kbld.k14s.io", "kapp.k14s.io",
}

func isToolConfig(o *object.Object) bool {
	switch {
	case slices.Contains(toolGroups, o.Group), strings.HasSuffix(o.Group, ".config.k8s.io"):
		return true
	case o.Annotation("config.kubernetes.io/local-config").Text() == "true":
		return true
	}
	// The scheduler's old policy file has the version v1.
	return (!o.BuiltIn() || o.Kind == "Policy") && o.Get("metadata") == nil && !hasMisplacedMetadata(o.Root)
}

func hasMisplacedMetadata(root *value.Node) bool {
	for key, field := range root.Fields() {
		if field.Get("name") != nil && nearmiss.Typo(key, "metadata") || field.Get("metadata", "name") != nil {
			return true
		}
	}
	return false
}

// hasObjectShape reports whether a document that lacks its apiVersion or its kind is plainly meant as an object.
func hasObjectShape(root *value.Node) bool {
	if root.Get("metadata", "name").Text() == "" && root.Get("metadata", "generateName").Text() == "" {
		return false
	}
	apiVersion, kind := object.FieldOrTypo(root, "apiVersion"), object.FieldOrTypo(root, "kind")
	if isText(apiVersion) {
		return isAPIVersion(apiVersion)
	}
	return kind.Str() != "" && slices.ContainsFunc(kinds.APIs(), func(api kinds.API) bool { return api.Kind == kind.Str() })
}

// onlyLooksLikeObject is true of a document with no group, no spec, and no kind near a built-in one.
func onlyLooksLikeObject(o *object.Object) bool {
	return o.Group == "" && o.Get("spec") == nil && o.Get("data") == nil && !resemblesBuiltIn(o.Kind)
}

var metadataFields = []string{
	"name", "generateName", "namespace", "labels", "annotations", "finalizers", "ownerReferences", "managedFields", "selfLink",
	"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds",
}

// isRecord is true of a log or an inventory that borrows an object's header: its kind is unknown, it has a body but no
// spec, and most of its metadata is not Kubernetes'. A slip in an object's metadata leaves most of that right.
func isRecord(o *object.Object) bool {
	const header = 3
	if o.Get("spec") != nil || o.Root.Len() <= header || o.BuiltIn() || registry.KnowsScope(o.GroupKind) {
		return false
	}
	metadata := o.Get("metadata")
	foreign := 0
	for key := range metadata.Fields() {
		if !slices.ContainsFunc(metadataFields, func(field string) bool { return key == field || nearmiss.Typo(key, field) }) {
			foreign++
		}
	}
	return foreign > metadata.Len()-foreign && metadata.Get("spec") == nil && !resemblesBuiltIn(o.Kind)
}

func resemblesBuiltIn(kind string) bool {
	return kind == "" || slices.ContainsFunc(kinds.APIs(), func(api kinds.API) bool { return api.Kind == kind }) ||
		slices.ContainsFunc(kinds.APIs(), func(api kinds.API) bool { return nearmiss.Typo(kind, api.Kind) })
}
