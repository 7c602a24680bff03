sources:
  - https://argo-cd.readthedocs.io/en/stable/operator-manual/declarative-setup/
  - https://github.com/argoproj/argo-rollouts (pkg/apis/rollouts/v1alpha1/types.go)
  - https://argo-rollouts.readthedocs.io/en/stable/features/specification/

# What an Application deploys is followed while loading, which records each source that cannot be read.
configuresOnly:
  - Application.argoproj.io
  - ApplicationSet.argoproj.io
  - AppProject.argoproj.io
  - "*AnalysisTemplate.argoproj.io"

kinds:
  - kind: Rollout.argoproj.io
    podTemplate: spec.template
    family: workload
  - {kind: AppProject.argoproj.io, shared: true}
  - {kind: AnalysisTemplate.argoproj.io, family: analysis}
  - {kind: ClusterAnalysisTemplate.argoproj.io, family: analysis, clusterScoped: true}
  - {kind: ClusterWorkflowTemplate.argoproj.io, clusterScoped: true}

# Installing Argo CD makes these.
existing:
  - {kind: Namespace, names: [argocd]}
  - {kind: AppProject.argoproj.io, names: [default]}

podLabels:
  # A Rollout may take its pod template from a Deployment.
  - keys: [rollouts-pod-template-hash]
    workloads: [Rollout, Deployment]

references:
  - from: [Application.argoproj.io]
    path: spec
    name: project
    anyNamespace: true
    to: AppProject.argoproj.io
    expectedBesideOthers: true
    verb: belongs to
  - from: [ApplicationSet.argoproj.io]
    path: spec.template.spec
    name: project
    anyNamespace: true
    to: AppProject.argoproj.io
    expectedBesideOthers: true
    verb: makes Applications in
  - from: [Rollout.argoproj.io]
    paths:
      - spec.strategy.canary.analysis.templates[]
      - spec.strategy.canary.steps[].analysis.templates[]
      - spec.strategy.canary.steps[].experiment.analyses[]
      - spec.strategy.blueGreen.prePromotionAnalysis.templates[]
      - spec.strategy.blueGreen.postPromotionAnalysis.templates[]
    when: {clusterScope: ["false", null]}
    name: templateName
    to: AnalysisTemplate.argoproj.io
    usage: analysis
    verb: is analysed by
  - from: [Rollout.argoproj.io]
    paths:
      - spec.strategy.canary.analysis.templates[]
      - spec.strategy.canary.steps[].analysis.templates[]
      - spec.strategy.canary.steps[].experiment.analyses[]
      - spec.strategy.blueGreen.prePromotionAnalysis.templates[]
      - spec.strategy.blueGreen.postPromotionAnalysis.templates[]
    when: {clusterScope: ["true"]}
    name: templateName
    to: ClusterAnalysisTemplate.argoproj.io
    usage: analysis
    verb: is analysed by
  - from: [Rollout.argoproj.io]
    path: spec.workloadRef
    name: name
    kind: kind
    apiVersion: apiVersion
    to: Deployment.apps
    expectedInInput: true
    usage: autoscaler
    verb: takes its pod template from
  - from: [Rollout.argoproj.io]
    path: spec.strategy
    name: canary.stableService
    to: Service
    expectedInInput: true
    usage: backend
    verb: steers
  - from: [Rollout.argoproj.io]
    path: spec.strategy
    name: canary.canaryService
    to: Service
    expectedInInput: true
    usage: backend
    verb: steers
  - from: [Rollout.argoproj.io]
    path: spec.strategy
    name: blueGreen.activeService
    to: Service
    expectedInInput: true
    usage: backend
    verb: steers
  - from: [Rollout.argoproj.io]
    path: spec.strategy
    name: blueGreen.previewService
    to: Service
    expectedInInput: true
    usage: backend
    verb: steers

producers:
  - from: Rollout.argoproj.io
    makes: Service
    about: the `service.name` of each template of an experiment
    path: spec.strategy.canary.steps[].experiment.templates[].service
    name: [name]
  - from: Rollout.argoproj.io
    makes: Pod
    about: pods with the labels of `canaryMetadata`
    whenAny: {spec.strategy.canary.canaryMetadata.labels: ["*"]}
    labelsOf: [spec.selector.matchLabels, spec.template.metadata.labels, spec.strategy.canary.canaryMetadata.labels]
    specOf: spec.template.spec
  - from: Rollout.argoproj.io
    makes: Pod
    about: pods with the labels of `stableMetadata`
    whenAny: {spec.strategy.canary.stableMetadata.labels: ["*"]}
    labelsOf: [spec.selector.matchLabels, spec.template.metadata.labels, spec.strategy.canary.stableMetadata.labels]
    specOf: spec.template.spec
  - from: Rollout.argoproj.io
    makes: Pod
    about: pods with the labels of `activeMetadata`
    whenAny: {spec.strategy.blueGreen.activeMetadata.labels: ["*"]}
    labelsOf: [spec.selector.matchLabels, spec.template.metadata.labels, spec.strategy.blueGreen.activeMetadata.labels]
    specOf: spec.template.spec
  - from: Rollout.argoproj.io
    makes: Pod
    about: pods with the labels of `previewMetadata`
    whenAny: {spec.strategy.blueGreen.previewMetadata.labels: ["*"]}
    labelsOf: [spec.selector.matchLabels, spec.template.metadata.labels, spec.strategy.blueGreen.previewMetadata.labels]
    specOf: spec.template.spec
  - from: Application.argoproj.io
    makes: Namespace
    about: its destination, with `CreateNamespace=true`
    whenAny: {"spec.syncPolicy.syncOptions[]": [CreateNamespace=true]}
    name: [spec.destination.namespace]
