package terraform

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/load/terraform/language"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// hasKind reports whether a value is an object whose kind can be told and printed.
func hasKind(root *value.Node) bool {
	return root.Get("apiVersion").InClear() != "" && root.Get("kind").InClear() != ""
}

// addManifest reads "manifest", which is the author's. "object" has the provider's null skeletons, and only gives the live values.
func (w *world) addManifest(in instance) {
	root, live := in.Inputs.Get("manifest"), in.Inputs.Get("object")
	if in.Outputs != nil {
		in.Outputs = live
	}
	switch {
	case hasKind(root):
		if kind, isTyped := typedKinds()[strings.ToLower(root.Get("kind").Str())]; isTyped && kind.apiVersion == root.Get("apiVersion").Str() {
			coerceManifest(root, kind.shape)
		}
		var wait *object.Wait
		if rollout := firstBlock(in.Inputs.Get("wait")).Get("rollout"); rollout.IsTrue() {
			wait = &object.Wait{At: rollout, Off: "rollout = false", Failed: in.tainted}
		}
		w.placeOwn(in, object.New(root), wait)
	case hasKind(live):
		// An imported resource has no manifest until its first apply.
		w.place(in, opaque(in, live.Get("apiVersion").Str(), live.Get("kind").Str(), live.Get("metadata")))
	default:
		w.addPossibleCreator(in, "")
	}
}

// addLookup adds what the data source kubernetes_resource reads.
func (w *world) addLookup(in instance) {
	apiVersion, kind := in.Inputs.Get("api_version").InClear(), in.Inputs.Get("kind").InClear()
	if apiVersion != "" && kind != "" && in.Inputs.Get("object").Kind() != value.Null {
		w.place(in, opaque(in, apiVersion, kind, firstBlock(in.Inputs.Get("metadata"))))
	}
}

// addKubectlManifest reads the first document of yaml_body, which is all that the provider applies.
func (w *world) addKubectlManifest(in instance) {
	body := in.Inputs.Get("yaml_body")
	defer body.MarkSecret()
	documents := parse.Embedded(body, body.Text())
	if len(documents) == 0 {
		w.addPossibleCreator(in, "")
		return
	}
	first := documents[0]
	if in.fate == stays && !body.IsUnknown() {
		for _, fault := range first.Faults {
			fault.Object = in.Address
			w.unit.Faults = append(w.unit.Faults, fault)
		}
	}
	if !hasKind(first.Root) {
		w.addPossibleCreator(in, "")
		return
	}
	if in.fate != deleted {
		w.reportIgnored(in, documents[1:])
	}
	root := first.Root
	for field := range in.Inputs.Get("sensitive_fields").Items() {
		root.Get(strings.Split(field.Text(), ".")...).MarkSecret()
	}
	if override := in.Inputs.Get("override_namespace"); override.IsUnknown() || override.Str() != "" {
		root = withField(root, value.Field("namespace", override.KeySpan(), *override), "metadata")
	}
	if uid := cmp.Or(in.Inputs.Get("live_uid"), in.Inputs.Get("uid")); uid != nil {
		in.Outputs = withField(root, value.Field("uid", uid.KeySpan(), *uid), "metadata")
	}
	o := object.New(root)
	if serverSide := in.Inputs.Get("server_side_apply"); serverSide.Canonical() == "true" && !manifest.LooksWhole(o) {
		o.Role = object.Fragment
	}
	var wait *object.Wait
	if o.GroupKind == kinds.Deployment {
		wait = typedWait(in, o)
	}
	w.placeOwn(in, o, wait)
}

// reportIgnored reports the first of the objects that follow the one which a kubectl_manifest applies.
func (w *world) reportIgnored(in instance, later []parse.Document) {
	for _, document := range later {
		if !hasKind(document.Root) {
			continue
		}
		w.unit.Faults = append(w.unit.Faults, finding.Finding{
			Rule: finding.IgnoredDocument, Severity: finding.Error, At: document.Root.Get("kind").Span(), Object: in.Address,
			Message: fmt.Sprintf("%s applies only the first document of yaml_body, so its %s is never made",
				language.WithoutKeys(in.Address), document.Root.Get("kind")),
			Help: "Give each document a resource of its own, or split the text with kubectl_file_documents and for_each.",
		})
		return
	}
}

// addRelease adds a release's objects if experiments.manifest recorded them. Otherwise it may make anything in its namespace.
func (w *world) addRelease(in instance) {
	namespace := defaultNamespace
	if given := in.Inputs.Get("namespace"); given.IsSet() {
		namespace = given.InClear()
	}
	if in.Inputs.Get("create_namespace").Canonical() == "true" && in.fate != deleted {
		w.place(in, object.NewOpaque("v1", kinds.Namespace.Kind, "", namespace, in.At.Span()))
	}
	recorded := in.Inputs.Get("manifest")
	defer recorded.MarkSecret()
	documents := parse.Embedded(recorded, recorded.Text())
	if len(documents) != 1 || documents[0].Root.Len() == 0 {
		w.addPossibleCreator(in, namespace)
		return
	}
	for _, root := range documents[0].Root.Fields() {
		objects, _ := manifest.Objects(root)
		for _, o := range objects {
			if o.Kind == kinds.Secret.Kind {
				// The provider records a hash in place of each value.
				for _, entry := range o.Get("data").Fields() {
					entry.Replace(value.NewUnknown(entry.ValueSpan()))
				}
			}
			o.Root.Walk(func(node *value.Node) bool {
				if strings.Contains(node.Str(), "(sensitive value") {
					node.Replace(value.NewUnknown(node.ValueSpan()))
				}
				return true
			})
			o.NamespaceUnknown = o.NamespaceUnknown || o.Namespaced() && o.Namespace == "" && namespace == ""
			o.SetNamespace(namespace, false)
			w.place(in, o)
		}
	}
}
