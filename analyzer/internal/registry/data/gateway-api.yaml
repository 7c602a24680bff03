sources:
  - https://gateway-api.sigs.k8s.io/reference/spec/

configuresOnly: ["*.gateway.networking.k8s.io"]

kinds:
  - kind: GatewayClass.gateway.networking.k8s.io
    clusterScoped: true

references:
  - from:
      - HTTPRoute.gateway.networking.k8s.io
      - GRPCRoute.gateway.networking.k8s.io
      - TLSRoute.gateway.networking.k8s.io
      - TCPRoute.gateway.networking.k8s.io
      - UDPRoute.gateway.networking.k8s.io
    path: spec.rules[].backendRefs[]
    when: {kind: [Service, null], group: ["", null]}
    name: name
    namespace: namespace
    needsGrant: true
    to: Service
    port: {number: port}
    rule: orphaned-backend
    controller: gateway
    verb: routes to
  - from: [HTTPRoute.gateway.networking.k8s.io, GRPCRoute.gateway.networking.k8s.io]
    path: spec.rules[].filters[].requestMirror.backendRef
    when: {kind: [Service, null], group: ["", null]}
    name: name
    namespace: namespace
    needsGrant: true
    to: Service
    port: {number: port}
    rule: orphaned-backend
    controller: gateway
    verb: mirrors to
  - from: [HTTPRoute.gateway.networking.k8s.io, GRPCRoute.gateway.networking.k8s.io]
    path: spec.rules[].backendRefs[].filters[].requestMirror.backendRef
    when: {kind: [Service, null], group: ["", null]}
    name: name
    namespace: namespace
    needsGrant: true
    to: Service
    port: {number: port}
    rule: orphaned-backend
    controller: gateway
    verb: mirrors to
  - from:
      - HTTPRoute.gateway.networking.k8s.io
      - GRPCRoute.gateway.networking.k8s.io
      - TLSRoute.gateway.networking.k8s.io
      - TCPRoute.gateway.networking.k8s.io
      - UDPRoute.gateway.networking.k8s.io
    path: spec.parentRefs[]
    when: {kind: [Gateway, null], group: [gateway.networking.k8s.io, null]}
    name: name
    namespace: namespace
    to: Gateway.gateway.networking.k8s.io
    verb: attaches to
  - from: [Gateway.gateway.networking.k8s.io]
    path: spec.listeners[].tls.certificateRefs[]
    when: {kind: [Secret, null], group: ["", null]}
    name: name
    namespace: namespace
    needsGrant: true
    to: Secret
    verb: takes its certificate from
  - from: [Gateway.gateway.networking.k8s.io]
    path: spec
    name: gatewayClassName
    to: GatewayClass.gateway.networking.k8s.io
    verb: asks for
