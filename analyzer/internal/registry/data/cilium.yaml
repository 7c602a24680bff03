sources:
  - https://docs.cilium.io/en/stable/network/bgp-control-plane/bgp-control-plane-configuration/
  - https://docs.cilium.io/en/stable/network/servicemesh/gateway-api/gateway-api/

configuresOnly: ["*.cilium.io"]

kinds:
  - {kind: CiliumBGPAdvertisement.cilium.io, clusterScoped: true}
  - {kind: CiliumBGPClusterConfig.cilium.io, clusterScoped: true}
  - {kind: CiliumBGPPeerConfig.cilium.io, clusterScoped: true}
  - {kind: CiliumBGPPeeringPolicy.cilium.io, clusterScoped: true}
  - {kind: CiliumClusterwideNetworkPolicy.cilium.io, clusterScoped: true}
  - {kind: CiliumL2AnnouncementPolicy.cilium.io, clusterScoped: true}
  - {kind: CiliumLoadBalancerIPPool.cilium.io, clusterScoped: true}

references:
  - from: [CiliumBGPClusterConfig.cilium.io]
    path: spec.bgpInstances[].peers[].peerConfigRef
    name: name
    to: CiliumBGPPeerConfig.cilium.io
    verb: peers with the settings of

producers:
  - from: Gateway.gateway.networking.k8s.io
    makes: Service
    about: "`cilium-gateway-N`"
    whenAny: {spec.gatewayClassName: ["*cilium*"]}
    formats: ["cilium-gateway-{name}"]
    labels: {gateway.networking.k8s.io/gateway-name: "{producer}", io.cilium.gateway/owning-gateway: "{producer}"}
