apiVersion: apps/v1
kind: StatefulSet
metadata: {name: store}
spec:
  selector:
    matchExpressions: [{key: app, operator: In, values: [store]}]
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  template:
    metadata:
      labels: {app: store}
    spec:
      dnsPolicy: None
      dnsConfig: {nameservers: [192.0.2.53]}
      tolerations: [{operator: Exists, effect: NoExecute, tolerationSeconds: 30}]
      initContainers:
        - name: sidecar
          image: example.com/proxy
          restartPolicy: Always
          readinessProbe: {tcpSocket: {port: 9000}}
      containers:
        - name: store
          image: example.com/store
          securityContext: {privileged: true}
          resources:
            requests: {cpu: "4", example.com/gpu: 2}
            limits: {cpu: "8", example.com/gpu: 2}
            claims: [{name: accelerator}]
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: settings, mountPath: /etc/store}
            - {name: host, mountPath: /host, mountPropagation: Bidirectional}
      resourceClaims: [{name: accelerator, resourceClaimName: shared}]
      volumes:
        - {name: settings, configMap: {name: store}}
        - {name: host, hostPath: {path: /mnt}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 5Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: edge}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  loadBalancerSourceRanges: [192.0.2.0/24]
  ipFamilyPolicy: PreferDualStack
  ipFamilies: [IPv4, IPv6]
  ports:
    - {name: tcp, port: 53, nodePort: 30053}
    - {name: udp, port: 53, protocol: UDP}
---
apiVersion: v1
kind: Service
metadata: {name: peers}
spec: {clusterIP: None}
---
apiVersion: v1
kind: Secret
metadata: {name: pull}
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: "{}"}
---
apiVersion: v1
kind: Secret
metadata:
  name: token
  annotations: {kubernetes.io/service-account.name: robot}
type: kubernetes.io/service-account-token
---
apiVersion: batch/v1
kind: Job
metadata: {name: shards}
spec:
  completionMode: Indexed
  completions: 4
  backoffLimitPerIndex: 1
  maxFailedIndexes: 3
  podFailurePolicy:
    rules: [{action: FailIndex, onExitCodes: {containerName: work, operator: In, values: [3, 4]}}]
  template:
    spec:
      restartPolicy: Never
      containers: [{name: work, image: example.com/work}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {generateName: nightly-}
spec:
  schedule: 0 3 * * *
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          containers: [{name: work, image: example.com/work}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: store}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: store}
  minReplicas: 3
  maxReplicas: 9
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: office}
spec:
  podSelector: {}
  ingress:
    - from: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}]
      ports: [{port: 8000, endPort: 8100}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "team:read"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects:
  - {kind: ServiceAccount, name: robot, namespace: tools}
  - {kind: Group, name: Team Leads}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: herds.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Herd, plural: herds}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              description: Write ${NAME} for a value that is filled in later.
              required: [breed]
              x-kubernetes-validations:
                - {rule: self.fewest <= self.most, fieldPath: .fewest, messageExpression: '"too few " + self.breed'}
                - {rule: self.breed == "goat", messageExpression: '"no " + self.breed'}
              properties:
                breed: {type: string, maxLength: 30}
                fewest: {type: integer, default: 1}
                most: {type: integer}
                pens:
                  type: array
                  items:
                    type: object
                    oneOf: [{required: [barn]}, {required: [field]}]
                    properties:
                      barn: {type: string, enum: [north, south]}
                      field: {type: string, format: ipv4}
---
apiVersion: example.com/v1
kind: Herd
metadata: {name: hill}
spec:
  breed: goat
  fewest: 5
  most: 20
  pens: [{barn: south}, {field: 192.0.2.1}]
