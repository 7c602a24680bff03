sources:
  - https://kubernetes.github.io/ingress-nginx/user-guide/nginx-configuration/annotations/

annotations:
  - {keys: ["nginx.ingress.kubernetes.io/*"], readOn: [Ingress.networking.k8s.io], reader: ingress-nginx}
