sources:
  - https://cert-manager.io/docs/usage/certificate/
  - https://cert-manager.io/docs/usage/ingress/
  - https://cert-manager.io/docs/usage/gateway/

configuresOnly: ["*.cert-manager.io"]

kinds:
  - kind: Issuer.cert-manager.io
    family: issuer
    shared: true
  - kind: ClusterIssuer.cert-manager.io
    family: issuer
    shared: true
    clusterScoped: true
  - kind: Bundle.trust.cert-manager.io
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
    ownNamespaceOnly: true
    keys:
      - names: [tls.crt, tls.key, ca.crt]
  - from: "*ListenerSet.gateway.networking.*k8s.io"
    makes: Secret
    about: the same
    whenAny:
      metadata.annotations[cert-manager.io/issuer]: ["*", ""]
      metadata.annotations[cert-manager.io/cluster-issuer]: ["*", ""]
    path: spec.listeners[].tls.certificateRefs[]
    name: [name]
    namespace: namespace
    ownNamespaceOnly: true
    keys:
      - names: [tls.crt, tls.key, ca.crt]
  - from: Bundle.trust.cert-manager.io
    makes: ConfigMap
    about: its own name, in any namespace
    whenAny: {spec.target.configMap: ["*"]}
    anyNamespace: true
  - from: Bundle.trust.cert-manager.io
    makes: Secret
    about: its own name, in any namespace
    whenAny: {spec.target.secret: ["*"]}
    anyNamespace: true

references:
  # Another group is that of an external issuer.
  - from: [Certificate.cert-manager.io]
    path: spec.issuerRef
    when: {group: [cert-manager.io, "", null]}
    name: name
    kind: kind
    to: Issuer.cert-manager.io
    orTo: [ClusterIssuer.cert-manager.io]
    usage: issuer
    verb: is issued by
  - from: [Ingress.networking.k8s.io, Gateway.gateway.networking.k8s.io]
    path: metadata.annotations
    name: "[cert-manager.io/cluster-issuer]"
    to: ClusterIssuer.cert-manager.io
    usage: issuer
    verb: gets its certificate from
  - from: [Ingress.networking.k8s.io, Gateway.gateway.networking.k8s.io]
    path: metadata.annotations
    when: {"[cert-manager.io/issuer-group]": [cert-manager.io, null]}
    name: "[cert-manager.io/issuer]"
    kind: "[cert-manager.io/issuer-kind]"
    to: Issuer.cert-manager.io
    orTo: [ClusterIssuer.cert-manager.io]
    usage: issuer
    verb: gets its certificate from
  - from: [Issuer.cert-manager.io]
    path: spec.ca
    name: secretName
    to: Secret
    verb: signs with
  - from: [Issuer.cert-manager.io]
    paths:
      - spec.acme.solvers[].dns01.acmeDNS.**
      - spec.acme.solvers[].dns01.akamai.**
      - spec.acme.solvers[].dns01.azureDNS.**
      - spec.acme.solvers[].dns01.cloudDNS.**
      - spec.acme.solvers[].dns01.cloudflare.**
      - spec.acme.solvers[].dns01.digitalocean.**
      - spec.acme.solvers[].dns01.rfc2136.**
      - spec.acme.solvers[].dns01.route53.**
      - spec.acme.externalAccountBinding.keySecretRef
      - spec.vault.**
    when: {key: ["*"]}
    name: name
    key: key
    to: Secret
    verb: logs in with
  # A flag of the controller says in which namespace a ClusterIssuer's Secrets lie.
  - from: [ClusterIssuer.cert-manager.io]
    path: spec.ca
    name: secretName
    anyNamespace: true
    to: Secret
    verb: signs with
  - from: [ClusterIssuer.cert-manager.io]
    paths:
      - spec.acme.solvers[].dns01.acmeDNS.**
      - spec.acme.solvers[].dns01.akamai.**
      - spec.acme.solvers[].dns01.azureDNS.**
      - spec.acme.solvers[].dns01.cloudDNS.**
      - spec.acme.solvers[].dns01.cloudflare.**
      - spec.acme.solvers[].dns01.digitalocean.**
      - spec.acme.solvers[].dns01.rfc2136.**
      - spec.acme.solvers[].dns01.route53.**
      - spec.acme.externalAccountBinding.keySecretRef
      - spec.vault.**
    when: {key: ["*"]}
    name: name
    key: key
    anyNamespace: true
    to: Secret
    verb: logs in with
