sources:
  - https://kubernetes.io/docs/reference/kubernetes-api/
  - https://kubernetes.io/docs/reference/labels-annotations-taints/
  - https://kubernetes.io/docs/reference/access-authn-authz/rbac/#default-roles-and-role-bindings

kinds:
  - kind: Pod
    podTemplate: ""
  - kind: ReplicationController
    podTemplate: spec.template
  - kind: Deployment.apps
    podTemplate: spec.template
    family: workload
    nameWords: [deploy, deployment]
  - kind: ReplicaSet.apps
    podTemplate: spec.template
  - kind: StatefulSet.apps
    podTemplate: spec.template
    family: workload
  - kind: DaemonSet.apps
    podTemplate: spec.template
    family: workload
  - kind: Job.batch
    podTemplate: spec.template
  - kind: CronJob.batch
    podTemplate: spec.jobTemplate.spec.template
  - kind: Service
    nameWords: [svc, service]
  - kind: ConfigMap
    family: configuration
    nameWords: [cm, config, configmap]
  - kind: Secret
    family: configuration
    nameWords: [secret]
  - kind: ServiceAccount
    nameWords: [sa]
  - kind: PersistentVolumeClaim
    nameWords: [pvc, claim]
  - kind: Role.rbac.authorization.k8s.io
    family: role
  - kind: ClusterRole.rbac.authorization.k8s.io
    family: role

podLabels:
  - keys: [pod-template-hash]
    workloads: [Deployment, ReplicaSet]
  - keys: [statefulset.kubernetes.io/pod-name, apps.kubernetes.io/pod-index]
    workloads: [StatefulSet]
  - keys: [controller-revision-hash]
    workloads: [StatefulSet, DaemonSet]
  - keys: [pod-template-generation]
    workloads: [DaemonSet]
  - keys: [job-name, controller-uid, batch.kubernetes.io/*]
    workloads: [Job, CronJob]

annotations:
  # Cilium passes these on from an Ingress to the Service that it makes for it.
  - keys: ["service.beta.kubernetes.io/*"]
    readOn: [Service]
    reader: the controller of load balancers
    unless: {spec.ingressClassName: ["*cilium*"]}
  - {keys: [cluster-autoscaler.kubernetes.io/safe-to-evict], readOn: [Pod], reader: the cluster autoscaler}

existing:
  - kind: Namespace
    names: [default, "kube-*"]
  - kind: ConfigMap
    names: [kube-root-ca.crt]
    manifest:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: kube-root-ca.crt}
      data: {ca.crt: ""}
  - kind: ConfigMap
    names: [extension-apiserver-authentication]
    namespace: kube-system
  - kind: Service
    names: [kubernetes]
    namespace: default
    manifest:
      apiVersion: v1
      kind: Service
      metadata: {name: kubernetes, namespace: default, labels: {component: apiserver, provider: kubernetes}}
      spec: {ports: [{name: https, port: 443}]}
  - kind: ServiceAccount
    names: [default]
  - kind: PriorityClass.scheduling.k8s.io
    names: [system-cluster-critical, system-node-critical]
  - kind: ClusterRole.rbac.authorization.k8s.io
    names: [cluster-admin, admin, edit, view, "system:*"]
  - kind: Role.rbac.authorization.k8s.io
    names: ["system:*"]
  - kind: Role.rbac.authorization.k8s.io
    names: [extension-apiserver-authentication-reader]
    namespace: kube-system

producers:
  - from: StatefulSet.apps
    makes: PersistentVolumeClaim
    about: "`TEMPLATE-SET-ORDINAL`, for each of `spec.volumeClaimTemplates`"
    path: spec.volumeClaimTemplates[]
    name: [metadata.name]
    formats: ["{name}-{producer}-${ORDINAL}"]

references:
  - from: [Ingress.networking.k8s.io]
    path: spec.rules[].http.paths[]
    name: backend.service.name
    to: Service
    port: {number: backend.service.port.number, name: backend.service.port.name}
    rule: orphaned-backend
    verb: routes to
  - from: [Ingress.networking.k8s.io]
    path: spec.defaultBackend.service
    name: name
    to: Service
    port: {number: port.number, name: port.name}
    rule: orphaned-backend
    verb: routes by default to
  # These two are the fields of v1beta1.
  - from: [Ingress.networking.k8s.io]
    path: spec.rules[].http.paths[]
    name: backend.serviceName
    to: Service
    port: {number: backend.servicePort, name: backend.servicePort}
    rule: orphaned-backend
    verb: routes to
  - from: [Ingress.networking.k8s.io]
    path: spec.backend
    name: serviceName
    to: Service
    port: {number: servicePort, name: servicePort}
    rule: orphaned-backend
    verb: routes by default to
  - from: [Ingress.networking.k8s.io]
    path: spec.tls[]
    name: secretName
    to: Secret
    verb: takes its certificate from
  - from: [Ingress.networking.k8s.io]
    path: spec
    name: ingressClassName
    to: IngressClass.networking.k8s.io
    verb: asks for
  - from:
      - ValidatingWebhookConfiguration.admissionregistration.k8s.io
      - MutatingWebhookConfiguration.admissionregistration.k8s.io
    path: webhooks[].clientConfig.service
    name: name
    namespace: namespace
    to: Service
    port: {number: port, default: 443}
    rule: orphaned-backend
    controller: apiserver
    verb: calls
  - from: [CustomResourceDefinition.apiextensions.k8s.io]
    path: spec.conversion.webhook.clientConfig.service
    name: name
    namespace: namespace
    to: Service
    port: {number: port, default: 443}
    rule: orphaned-backend
    controller: apiserver
    verb: converts through
  - from: [CustomResourceDefinition.apiextensions.k8s.io]
    path: spec.conversion.webhookClientConfig.service
    name: name
    namespace: namespace
    to: Service
    port: {number: port, default: 443}
    rule: orphaned-backend
    controller: apiserver
    verb: converts through
  - from: [APIService.apiregistration.k8s.io]
    path: spec.service
    name: name
    namespace: namespace
    to: Service
    port: {number: port, default: 443}
    rule: orphaned-backend
    controller: apiserver
    verb: is served by
  # A StatefulSet's claim template replaces the volume of its name.
  - from: [PodSpec]
    path: volumes[].configMap
    replacedBy: spec.volumeClaimTemplates[].metadata.name
    name: name
    to: ConfigMap
    key: items[].key
    volume: true
    verb: mounts
  - from: [PodSpec]
    path: volumes[].secret
    replacedBy: spec.volumeClaimTemplates[].metadata.name
    name: secretName
    to: Secret
    key: items[].key
    volume: true
    verb: mounts
  - from: [PodSpec]
    path: volumes[].projected.sources[].configMap
    name: name
    to: ConfigMap
    key: items[].key
    volume: true
    verb: mounts
  - from: [PodSpec]
    path: volumes[].projected.sources[].secret
    name: name
    to: Secret
    key: items[].key
    volume: true
    verb: mounts
  - from: [PodSpec]
    path: volumes[].persistentVolumeClaim
    replacedBy: spec.volumeClaimTemplates[].metadata.name
    name: claimName
    to: PersistentVolumeClaim
    verb: mounts
  - from: [PodSpec]
    path: volumes[].ephemeral.volumeClaimTemplate.spec
    name: storageClassName
    to: StorageClass.storage.k8s.io
    verb: asks for
  - from: [PodSpec]
    name: serviceAccountName
    to: ServiceAccount
    verb: runs as
  - from: [PodSpec]
    unless: {serviceAccountName: ["*"]}
    name: serviceAccount
    to: ServiceAccount
    verb: runs as
  - from: [PodSpec]
    path: imagePullSecrets[]
    name: name
    to: Secret
    verb: pulls its images with
  - from: [PodSpec]
    name: priorityClassName
    to: PriorityClass.scheduling.k8s.io
    verb: asks for
  - from: [PodSpec]
    name: runtimeClassName
    to: RuntimeClass.node.k8s.io
    verb: asks for
  - from: [PodSpec]
    path: containers[].env[].valueFrom.configMapKeyRef
    name: name
    to: ConfigMap
    key: key
    verb: reads
  - from: [PodSpec]
    path: containers[].env[].valueFrom.secretKeyRef
    name: name
    to: Secret
    key: key
    verb: reads
  - from: [PodSpec]
    path: containers[].envFrom[].configMapRef
    name: name
    to: ConfigMap
    verb: reads
  - from: [PodSpec]
    path: containers[].envFrom[].secretRef
    name: name
    to: Secret
    verb: reads
  - from: [PodSpec]
    path: initContainers[].env[].valueFrom.configMapKeyRef
    name: name
    to: ConfigMap
    key: key
    verb: reads
  - from: [PodSpec]
    path: initContainers[].env[].valueFrom.secretKeyRef
    name: name
    to: Secret
    key: key
    verb: reads
  - from: [PodSpec]
    path: initContainers[].envFrom[].configMapRef
    name: name
    to: ConfigMap
    verb: reads
  - from: [PodSpec]
    path: initContainers[].envFrom[].secretRef
    name: name
    to: Secret
    verb: reads
  # A class name that only pairs a claim with a PersistentVolume needs no StorageClass.
  - from: [PersistentVolumeClaim]
    path: spec
    name: storageClassName
    unlessListed: {kind: PersistentVolume, path: spec.storageClassName}
    to: StorageClass.storage.k8s.io
    verb: asks for
  - from: [PersistentVolumeClaim]
    path: spec
    name: volumeName
    to: PersistentVolume
    verb: binds
  - from: [StatefulSet.apps]
    path: spec.volumeClaimTemplates[].spec
    name: storageClassName
    unlessListed: {kind: PersistentVolume, path: spec.storageClassName}
    to: StorageClass.storage.k8s.io
    verb: asks for
  - from: [StatefulSet.apps]
    path: spec
    name: serviceName
    to: Service
    verb: gets its pods' DNS names from
  - from: [ServiceAccount]
    path: imagePullSecrets[]
    name: name
    to: Secret
    verb: pulls images with
  - from: [HorizontalPodAutoscaler.autoscaling]
    path: spec.scaleTargetRef
    name: name
    kind: kind
    apiVersion: apiVersion
    to: Deployment.apps
    expectedInInput: true
    usage: autoscaler
    verb: scales
  - from: [RoleBinding.rbac.authorization.k8s.io, ClusterRoleBinding.rbac.authorization.k8s.io]
    path: roleRef
    name: name
    kind: kind
    to: ClusterRole.rbac.authorization.k8s.io
    orTo: [Role.rbac.authorization.k8s.io]
    verb: grants
  - from: [RoleBinding.rbac.authorization.k8s.io, ClusterRoleBinding.rbac.authorization.k8s.io]
    path: subjects[]
    when: {kind: [ServiceAccount]}
    name: name
    namespace: namespace
    to: ServiceAccount
    usage: subject
    verb: grants its role to
  # The API server silently ignores a binding whose policy does not exist.
  - from: [ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io]
    name: spec.policyName
    to: ValidatingAdmissionPolicy.admissionregistration.k8s.io
    verb: enforces
  - from: [MutatingAdmissionPolicyBinding.admissionregistration.k8s.io]
    name: spec.policyName
    to: MutatingAdmissionPolicy.admissionregistration.k8s.io
    verb: applies
  # A Service with no selector, or of the type ExternalName, gets its endpoints from elsewhere.
  - from: [Service]
    path: spec
    unless: {type: [ExternalName]}
    selector: selector
    plainSelector: true
    ignoreEmpty: true
    to: Pod
    rule: orphaned-service
    usage: service
    verb: selects
  - from: [PodDisruptionBudget.policy]
    path: spec
    selector: selector
    to: Pod
    rule: orphaned-selector
    usage: budget
    verb: protects
  - from: [NetworkPolicy.networking.k8s.io]
    path: spec
    selector: podSelector
    to: Pod
    rule: orphaned-selector
    usage: policy
    verb: applies to
