sources:
  - https://secrets-store-csi-driver.sigs.k8s.io/topics/sync-as-kubernetes-secret

configuresOnly: ["*.secrets-store.csi.x-k8s.io"]

producers:
  - from: SecretProviderClass.secrets-store.csi.x-k8s.io
    makes: Secret
    about: each of `spec.secretObjects`
    path: spec.secretObjects[]
    name: [secretName]
