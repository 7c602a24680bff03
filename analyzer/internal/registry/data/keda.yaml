sources:
  - https://keda.sh/docs/latest/reference/scaledobject-spec/
  - https://keda.sh/docs/latest/reference/scaledjob-spec/

configuresOnly: ["*.keda.sh"]

kinds:
  - kind: ScaledJob.keda.sh
    podTemplate: spec.jobTargetRef.template
  - kind: ClusterTriggerAuthentication.keda.sh
    clusterScoped: true

podLabels:
  - keys: [job-name, controller-uid, batch.kubernetes.io/*]
    workloads: [ScaledJob]

references:
  - from: [ScaledObject.keda.sh]
    path: spec.scaleTargetRef
    name: name
    kind: kind
    apiVersion: apiVersion
    to: Deployment.apps
    expectedInInput: true
    usage: autoscaler
    verb: scales
