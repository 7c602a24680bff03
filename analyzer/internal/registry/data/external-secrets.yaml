sources:
  - https://external-secrets.io/latest/api/externalsecret/

configuresOnly: ["*.external-secrets.io"]

kinds:
  - kind: ClusterSecretStore.external-secrets.io
    clusterScoped: true
  - kind: ClusterExternalSecret.external-secrets.io
    clusterScoped: true

producers:
  - from: ExternalSecret.external-secrets.io
    makes: Secret
    about: "`spec.target.name`, else its own name, with the keys of `spec.data`"
    name: [spec.target.name, metadata.name]
    annotations: spec.target.template.metadata.annotations
    keys:
      - at: spec.data[].secretKey
    unknownKeysIf:
      spec.dataFrom: ["*"]
      spec.target.template: ["*"]
      spec.target.creationPolicy: [Merge, None]
