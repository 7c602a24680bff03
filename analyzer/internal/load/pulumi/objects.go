package pulumi

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

const (
	packagePrefix = kubernetesPackage + ":"
	releaseType   = "kubernetes:helm.sh/v3:Release"
)

// addObjects adds what an entry puts into a cluster, and reports whether its inputs are a manifest.
func (s *stack) addObjects(e *entry) bool {
	apiVersion, kind, isKubernetes := splitType(e.Type)
	switch {
	case !isKubernetes || !e.Entry.Get("custom").IsTrue() && !e.Data:
		return false
	case e.fate == retired:
	case e.Type == releaseType:
		s.addRelease(e)
		return false
	case strings.HasSuffix(kind, "List") && e.Inputs.Get("items") != nil:
		for item := range e.Inputs.Get("items").Items() {
			s.place(e, s.newObject(e, item, apiVersion, strings.TrimSuffix(kind, "List")))
		}
	case e.Data || e.inputsPartial || e.Inputs.Kind() != value.Map:
		s.addLive(e, apiVersion, kind)
	default:
		s.addManifest(e, apiVersion, kind)
	}
	if kind == kinds.Secret.Kind || kind == "SecretPatch" {
		hideSecret(e.Inputs)
		hideSecret(e.Outputs)
	}
	return true
}

// splitType reads kubernetes:GROUP/VERSION:KIND.
func splitType(typeToken string) (apiVersion, kind string, isKubernetes bool) {
	rest, isKubernetes := strings.CutPrefix(typeToken, packagePrefix)
	apiVersion, kind, hasKind := cutLast(rest, ":")
	return strings.TrimPrefix(apiVersion, "core/"), kind, isKubernetes && hasKind
}

func hideSecret(secret *value.Node) {
	for _, key := range []string{"data", "stringData", "__inputs"} {
		secret.Get(key).MarkSecret()
	}
}

func (s *stack) addManifest(e *entry, apiVersion, kind string) {
	// A custom kind may itself end in Patch, and then its inputs say so.
	patched, isPatch := strings.CutSuffix(kind, "Patch")
	if isPatch = isPatch && e.Inputs.Get("kind").Str() != kind; isPatch {
		kind = patched
		if e.fate == deleted {
			e.fate = abandoned
		}
	}
	o := s.newObject(e, e.Inputs, apiVersion, kind)
	if isPatch {
		o.Role = object.Fragment
		if e.Outputs.Get("metadata").Kind() == value.Map {
			s.addLive(e, apiVersion, kind)
		}
	}
	if o.Annotation("pulumi.com/autonamed").IsSet() && o.Name != e.Name {
		o.FormerNames = []string{e.Name}
	}
	if !isPatch && e.Outputs.Kind() == value.Map {
		// These repeat the inputs, and are more than half of a stack.
		*e.Outputs = *e.Outputs.Without("__inputs", "spec", "data")
	}
	e.Object, e.Wait = o, waitOf(e, o)
	s.place(e, o)
}

// addLive adds an object that is not the author's to fix, from what the cluster returned or else from its id.
func (s *stack) addLive(e *entry, apiVersion, kind string) {
	if e.Outputs.Get("metadata").Kind() == value.Map {
		o := s.newObject(e, e.Outputs.Without("__inputs", "__fieldManager", "__initialApiVersion"), apiVersion, kind)
		o.Role = object.External
		s.place(e, o)
		return
	}
	id := e.Entry.Get("id").Str()
	if id == unknownMarker {
		id = ""
	}
	namespace, name, _ := cutLast(id, "/")
	if id == "" {
		metadata := e.Inputs.Get("metadata")
		namespace, name = metadata.Get("namespace").InClear(), metadata.Get("name").InClear()
	} else if namespace == "" {
		namespace = s.namespaces[e.Through]
	}
	s.place(e, object.NewOpaque(apiVersion, strings.TrimSuffix(kind, "Patch"), namespace, name, e.At.Span()))
}

// newObject fills in what the provider would, had it been called.
func (s *stack) newObject(e *entry, root *value.Node, apiVersion, kind string) *object.Object {
	at := cmp.Or(root, e.At).Span()
	if root.Kind() != value.Map {
		return object.NewOpaque(apiVersion, kind, "", "", at)
	}
	for _, field := range [][2]string{{"apiVersion", apiVersion}, {"kind", kind}} {
		if root.Get(field[0]).InClear() == "" {
			root = root.With(value.Field(field[0], at, value.NewString(field[1], at)))
		}
	}
	metadata := root.Get("metadata")
	if !metadata.Get("name").IsSet() && !metadata.Get("generateName").IsSet() {
		root = withMetadata(root, "name", value.NewUnknown(at), at)
	}
	if kind == kinds.CRD.Kind {
		restoreExtensions(root)
	}
	o := object.New(root)
	live := e.Outputs.Get("metadata")
	if o.Name == "" && !metadata.Get("name").IsSet() {
		o.Name = live.Get("name").InClear()
		o.NameUnknown = o.Name == ""
	}
	namespace := cmp.Or(live.Get("namespace").InClear(), s.namespaces[e.Through])
	if e.Through == nil {
		namespace = cmp.Or(namespace, "default")
	}
	o.SetNamespace(namespace, false)
	o.NamespaceUnknown = o.NamespaceUnknown || o.Namespaced() && o.Namespace == ""
	return o
}

func withMetadata(root *value.Node, key string, content value.Node, at source.Span) *value.Node {
	metadata := root.Get("metadata")
	if metadata.Kind() != value.Map {
		metadata = new(value.Field("metadata", at, value.NewMap(nil, at)))
	}
	return root.With(*metadata.With(value.Field(key, at, content)))
}

func (s *stack) place(e *entry, o *object.Object) {
	o.Resource = e.Resource
	if e.Through != nil {
		o.Cluster = e.Through.Cluster
	}
	if e.fate == deleted {
		o.Unit, s.unit.Deleted = s.unit, append(s.unit.Deleted, o)
		return
	}
	if e.fate == abandoned && o.Role == object.Whole {
		o.Role = object.External
	} else if e.fate == abandoned && o.Role == object.Fragment {
		o.Role = object.Opaque
	}
	s.unit.Add(o)
}

func waitOf(e *entry, o *object.Object) *object.Wait {
	failed := e.Entry.Get("initErrors").Len() > 0
	skip := o.Annotation("pulumi.com/skipAwait")
	if !failed && !e.creating || skip.Str() == "true" || skip.IsUnknown() || e.Through.Has("renderYamlToDirectory") {
		return nil
	}
	return &object.Wait{Off: `the annotation pulumi.com/skipAwait: "true"`, Failed: failed}
}

// addRelease adds the objects that a Helm release lists by name, under keys such as Deployment.apps/apps/v1.
func (s *stack) addRelease(e *entry) {
	listing := e.Outputs.Get("resourceNames")
	if listing.Len() == 0 || listing.IsSecret() {
		if e.fate != deleted {
			s.unit.PossibleCreators = append(
				s.unit.PossibleCreators,
				object.PossibleCreator{What: fmt.Sprintf("the Helm release %q", e.Name), At: e.At.Span()},
			)
		}
		return
	}
	releaseNamespace := s.releaseNamespace(e)
	for key, names := range listing.Fields() {
		groupKind, apiVersion, _ := strings.Cut(key, "/")
		kind, _, _ := strings.Cut(groupKind, ".")
		if names.IsUnknown() {
			s.place(e, object.NewOpaque(apiVersion, kind, "", "", names.Span()))
		}
		for id := range names.Items() {
			namespace, name, _ := cutLast(id.InClear(), "/")
			s.place(e, object.NewOpaque(apiVersion, kind, cmp.Or(namespace, releaseNamespace), name, id.Span()))
		}
	}
	if e.Inputs.Get("createNamespace").IsTrue() && e.fate != deleted {
		s.place(e, object.NewOpaque("v1", kinds.Namespace.Kind, "", releaseNamespace, e.At.Span()))
	}
}

// releaseNamespace is empty if it is unknown.
func (s *stack) releaseNamespace(e *entry) string {
	if given := cmp.Or(e.Outputs.Get("namespace"), e.Inputs.Get("namespace")); given.IsUnknown() || given.Text() != "" && given.IsSet() {
		return given.InClear()
	}
	return s.namespaces[e.Through]
}
