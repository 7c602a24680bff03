sources:
  - https://cloud.google.com/kubernetes-engine/docs/how-to/ingress-configuration

configuresOnly: ["*.cloud.google.com", "*.networking.gke.io"]
