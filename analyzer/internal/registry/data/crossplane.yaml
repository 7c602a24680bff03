sources:
  - https://docs.crossplane.io/latest/managed-resources/managed-resources/
  - https://github.com/datreeio/CRDs-catalog (the schemas of Composition and of each provider)

kinds:
  - {kind: Provider.pkg.crossplane.io, clusterScoped: true}
  - {kind: Function.pkg.crossplane.io, clusterScoped: true}
  - {kind: Configuration.pkg.crossplane.io, clusterScoped: true}
  - {kind: DeploymentRuntimeConfig.pkg.crossplane.io, clusterScoped: true}
  - {kind: Composition.apiextensions.crossplane.io, clusterScoped: true}
  - {kind: CompositeResourceDefinition.apiextensions.crossplane.io, clusterScoped: true}
  - {kind: ProviderConfig.aws.upbound.io, clusterScoped: true}
  - {kind: ProviderConfig.gcp.upbound.io, clusterScoped: true}
  - {kind: ProviderConfig.azure.upbound.io, clusterScoped: true}
  - {kind: ProviderConfig.tf.upbound.io, clusterScoped: true}
  - {kind: ProviderConfig.kubernetes.crossplane.io, clusterScoped: true}
  - {kind: ProviderConfig.helm.crossplane.io, clusterScoped: true}

references:
  - from: [Composition.apiextensions.crossplane.io]
    path: spec.pipeline[].functionRef
    name: name
    to: Function.pkg.crossplane.io
    verb: runs
  # Each family of providers has a ProviderConfig in a group of its own.
  - from: ["*.*.aws.upbound.io"]
    path: spec.providerConfigRef
    name: name
    to: ProviderConfig.aws.upbound.io
    verb: connects through
  - from: ["*.*.gcp.upbound.io"]
    path: spec.providerConfigRef
    name: name
    to: ProviderConfig.gcp.upbound.io
    verb: connects through
  - from: ["*.*.azure.upbound.io"]
    path: spec.providerConfigRef
    name: name
    to: ProviderConfig.azure.upbound.io
    verb: connects through
  - from: ["Workspace.tf.upbound.io"]
    path: spec.providerConfigRef
    name: name
    to: ProviderConfig.tf.upbound.io
    verb: connects through
  - from: ["Object.kubernetes.crossplane.io"]
    path: spec.providerConfigRef
    name: name
    to: ProviderConfig.kubernetes.crossplane.io
    verb: connects through
  - from: ["Release.helm.crossplane.io"]
    path: spec.providerConfigRef
    name: name
    to: ProviderConfig.helm.crossplane.io
    verb: connects through

producers:
  # Claims and composite resources are of any group.
  - from: "*.*"
    makes: Secret
    about: Crossplane's `spec.writeConnectionSecretToRef`
    path: spec.writeConnectionSecretToRef
    name: [name]
    namespace: namespace
