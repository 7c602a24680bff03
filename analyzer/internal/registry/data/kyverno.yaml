sources:
  - https://github.com/kyverno/kyverno (config/crds)

kinds:
  - kind: ClusterPolicy.kyverno.io
    clusterScoped: true
