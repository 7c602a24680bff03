sources:
  - https://argo-cd.readthedocs.io/en/stable/operator-manual/declarative-setup/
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

podLabels:
  # A Rollout may take its pod template from a Deployment.
  - keys: [rollouts-pod-template-hash]
    workloads: [Rollout, Deployment]

references:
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
