sources:
  - https://cloud.google.com/kubernetes-engine/docs/how-to/ingress-configuration

configuresOnly: ["*.cloud.google.com", "*.networking.gke.io"]

annotations:
  # Cilium passes this on from an Ingress to the Service that it makes for it.
  - {keys: [cloud.google.com/neg], readOn: [Service], reader: GKE, unless: {spec.ingressClassName: ["*cilium*"]}}
  - {keys: [iam.gke.io/gcp-service-account], readOn: [ServiceAccount], reader: the Workload Identity of GKE}
