sources:
  - https://github.com/bitnami-labs/sealed-secrets (README.md)

configuresOnly: ["*.bitnami.com"]

producers:
  - from: SealedSecret.bitnami.com
    makes: Secret
    about: its own name, with the keys of `spec.encryptedData` and `spec.template.data`
    annotations: spec.template.metadata.annotations
    keys:
      - of: spec.encryptedData
      - of: spec.template.data
    unknownKeysIf:
      metadata.annotations[sealedsecrets.bitnami.com/patch]: ["*", ""]
