sources:
  - https://github.com/mittwald/kubernetes-secret-generator
  - https://github.com/mittwald/kubernetes-replicator
  - https://github.com/emberstack/kubernetes-reflector
  - https://github.com/config-syncer/config-syncer

fillingAnnotations:
  - secret-generator.v1.mittwald.de/autogenerate
  - secret-generator.v1.mittwald.de/type
  - replicator.v1.mittwald.de/replicate-from
  - reflector.v1.k8s.emberstack.com/reflects
copyingAnnotations: ["*replicator*", "*reflector*", "kubed.*"]
