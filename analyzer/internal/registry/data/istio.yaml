sources:
  - https://istio.io/latest/docs/reference/config/networking/virtual-service/
  - https://istio.io/latest/docs/reference/config/networking/service-entry/
  - https://istio.io/latest/docs/setup/additional-setup/gateway/

configuresOnly: ["*.networking.istio.io", "*.security.istio.io"]
runtimePodLabels: [security.istio.io/tlsMode]
injectedPorts: [http-envoy-prom]
# A gateway's container is injected whole, in place of this image.
injectedImages: [auto]

references:
  - from: [VirtualService.networking.istio.io]
    path: spec.http[].route[].destination
    name: host
    host: true
    unlessListed: {kind: ServiceEntry.networking.istio.io, path: "spec.hosts[]", inAnyUnit: true}
    to: Service
    port: {number: port.number}
    rule: orphaned-backend
    controller: istio
    verb: routes to
  - from: [VirtualService.networking.istio.io]
    path: spec.http[].mirror
    name: host
    host: true
    unlessListed: {kind: ServiceEntry.networking.istio.io, path: "spec.hosts[]", inAnyUnit: true}
    to: Service
    port: {number: port.number}
    rule: orphaned-backend
    controller: istio
    verb: mirrors to
  - from: [VirtualService.networking.istio.io]
    path: spec.tcp[].route[].destination
    name: host
    host: true
    unlessListed: {kind: ServiceEntry.networking.istio.io, path: "spec.hosts[]", inAnyUnit: true}
    to: Service
    port: {number: port.number}
    rule: orphaned-backend
    controller: istio
    verb: routes to
  - from: [VirtualService.networking.istio.io]
    path: spec.tls[].route[].destination
    name: host
    host: true
    unlessListed: {kind: ServiceEntry.networking.istio.io, path: "spec.hosts[]", inAnyUnit: true}
    to: Service
    port: {number: port.number}
    rule: orphaned-backend
    controller: istio
    verb: routes to
