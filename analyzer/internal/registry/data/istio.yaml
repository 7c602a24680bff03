sources:
  - https://istio.io/latest/docs/reference/config/networking/virtual-service/
  - https://istio.io/latest/docs/reference/config/networking/service-entry/
  - https://istio.io/latest/docs/setup/additional-setup/gateway/

configuresOnly: ["*.networking.istio.io", "*.security.istio.io"]
runtimePodLabels: [security.istio.io/tlsMode]
injectedPorts: [http-envoy-prom]
# A gateway's container is injected whole, in place of this image.
injectedImages: [auto]

podLabels:
  - keys: [service.istio.io/canonical-name, service.istio.io/canonical-revision]
    workloads: [Pod, Deployment, ReplicaSet, StatefulSet, DaemonSet, Job, CronJob, Rollout]

kinds:
  - {kind: Gateway.networking.istio.io, shared: true}

annotations:
  - {keys: ["sidecar.istio.io/*"], readOn: [Pod], reader: Istio's injector}

producers:
  - from: Gateway.gateway.networking.k8s.io
    makes: Deployment.apps
    about: its own name, for an Istio waypoint
    whenAny: {spec.gatewayClassName: [istio-waypoint]}
    labels: {gateway.networking.k8s.io/gateway-name: "{producer}", gateway.istio.io/managed: istio.io-mesh-controller}
  - from: Gateway.gateway.networking.k8s.io
    makes: Service
    about: the same
    whenAny: {spec.gatewayClassName: [istio-waypoint]}
    labels: {gateway.networking.k8s.io/gateway-name: "{producer}", gateway.istio.io/managed: istio.io-mesh-controller}
  # These stand for virtual machines, which a Service selects as it does pods.
  - from: WorkloadEntry.networking.istio.io
    makes: Pod
    about: what a selector takes for a pod with its labels
    labelsOf: [spec.labels, metadata.labels]
  - from: WorkloadGroup.networking.istio.io
    makes: Pod
    about: the same
    labelsOf: [spec.template.labels, spec.metadata.labels]

references:
  - from: [VirtualService.networking.istio.io]
    paths: ["spec.gateways[]", "spec.http[].match[].gateways[]"]
    unless: {.: [mesh]}
    name: .
    form: namespace/name
    to: Gateway.networking.istio.io
    usage: istio gateway
    verb: attaches to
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
