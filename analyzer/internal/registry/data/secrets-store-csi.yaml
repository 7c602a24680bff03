sources:
  - https://secrets-store-csi-driver.sigs.k8s.io/topics/sync-as-kubernetes-secret

configuresOnly: ["*.secrets-store.csi.x-k8s.io"]

producers:
  - from: SecretProviderClass.secrets-store.csi.x-k8s.io
    makes: Secret
    about: each of `spec.secretObjects`
    path: spec.secretObjects[]
    name: [secretName]

references:
  - from: [PodSpec]
    path: volumes[].csi
    when: {driver: ["secrets-store*"]}
    name: volumeAttributes.secretProviderClass
    to: SecretProviderClass.secrets-store.csi.x-k8s.io
    verb: mounts
