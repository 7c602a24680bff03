apiVersion: v1
kind: ServiceAccount
metadata: {name: cart, namespace: shop}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: cart, namespace: shop}
data: {CURRENCY: EUR, RETRIES: "3"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cart
  namespace: shop
  labels: {app: cart}
spec:
  replicas: 3
  selector:
    matchLabels: {app: cart, track: stable}
  template:
    metadata:
      labels: {app: cart, track: stable}
    spec:
      serviceAccountName: cart
      securityContext:
        runAsUser: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: cart
          image: example.com/cart:2.3.1
          ports: [{name: web, containerPort: 3000}]
          env:
            - name: CURRENCY
              valueFrom:
                configMapKeyRef: {name: cart, key: CURRENCY}
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 96Mi}
          livenessProbe:
            httpGet: {path: /alive, port: web}
          securityContext:
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata: {name: cart, namespace: shop}
spec:
  selector: {app: cart, track: stable}
  ports: [{name: web, port: 80, targetPort: web}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: cart, namespace: shop}
spec:
  ingressClassName: public
  rules:
    - host: cart.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: cart
                port: {name: web}
