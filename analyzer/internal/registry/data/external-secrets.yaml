sources:
  - https://external-secrets.io/latest/api/externalsecret/
  - https://github.com/external-secrets/external-secrets (ApplyTemplate, and the CRD of SecretStore)

configuresOnly: ["*.external-secrets.io"]

kinds:
  - {kind: SecretStore.external-secrets.io, family: store, shared: true}
  - {kind: ClusterSecretStore.external-secrets.io, family: store, shared: true, clusterScoped: true}
  - {kind: ClusterExternalSecret.external-secrets.io, clusterScoped: true}
  - {kind: ClusterPushSecret.external-secrets.io, clusterScoped: true}
  - {kind: ClusterGenerator.generators.external-secrets.io, clusterScoped: true}

references:
  - from: [ExternalSecret.external-secrets.io]
    paths:
      - spec.secretStoreRef
      - spec.data[].sourceRef.storeRef
      - spec.dataFrom[].sourceRef.storeRef
    name: name
    kind: kind
    to: SecretStore.external-secrets.io
    orTo: [ClusterSecretStore.external-secrets.io]
    expectedBesideOthers: true
    usage: store
    verb: reads from
  - from: [ClusterExternalSecret.external-secrets.io]
    path: spec.externalSecretSpec.secretStoreRef
    when: {kind: [ClusterSecretStore]}
    name: name
    to: ClusterSecretStore.external-secrets.io
    expectedBesideOthers: true
    usage: store
    verb: reads from
  - from: [PushSecret.external-secrets.io]
    path: spec.secretStoreRefs[]
    name: name
    kind: kind
    to: SecretStore.external-secrets.io
    orTo: [ClusterSecretStore.external-secrets.io]
    expectedBesideOthers: true
    usage: store
    verb: writes to
  # Every provider names its credentials by a map with a name and a key. The two exceptions may name a ConfigMap.
  - from: [SecretStore.external-secrets.io]
    path: spec.provider.**
    except: [caProvider, credConfig]
    when: {key: ["*"]}
    name: name
    key: key
    to: Secret
    verb: logs in with
  - from: [ClusterSecretStore.external-secrets.io]
    path: spec.provider.**
    except: [caProvider, credConfig]
    when: {key: ["*"]}
    name: name
    namespace: namespace
    key: key
    to: Secret
    verb: logs in with

producers:
  - from: ExternalSecret.external-secrets.io
    makes: Secret
    about: "`spec.target.name`, else its own name, with the keys of its template, or else or with `mergePolicy: Merge` those of `spec.data`"
    unless: {spec.target.manifest.kind: ["*"]}
    name: [spec.target.name, metadata.name]
    annotations: spec.target.template.metadata.annotations
    keys:
      - of: spec.target.template.data
      - unless: {spec.target.template.data: ["*"]}
        at: spec.data[].secretKey
      - when: {spec.dataFrom: ["*"]}
        unless: {spec.target.template.data: ["*"]}
        unknown: true
      - when: {spec.target.template.mergePolicy: ["*"]}
        unless: {spec.target.template.mergePolicy: [Replace]}
        at: spec.data[].secretKey
      - when: {spec.target.template.mergePolicy: ["*"], spec.dataFrom: ["*"]}
        unless: {spec.target.template.mergePolicy: [Replace]}
        unknown: true
    unknownKeysIf:
      spec.target.template.templateFrom: ["*"]
      spec.target.creationPolicy: [Merge, None]
  - from: ExternalSecret.external-secrets.io
    makes: ConfigMap
    about: the same name, of the kind in `spec.target.manifest`, in place of the Secret
    name: [spec.target.name, metadata.name]
    kind: spec.target.manifest.kind
    apiVersion: spec.target.manifest.apiVersion
  - from: ClusterExternalSecret.external-secrets.io
    makes: Secret
    about: the name of its target, in any namespace
    name: [spec.externalSecretSpec.target.name, spec.externalSecretName, metadata.name]
    anyNamespace: true
