sources:
  - https://github.com/kubernetes/autoscaler (vertical-pod-autoscaler/docs/api.md)

configuresOnly: ["*.autoscaling.k8s.io"]

references:
  - from: [VerticalPodAutoscaler.autoscaling.k8s.io]
    path: spec.targetRef
    name: name
    kind: kind
    apiVersion: apiVersion
    to: Deployment.apps
    expectedInInput: true
    usage: autoscaler
    verb: sizes
