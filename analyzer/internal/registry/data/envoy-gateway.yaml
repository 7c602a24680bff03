sources:
  - https://gateway.envoyproxy.io/docs/api/extension_types/

configuresOnly: ["*.gateway.envoyproxy.io"]

references:
  - from: ["*Policy.gateway.envoyproxy.io"]
    paths: ["spec.targetRefs[]", spec.targetRef]
    when: {group: [gateway.networking.k8s.io, null]}
    name: name
    kind: kind
    to: Gateway.gateway.networking.k8s.io
    orTo:
      - HTTPRoute.gateway.networking.k8s.io
      - GRPCRoute.gateway.networking.k8s.io
      - TLSRoute.gateway.networking.k8s.io
      - TCPRoute.gateway.networking.k8s.io
      - UDPRoute.gateway.networking.k8s.io
    usage: policy target
    verb: applies to
  - from: [SecurityPolicy.gateway.envoyproxy.io]
    paths: [spec.oidc.clientSecret, spec.oidc.clientIDRef, spec.basicAuth.users, "spec.apiKeyAuth.credentialRefs[]"]
    when: {kind: [Secret, null], group: ["", null]}
    name: name
    namespace: namespace
    to: Secret
    verb: takes credentials from

# The proxies run in the controller's own namespace.
producers:
  - from: Gateway.gateway.networking.k8s.io
    makes: Service
    about: Envoy Gateway's `envoy-NAMESPACE-N-HASH`, in any namespace
    whenAny: {spec.gatewayClassName: [eg, "*envoy*"]}
    formats: ["envoy-${NAMESPACE}-{name}-${HASH}"]
    anyNamespace: true
    labels:
      gateway.envoyproxy.io/owning-gateway-name: "{producer}"
      app.kubernetes.io/name: envoy
      app.kubernetes.io/component: proxy
      app.kubernetes.io/managed-by: envoy-gateway
  - from: Gateway.gateway.networking.k8s.io
    makes: Pod
    about: the pods behind that Service
    whenAny: {spec.gatewayClassName: [eg, "*envoy*"]}
    anyNamespace: true
    labels:
      gateway.envoyproxy.io/owning-gateway-name: "{producer}"
      app.kubernetes.io/name: envoy
      app.kubernetes.io/component: proxy
      app.kubernetes.io/managed-by: envoy-gateway
