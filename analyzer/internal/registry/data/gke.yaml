sources:
  - https://cloud.google.com/kubernetes-engine/docs/how-to/ingress-configuration

configuresOnly: ["*.cloud.google.com", "*.networking.gke.io"]

annotations:
  - {keys: [cloud.google.com/neg], readOn: [Service], reader: GKE}
  - {keys: [iam.gke.io/gcp-service-account], readOn: [ServiceAccount], reader: the Workload Identity of GKE}
