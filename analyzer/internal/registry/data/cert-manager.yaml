sources:
  - https://cert-manager.io/docs/usage/certificate/
  - https://cert-manager.io/docs/usage/ingress/
  - https://cert-manager.io/docs/usage/gateway/

configuresOnly: ["*.cert-manager.io"]

kinds:
  - kind: Issuer.cert-manager.io
    family: issuer
  - kind: ClusterIssuer.cert-manager.io
    family: issuer
    clusterScoped: true

producers:
  - from: Certificate.cert-manager.io
    makes: Secret
    about: "`spec.secretName`, with the keys `tls.crt`, `tls.key` and `ca.crt`, and any keystores"
    name: [spec.secretName]
    annotations: spec.secretTemplate.annotations
    keys:
      - names: [tls.crt, tls.key, ca.crt]
      - when: {spec.keystores: ["*"]}
        names: [keystore.jks, truststore.jks, keystore.p12, truststore.p12]
      - when: {spec.additionalOutputFormats: ["*"]}
        names: [key.der, tls-combined.pem]
  - from: Ingress.networking.k8s.io
    makes: Secret
    about: its TLS Secrets, if it has a cert-manager issuer annotation, with the keys `tls.crt`, `tls.key` and `ca.crt`
    whenAny:
      metadata.annotations[cert-manager.io/issuer]: ["*", ""]
      metadata.annotations[cert-manager.io/cluster-issuer]: ["*", ""]
      metadata.annotations[kubernetes.io/tls-acme]: ["*", ""]
    path: spec.tls[]
    name: [secretName]
    keys:
      - names: [tls.crt, tls.key, ca.crt]
  - from: Gateway.gateway.networking.k8s.io
    makes: Secret
    about: the same, in its own namespace
    whenAny:
      metadata.annotations[cert-manager.io/issuer]: ["*", ""]
      metadata.annotations[cert-manager.io/cluster-issuer]: ["*", ""]
      metadata.annotations[kubernetes.io/tls-acme]: ["*", ""]
    path: spec.listeners[].tls.certificateRefs[]
    name: [name]
    namespace: namespace
    keys:
      - names: [tls.crt, tls.key, ca.crt]

references:
  # Another group is that of an external issuer.
  - from: [Certificate.cert-manager.io]
    path: spec.issuerRef
    when: {group: [cert-manager.io, "", null]}
    name: name
    kind: kind
    to: Issuer.cert-manager.io
    orTo: [ClusterIssuer.cert-manager.io]
    verb: is issued by
