sources:
  - https://fluxcd.io/flux/components/
  - https://github.com/controlplaneio-fluxcd/flux-operator (docs/api)

# What these deploy is followed while loading, which records each source that cannot be read.
configuresOnly: ["*.*.toolkit.fluxcd.io"]

kinds:
  - {kind: Kustomization.kustomize.toolkit.fluxcd.io, shared: true}
  - {kind: HelmRelease.helm.toolkit.fluxcd.io, shared: true}
  - {kind: GitRepository.source.toolkit.fluxcd.io, shared: true, family: source}
  - {kind: OCIRepository.source.toolkit.fluxcd.io, shared: true, family: source}
  - {kind: HelmRepository.source.toolkit.fluxcd.io, shared: true, family: source}
  - {kind: Bucket.source.toolkit.fluxcd.io, shared: true, family: source}
  - {kind: HelmChart.source.toolkit.fluxcd.io, shared: true}

# Installing Flux makes these.
existing:
  - {kind: Namespace, names: [flux-system]}
  - {kind: Secret, names: [flux-system], namespace: flux-system}
  - {kind: Kustomization.kustomize.toolkit.fluxcd.io, names: [flux-system], namespace: flux-system}
  - {kind: GitRepository.source.toolkit.fluxcd.io, names: [flux-system], namespace: flux-system}
  - {kind: OCIRepository.source.toolkit.fluxcd.io, names: [flux-system], namespace: flux-system}
  - {kind: Bucket.source.toolkit.fluxcd.io, names: [flux-system], namespace: flux-system}

references:
  - from: [Kustomization.kustomize.toolkit.fluxcd.io]
    path: spec.dependsOn[]
    name: name
    namespace: namespace
    to: Kustomization.kustomize.toolkit.fluxcd.io
    expectedBesideOthers: true
    verb: depends on
  - from: [HelmRelease.helm.toolkit.fluxcd.io]
    path: spec.dependsOn[]
    name: name
    namespace: namespace
    to: HelmRelease.helm.toolkit.fluxcd.io
    expectedBesideOthers: true
    verb: depends on
  - from: [HelmRelease.helm.toolkit.fluxcd.io]
    path: spec.chartRef
    name: name
    namespace: namespace
    kind: kind
    to: OCIRepository.source.toolkit.fluxcd.io
    orTo: [HelmChart.source.toolkit.fluxcd.io]
    expectedBesideOthers: true
    usage: source
    verb: takes its chart from
  - from: [HelmRelease.helm.toolkit.fluxcd.io]
    path: spec.chart.spec.sourceRef
    name: name
    namespace: namespace
    kind: kind
    to: HelmRepository.source.toolkit.fluxcd.io
    orTo: [GitRepository.source.toolkit.fluxcd.io, Bucket.source.toolkit.fluxcd.io]
    expectedBesideOthers: true
    usage: source
    verb: takes its chart from
  - from: [HelmChart.source.toolkit.fluxcd.io]
    path: spec.sourceRef
    name: name
    kind: kind
    to: HelmRepository.source.toolkit.fluxcd.io
    orTo: [GitRepository.source.toolkit.fluxcd.io, Bucket.source.toolkit.fluxcd.io]
    expectedBesideOthers: true
    usage: source
    verb: takes its chart from
  - from: [Kustomization.kustomize.toolkit.fluxcd.io]
    path: spec.sourceRef
    name: name
    namespace: namespace
    kind: kind
    to: GitRepository.source.toolkit.fluxcd.io
    orTo: [OCIRepository.source.toolkit.fluxcd.io, Bucket.source.toolkit.fluxcd.io]
    usage: source
    verb: takes its files from
  - from: [HelmRelease.helm.toolkit.fluxcd.io]
    path: spec.valuesFrom[]
    name: name
    kind: kind
    to: ConfigMap
    orTo: [Secret]
    key: valuesKey
    defaultKey: values.yaml
    onlyUnused: true
    verb: takes values from
  - from: [Kustomization.kustomize.toolkit.fluxcd.io]
    path: spec.postBuild.substituteFrom[]
    name: name
    kind: kind
    to: ConfigMap
    orTo: [Secret]
    verb: takes variables from
  - from: [Kustomization.kustomize.toolkit.fluxcd.io]
    path: spec.decryption.secretRef
    name: name
    to: Secret
    verb: decrypts with
  - from: ["*.source.toolkit.fluxcd.io", Provider.notification.toolkit.fluxcd.io, Receiver.notification.toolkit.fluxcd.io]
    path: spec.secretRef
    name: name
    to: Secret
    verb: authenticates with
  - from: [Alert.notification.toolkit.fluxcd.io]
    path: spec.providerRef
    name: name
    to: Provider.notification.toolkit.fluxcd.io
    expectedBesideOthers: true
    verb: sends to
  - from: [ImagePolicy.image.toolkit.fluxcd.io]
    path: spec.imageRepositoryRef
    name: name
    namespace: namespace
    to: ImageRepository.image.toolkit.fluxcd.io
    expectedBesideOthers: true
    verb: picks a tag of

producers:
  - from: HelmRelease.helm.toolkit.fluxcd.io
    makes: Namespace
    about: "`spec.targetNamespace`, with `createNamespace`"
    whenAny: {spec.install.createNamespace: ["true"]}
    name: [spec.targetNamespace]
  - from: ResourceSet.fluxcd.controlplane.io
    makes: Kustomization.kustomize.toolkit.fluxcd.io
    about: each of `spec.resources`, of any kind
    path: spec.resources[]
    kind: kind
    apiVersion: apiVersion
    namespace: metadata.namespace
