sources:
  - https://doc.traefik.io/traefik/routing/providers/kubernetes-crd/

renamedGroups: {traefik.containo.us: traefik.io}
configuresOnly: ["*.traefik.io"]

references:
  # NAME@PROVIDER belongs to another of Traefik's providers, and is no Kubernetes object.
  - from: [IngressRoute.traefik.io, IngressRouteTCP.traefik.io, IngressRouteUDP.traefik.io]
    path: spec.routes[].services[]
    when: {kind: [Service, "", null]}
    unless: {name: ["*@*"]}
    name: name
    namespace: namespace
    to: Service
    port: {number: port, name: port}
    rule: orphaned-backend
    controller: traefik
    verb: routes to
  - from: [TraefikService.traefik.io]
    path: spec.weighted.services[]
    when: {kind: [Service, "", null]}
    unless: {name: ["*@*"]}
    name: name
    namespace: namespace
    to: Service
    port: {number: port, name: port}
    rule: orphaned-backend
    controller: traefik
    verb: routes to
  - from: [IngressRoute.traefik.io]
    path: spec.routes[].middlewares[]
    unless: {name: ["*@*"]}
    name: name
    namespace: namespace
    to: Middleware.traefik.io
    verb: uses
  - from: [IngressRouteTCP.traefik.io]
    path: spec.routes[].middlewares[]
    unless: {name: ["*@*"]}
    name: name
    namespace: namespace
    to: MiddlewareTCP.traefik.io
    verb: uses
  - from: [IngressRoute.traefik.io, IngressRouteTCP.traefik.io, IngressRouteUDP.traefik.io]
    path: spec.routes[].services[]
    when: {kind: [TraefikService]}
    unless: {name: ["*@*"]}
    name: name
    namespace: namespace
    to: TraefikService.traefik.io
    verb: routes to
  - from: [IngressRoute.traefik.io, IngressRouteTCP.traefik.io]
    path: spec.tls
    name: secretName
    to: Secret
    verb: takes its certificate from
  - from: [TraefikService.traefik.io]
    paths: [spec.mirroring, "spec.mirroring.mirrors[]"]
    when: {kind: [Service, "", null]}
    unless: {name: ["*@*"]}
    name: name
    namespace: namespace
    to: Service
    port: {number: port, name: port}
    rule: orphaned-backend
    controller: traefik
    verb: routes to
  - from: [TraefikService.traefik.io]
    paths: [spec.mirroring, "spec.mirroring.mirrors[]", "spec.weighted.services[]"]
    when: {kind: [TraefikService]}
    unless: {name: ["*@*"]}
    name: name
    namespace: namespace
    to: TraefikService.traefik.io
    verb: routes to
  - from: [Ingress.networking.k8s.io]
    path: metadata.annotations
    name: "[traefik.ingress.kubernetes.io/router.middlewares]"
    form: traefik
    to: Middleware.traefik.io
    verb: uses

annotations:
  - {keys: ["traefik.ingress.kubernetes.io/router.*"], readOn: [Ingress.networking.k8s.io], reader: Traefik}
