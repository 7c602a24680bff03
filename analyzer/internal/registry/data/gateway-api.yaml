sources:
  - https://gateway-api.sigs.k8s.io/reference/spec/

configuresOnly: ["*.gateway.networking.k8s.io", "*.gateway.networking.x-k8s.io"]

kinds:
  - kind: GatewayClass.gateway.networking.k8s.io
    clusterScoped: true
  - kind: Gateway.gateway.networking.k8s.io
    shared: true
  - kind: ListenerSet.gateway.networking.k8s.io
    shared: true
  - kind: XListenerSet.gateway.networking.x-k8s.io
    shared: true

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
    usage: parent
    verb: attaches to
  - from:
      - HTTPRoute.gateway.networking.k8s.io
      - GRPCRoute.gateway.networking.k8s.io
      - TLSRoute.gateway.networking.k8s.io
      - TCPRoute.gateway.networking.k8s.io
      - UDPRoute.gateway.networking.k8s.io
    path: spec.parentRefs[]
    when: {kind: [ListenerSet, XListenerSet], group: [gateway.networking.k8s.io, gateway.networking.x-k8s.io, null]}
    name: name
    namespace: namespace
    kind: kind
    to: ListenerSet.gateway.networking.k8s.io
    orTo: [XListenerSet.gateway.networking.x-k8s.io]
    usage: parent
    verb: attaches to
  - from: [ListenerSet.gateway.networking.k8s.io, XListenerSet.gateway.networking.x-k8s.io]
    path: spec.parentRef
    when: {kind: [Gateway, null], group: [gateway.networking.k8s.io, null]}
    name: name
    namespace: namespace
    to: Gateway.gateway.networking.k8s.io
    usage: parent
    verb: attaches to
  - from:
      - Gateway.gateway.networking.k8s.io
      - ListenerSet.gateway.networking.k8s.io
      - XListenerSet.gateway.networking.x-k8s.io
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
  - from: [GatewayClass.gateway.networking.k8s.io]
    path: spec.parametersRef
    name: name
    namespace: namespace
    kind: kind
    group: group
    to: ConfigMap
    verb: takes its parameters from
  - from: [Gateway.gateway.networking.k8s.io]
    path: spec.infrastructure.parametersRef
    name: name
    kind: kind
    group: group
    to: ConfigMap
    verb: takes its parameters from
  - from: [HTTPRoute.gateway.networking.k8s.io, GRPCRoute.gateway.networking.k8s.io]
    paths:
      - spec.rules[].filters[].extensionRef
      - spec.rules[].backendRefs[].filters[].extensionRef
    name: name
    kind: kind
    group: group
    to: Middleware.traefik.io
    verb: is filtered by
