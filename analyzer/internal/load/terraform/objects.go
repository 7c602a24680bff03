package terraform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// defaultNamespace holds whatever the kubeconfig or --namespace says.
const defaultNamespace = "default"

// otherPossibleCreators are resources of other providers that put objects into a cluster.
var otherPossibleCreators = []string{"kustomization_resource", "k8s_manifest", "argocd_application", "flux_bootstrap_git"}

// addObjects adds what an instance puts into a cluster, and reports whether its attributes are a manifest.
func (w *world) addObjects(in instance) bool {
	if in.Inputs.Kind() != value.Map {
		return false
	}
	switch in.Type {
	case "kubernetes_manifest":
		w.addManifest(in)
	case "kubectl_manifest":
		w.addKubectlManifest(in)
	case "helm_release":
		w.addRelease(in)
		return false
	case "kubernetes_resource":
		w.addLookup(in)
	case "kubernetes_config_map_v1_data", "kubernetes_secret_v1_data", "kubernetes_labels", "kubernetes_annotations", "kubernetes_env":
		w.addPatch(in)
	default:
		kind, isTyped := kindOf(in.Type, in.Inputs)
		if isTyped {
			w.addTyped(in, kind)
		} else if slices.Contains(otherPossibleCreators, in.Type) {
			w.addPossibleCreator(in, "")
		}
		return isTyped
	}
	return true
}

func (w *world) addPossibleCreator(in instance, namespace string) {
	if in.fate != deleted && !in.Data {
		w.unit.PossibleCreators = append(
			w.unit.PossibleCreators,
			object.PossibleCreator{Namespace: namespace, What: in.Address, At: in.At.Span()},
		)
		w.newCreators[namespace] = w.newCreators[namespace] || in.waiting
	}
}

func (w *world) place(in instance, o *object.Object) {
	o.Resource, o.Cluster = in.Resource, in.cluster
	o.SetNamespace(defaultNamespace, false)
	switch {
	case in.fate == deleted:
		o.Unit, w.unit.Deleted = w.unit, append(w.unit.Deleted, o)
		return
	case o.Role == object.Whole && (in.Data || in.fate == unmanaged):
		o.Role = object.External
	}
	w.unit.Add(o)
}

// placeOwn is for the one object that a resource's author wrote out.
func (w *world) placeOwn(in instance, o *object.Object, wait *object.Wait) {
	if in.Object = o; in.waiting || in.tainted {
		in.Wait = wait
	}
	w.place(in, o)
}

func (w *world) addTyped(in instance, kind typedKind) {
	metadata := firstBlock(in.Inputs.Get("metadata"))
	uid := metadata.Get("uid")
	if in.Data {
		switch {
		case uid.Kind() == value.String && uid.Str() == "":
			// The lookup of an absent object succeeds.
			return
		case uid.Kind() != value.String:
			w.place(in, opaque(in, kind.apiVersion, kind.shape.Name(), metadata))
			return
		}
	}
	root := applyQuirks(in, toManifest(kind, in.Inputs))
	o := object.New(root)
	if o.Name == "" && root.Get("metadata", "generateName").IsSet() {
		o.NameUnknown = true
	}
	if in.Outputs != nil {
		in.Outputs = withLive(root, uid, in.Inputs.Get("status"), kind)
	}
	w.explainDoubleEncoding(in, o)
	w.placeOwn(in, o, typedWait(in, o))
}

// applyQuirks covers what the provider does for one kind, beyond renaming.
func applyQuirks(in instance, root *value.Node) *value.Node {
	at := root.Span()
	switch spec := root.Get("spec"); root.Get("kind").Str() {
	case kinds.Secret.Kind:
		root = root.Without("data")
		if data := secretData(in.Inputs); data != nil {
			root = root.With(*data)
		}
	case kinds.ServiceAccount.Kind:
		if strings.HasPrefix(in.Type, "kubernetes_default_") && root.Get("metadata", "name") == nil {
			root = withField(root, textField("name", "default", at), "metadata")
		}
	case kinds.Namespace.Kind:
		// The provider hides the label that the server adds.
		if name := root.Get("metadata", "name"); name != nil {
			root = withField(root, value.Field("kubernetes.io/metadata.name", source.Span{}, *name), "metadata", "labels")
		}
	case kinds.Service.Kind:
		if spec.Kind() == value.Map && spec.Get("type").Str() != "LoadBalancer" {
			root = root.With(*spec.Without("allocateLoadBalancerNodePorts"))
		}
	case kinds.Claim.Kind:
		// A plan shows these as unknown when they are left out.
		for attribute, field := range map[string]string{"volume_name": "volumeName", "storage_class_name": "storageClassName"} {
			written := firstBlock(in.written.Get("spec"))
			if written != nil && written.Get(attribute) == nil && spec.Kind() == value.Map && spec.Get(field).IsUnknown() {
				root = root.With(*root.Get("spec").Without(field))
			}
		}
	case kinds.Job.Kind:
		root = withDefault(root, textField("restartPolicy", "Never", at), "spec", "template", "spec")
	case "CronJob":
		root = withDefault(root, textField("restartPolicy", "Never", at), "spec", "jobTemplate", "spec", "template", "spec")
	case "RoleBinding", "ClusterRoleBinding":
		for subject := range root.Get("subjects").Items() {
			if subject.Get("kind").Str() == kinds.ServiceAccount.Kind {
				*subject = *withDefault(subject, textField("namespace", defaultNamespace, subject.Span()))
			}
		}
	}
	return root
}

// withField returns a copy that has the field at the end of a path of maps. An unknown value on the way stays as it is.
func withField(root *value.Node, field value.Node, keys ...string) *value.Node {
	if root.Kind() != value.Map {
		return root
	}
	if len(keys) == 0 {
		return root.With(field)
	}
	inner := root.Get(keys[0])
	if !inner.IsSet() {
		inner = new(value.Field(keys[0], source.Span{}, value.NewMap(nil, root.Span())))
	}
	return root.With(*withField(inner, field, keys[1:]...))
}

func withDefault(root *value.Node, field value.Node, keys ...string) *value.Node {
	if parent := root.Get(keys...); parent.Kind() != value.Map || parent.Get(field.Key()) != nil {
		return root
	}
	return withField(root, field, keys...)
}

func withLive(root, uid, status *value.Node, kind typedKind) *value.Node {
	if uid != nil {
		root = withField(root, value.Field("uid", uid.KeySpan(), *uid), "metadata")
	}
	if field, found := fieldFor(kind.shape, "status"); found {
		if converted, isSet := convert(status, field); isSet {
			root = root.With(value.Field("status", status.KeySpan(), converted))
		}
	}
	return root
}

// waitArguments are on unless they are turned off.
var waitArguments = map[kinds.GroupKind]string{
	kinds.Deployment: "wait_for_rollout", kinds.StatefulSet: "wait_for_rollout", kinds.DaemonSet: "wait_for_rollout",
	kinds.Job: "wait_for_completion", kinds.Claim: "wait_until_bound",
}

func typedWait(in instance, o *object.Object) *object.Wait {
	argument, waits := waitArguments[o.GroupKind]
	given := in.Inputs.Get(argument)
	if !waits || given.IsSet() && given.Canonical() != "true" {
		return nil
	}
	return &object.Wait{At: cmp.Or(given, in.At), Off: argument + " = false", Failed: in.tainted}
}

// opaque is an object of which only the metadata block is known.
func opaque(in instance, apiVersion, kind string, metadata *value.Node) *object.Object {
	namespace := defaultNamespace
	if given := metadata.Get("namespace"); given.IsUnknown() || given.Text() != "" && given.IsSet() {
		namespace = given.InClear()
	}
	return object.NewOpaque(apiVersion, kind, namespace, metadata.Get("name").InClear(), cmp.Or(metadata.Get("name"), in.At).Span())
}

// addPatch adds the part of an object made elsewhere that a resource sets.
func (w *world) addPatch(in instance) {
	apiVersion, kind := in.Inputs.Get("api_version").InClear(), in.Inputs.Get("kind").InClear()
	shape := typedKinds()["configmap"]
	switch in.Type {
	case "kubernetes_config_map_v1_data":
		apiVersion, kind = "v1", kinds.ConfigMap.Kind
	case "kubernetes_secret_v1_data":
		apiVersion, kind = "v1", kinds.Secret.Kind
	}
	if in.fate == deleted || kind == "" || apiVersion == "" {
		return
	}
	at := in.Inputs.Span()
	root := toManifest(shape, in.Inputs).With(textField("apiVersion", apiVersion, at)).With(textField("kind", kind, at))
	if data := secretData(in.Inputs); kind == kinds.Secret.Kind && data != nil {
		root = root.With(*data)
	}
	for _, key := range []string{"labels", "annotations"} {
		if field, found := fieldFor(fieldsOf(shape.shape)["metadata"].shape, key); found {
			if converted, isSet := convert(in.Inputs.Get(key), field); isSet {
				root = withField(root, value.Field(key, in.Inputs.Get(key).KeySpan(), converted), "metadata")
			}
		}
	}
	o := object.New(root)
	o.Role = object.Fragment
	w.placeOwn(in, o, nil)
}
