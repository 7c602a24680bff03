sources:
  - https://github.com/kyverno/kyverno (config/crds)

kinds:
  - kind: ClusterPolicy.kyverno.io
    clusterScoped: true

producers:
  - from: "*Policy.kyverno.io"
    makes: Secret
    about: the kind and name of each `generate`, in any namespace if that is templated
    path: spec.rules[].generate
    name: [name]
    kind: kind
    apiVersion: apiVersion
    namespace: namespace
