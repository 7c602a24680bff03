sources:
  - https://keda.sh/docs/latest/reference/scaledobject-spec/
  - https://keda.sh/docs/latest/reference/scaledjob-spec/

configuresOnly: ["*.keda.sh"]

kinds:
  - kind: ScaledJob.keda.sh
    podTemplate: spec.jobTargetRef.template
  - kind: TriggerAuthentication.keda.sh
    family: trigger authentication
  - kind: ClusterTriggerAuthentication.keda.sh
    family: trigger authentication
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
  - from: [ScaledObject.keda.sh, ScaledJob.keda.sh]
    path: spec.triggers[].authenticationRef
    name: name
    kind: kind
    to: TriggerAuthentication.keda.sh
    orTo: [ClusterTriggerAuthentication.keda.sh]
    verb: logs in with

producers:
  - from: ScaledObject.keda.sh
    makes: HorizontalPodAutoscaler.autoscaling
    about: "`keda-hpa-N`"
    unless: {spec.advanced.horizontalPodAutoscalerConfig.name: ["*"]}
    formats: ["keda-hpa-{name}"]
