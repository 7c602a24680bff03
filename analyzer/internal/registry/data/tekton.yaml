sources:
  - https://tekton.dev/docs/pipelines/pipeline-api/
  - https://github.com/tektoncd/triggers (pkg/apis/triggers/v1beta1, pkg/reconciler/eventlistener)

configuresOnly: [Task.tekton.dev, Pipeline.tekton.dev, "*Trigger*.triggers.tekton.dev"]

kinds:
  - {kind: ClusterTask.tekton.dev, clusterScoped: true}
  - {kind: ClusterTriggerBinding.triggers.tekton.dev, clusterScoped: true}
  - {kind: ClusterInterceptor.triggers.tekton.dev, clusterScoped: true}

references:
  # A resolver or a bundle fetches the task, and an apiVersion marks a custom one.
  - from: [Pipeline.tekton.dev]
    paths: ["spec.tasks[].taskRef", "spec.finally[].taskRef"]
    unless: {resolver: ["*"], bundle: ["*"], apiVersion: ["*"]}
    name: name
    kind: kind
    to: Task.tekton.dev
    orTo: [ClusterTask.tekton.dev]
    verb: runs
  - from: [TaskRun.tekton.dev]
    path: spec.taskRef
    unless: {resolver: ["*"], bundle: ["*"], apiVersion: ["*"]}
    name: name
    kind: kind
    to: Task.tekton.dev
    orTo: [ClusterTask.tekton.dev]
    verb: runs
  - from: [PipelineRun.tekton.dev]
    path: spec.pipelineRef
    unless: {resolver: ["*"], bundle: ["*"]}
    name: name
    to: Pipeline.tekton.dev
    verb: runs
  - from: [Trigger.triggers.tekton.dev]
    path: spec.bindings[]
    name: ref
    kind: kind
    to: TriggerBinding.triggers.tekton.dev
    orTo: [ClusterTriggerBinding.triggers.tekton.dev]
    verb: takes parameters from
  - from: [Trigger.triggers.tekton.dev]
    path: spec.template
    name: ref
    to: TriggerTemplate.triggers.tekton.dev
    verb: fills in
  - from: [EventListener.triggers.tekton.dev]
    path: spec.triggers[].bindings[]
    name: ref
    kind: kind
    to: TriggerBinding.triggers.tekton.dev
    orTo: [ClusterTriggerBinding.triggers.tekton.dev]
    verb: takes parameters from
  - from: [EventListener.triggers.tekton.dev]
    path: spec.triggers[].template
    name: ref
    to: TriggerTemplate.triggers.tekton.dev
    verb: fills in

producers:
  - from: EventListener.triggers.tekton.dev
    makes: Service
    about: "`el-N`"
    formats: ["el-{name}"]
    labels: {eventlistener: "{producer}"}
