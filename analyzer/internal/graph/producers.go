package graph

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Producer is a row of the table of objects that a controller makes from another.
type Producer struct {
	From  kinds.GroupKind
	Makes kinds.GroupKind
	// About says, for the manual, what is made.
	About string
	// names lists what is made. A name with a placeholder stands for all that fit it.
	names func(*object.Object) []string
	// keys lists a Secret's keys. Where it is nil or returns nil, they are unknown.
	keys func(*object.Object) []string
	// labels are a Service's, as key and value. Without them, a product may have any.
	labels []string
}

// Producers returns the table of producers.
func Producers() []Producer { return producers() }

var producers = sync.OnceValue(func() []Producer {
	const certificateKeys = "with the keys `tls.crt`, `tls.key` and `ca.crt`"
	canary, knative := kind("flagger.app", "Canary"), kind("serving.knative.dev", "Service")
	rows := []Producer{
		{From: kinds.StatefulSet, Makes: kinds.Claim, About: "`TEMPLATE-SET-ORDINAL`, for each of `spec.volumeClaimTemplates`", names: claimNames},
		{From: kind(certManager, "Certificate"), Makes: kinds.Secret, About: "`spec.secretName`, " + certificateKeys + ", and any keystores", names: namesAt("spec.secretName"), keys: keysOfCertificate},
		{From: kinds.Ingress, Makes: kinds.Secret, About: "its TLS Secrets, if it has a cert-manager issuer annotation, " + certificateKeys, names: ifIssued(namesAt("spec.tls[].secretName")), keys: keysOfCertificate},
		{From: kinds.Gateway, Makes: kinds.Secret, About: "the same, in its own namespace", names: ifIssued(listenerCertificates), keys: keysOfCertificate},
		{From: kind("external-secrets.io", "ExternalSecret"), Makes: kinds.Secret, About: "`spec.target.name`, else its own name, with the keys of `spec.data`", names: firstOf("spec.target.name", "metadata.name"), keys: keysOfExternalSecret},
		{From: kind("bitnami.com", "SealedSecret"), Makes: kinds.Secret, About: "its own name, with the keys of `spec.encryptedData` and `spec.template.data`", names: firstOf("metadata.name"), keys: keysOfSealedSecret},
		{From: kind("secrets-store.csi.x-k8s.io", "SecretProviderClass"), Makes: kinds.Secret, About: "each of `spec.secretObjects`", names: namesAt("spec.secretObjects[].secretName")},
		{From: kinds.Service, Makes: kinds.Secret, About: "OpenShift's `serving-cert-secret-name`", names: servingCertificate},
		{From: canary, Makes: kinds.Service, About: "`N`, `N-primary` and `N-canary`", names: suffixed(firstOf("spec.service.name", "spec.targetRef.name"), "", "-primary", "-canary")},
		{From: canary, Makes: kinds.Deployment, About: "`TARGET-primary`", names: suffixed(firstOf("spec.targetRef.name"), "-primary")},
		{From: knative, Makes: kinds.Service, About: "its own name", names: firstOf("metadata.name")},
		{From: knative, Makes: kinds.Pod, About: "pods that any selector may match", names: firstOf("metadata.name")},
	}
	for _, operated := range [][2]string{{"Prometheus", "prometheus"}, {"PrometheusAgent", "prometheus-agent"}, {"Alertmanager", "alertmanager"}, {"ThanosRuler", "thanos-ruler"}} {
		from, service := kind(monitoringGroup, operated[0]), operated[1]+"-operated"
		rows = append(rows,
			Producer{From: from, Makes: kinds.Pod, About: "pods that any selector may match", names: firstOf("metadata.name")},
			Producer{From: from, Makes: kinds.Service, About: "`" + service + "`", names: func(*object.Object) []string { return []string{service} },
				labels: []string{"operated-" + strings.TrimSuffix(operated[1], "-agent"), "true"}})
	}
	return rows
})

var producersByKind = sync.OnceValue(func() map[kinds.GroupKind][]Producer {
	byKind := map[kinds.GroupKind][]Producer{}
	for _, row := range producers() {
		byKind[row.From] = append(byKind[row.From], row)
	}
	return byKind
})

// withProducts returns the objects, followed by those that they make.
func withProducts(objects []*object.Object) []*object.Object {
	all := slices.Clip(objects)
	for _, o := range objects {
		for _, row := range producersByKind()[o.GroupKind] {
			for _, name := range row.names(o) {
				all = append(all, row.product(o, name))
			}
		}
	}
	return all
}

// product stands at its producer. It has the producer's spec, unknown to rules, only as far as the row tells.
func (p Producer) product(from *object.Object, name string) *object.Object {
	place := from.Span()
	field := func(key string, content value.Node) value.Node { return value.Field(key, source.Span{}, content) }
	labels, data := value.NewUnknown(place), value.NewUnknown(place)
	if p.labels != nil {
		labels = value.NewMap([]value.Node{field(p.labels[0], value.NewString(p.labels[1], place))}, place)
	}
	if p.keys != nil {
		if keys := p.keys(from); keys != nil {
			fields := make([]value.Node, len(keys))
			for i, key := range keys {
				fields[i] = field(key, value.NewUnknown(place))
			}
			data = value.NewMap(fields, place)
		}
	}
	metadata := []value.Node{field("name", value.NewString(name, place)), field("labels", labels)}
	// A producer passes on the annotations by which a Secret is copied to other namespaces.
	if annotations := cmp.Or(from.Get("spec", "secretTemplate", "annotations"), from.Get("spec", "template", "metadata", "annotations"), from.Get("spec", "target", "template", "metadata", "annotations")); annotations != nil {
		metadata = append(metadata, field("annotations", *annotations))
	}
	root := value.NewMap([]value.Node{field("metadata", value.NewMap(metadata, place)), field("data", data), field("spec", value.NewUnknown(place))}, place)
	return &object.Object{
		GroupKind: p.Makes, Root: &root, Role: object.External, Name: name, NameUnknown: value.HasPlaceholder(name) || value.IsBlank(name),
		Namespace: from.Namespace, NamespaceGuessed: from.NamespaceGuessed, NamespaceUnknown: from.NamespaceUnknown,
		Unit: from.Unit, Cluster: from.Cluster, MadeBy: from,
	}
}

// anyName stands for a name of which nothing is known.
const anyName = "${NAME}"

func nameOf(node *value.Node) string {
	if node.IsSecret() || node.IsUnknown() && node.Text() == "" {
		return anyName
	}
	return node.Text()
}

func namesAt(path string) func(*object.Object) []string {
	return func(o *object.Object) (names []string) {
		each(o.Root, path, func(name *value.Node) {
			if name.IsSet() && nameOf(name) != "" {
				names = append(names, nameOf(name))
			}
		})
		return names
	}
}

func firstOf(paths ...string) func(*object.Object) []string {
	return func(o *object.Object) []string {
		for _, path := range paths {
			if names := namesAt(path)(o); names != nil {
				return names
			}
		}
		return nil
	}
}

func suffixed(stems func(*object.Object) []string, suffixes ...string) func(*object.Object) []string {
	return func(o *object.Object) (names []string) {
		for _, stem := range stems(o) {
			for _, suffix := range suffixes {
				names = append(names, stem+suffix)
			}
		}
		return names
	}
}

func claimNames(set *object.Object) []string {
	return suffixed(namesAt("spec.volumeClaimTemplates[].metadata.name"), "-"+cmp.Or(set.Name, anyName)+"-${ORDINAL}")(set)
}

func ifIssued(names func(*object.Object) []string) func(*object.Object) []string {
	return func(o *object.Object) []string {
		if cmp.Or(o.Annotation("cert-manager.io/issuer"), o.Annotation("cert-manager.io/cluster-issuer"), o.Annotation("kubernetes.io/tls-acme")) == nil {
			return nil
		}
		return names(o)
	}
}

// listenerCertificates leaves out those of another namespace, which cert-manager does not issue.
func listenerCertificates(gateway *object.Object) (names []string) {
	each(gateway.Root, "spec.listeners[].tls.certificateRefs[]", func(ref *value.Node) {
		elsewhere := cmp.Or(ref.Get("namespace").Str(), gateway.Namespace) != gateway.Namespace && !gateway.NamespaceGuessed && !gateway.NamespaceUnknown
		if name := nameOf(ref.Get("name")); name != "" && !elsewhere {
			names = append(names, name)
		}
	})
	return names
}

func servingCertificate(service *object.Object) []string {
	name := cmp.Or(service.Annotation("service.beta.openshift.io/serving-cert-secret-name"), service.Annotation("service.alpha.openshift.io/serving-cert-secret-name"))
	if name.Text() == "" {
		return nil
	}
	return []string{nameOf(name)}
}

func keysOfCertificate(o *object.Object) []string {
	keys := []string{"tls.crt", "tls.key", "ca.crt"}
	if o.Get("spec", "keystores") != nil {
		keys = append(keys, "keystore.jks", "truststore.jks", "keystore.p12", "truststore.p12")
	}
	if o.Get("spec", "additionalOutputFormats") != nil {
		keys = append(keys, "key.der", "tls-combined.pem")
	}
	return keys
}

func keysOfExternalSecret(o *object.Object) []string {
	spec := o.Get("spec")
	policy := spec.Get("target", "creationPolicy")
	if spec.Get("dataFrom").IsSet() || spec.Get("target", "template").IsSet() || policy.IsUnknown() || policy.Str() == "Merge" || policy.Str() == "None" {
		return nil
	}
	return namesAt("spec.data[].secretKey")(o)
}

func keysOfSealedSecret(o *object.Object) []string {
	var keys []string
	for _, data := range []*value.Node{o.Get("spec", "encryptedData"), o.Get("spec", "template", "data")} {
		if data.IsUnknown() || o.Annotation("sealedsecrets.bitnami.com/patch") != nil {
			return nil
		}
		for key := range data.Fields() {
			keys = append(keys, key)
		}
	}
	return keys
}
