sources:
  - https://github.com/openshift/api (route/v1 and apps/v1)
  - https://github.com/openshift/service-ca-operator (README.md)

configuresOnly: ["*.route.openshift.io", "*.apps.openshift.io"]
fillingAnnotations: [service.beta.openshift.io/inject-cabundle]

kinds:
  - kind: DeploymentConfig.apps.openshift.io
    podTemplate: spec.template
  # Old manifests give OpenShift's kinds the apiVersion v1.
  - kind: DeploymentConfig
    podTemplate: spec.template

podLabels:
  - keys: [deploymentconfig, deployment]
    workloads: [DeploymentConfig]

producers:
  - from: Service
    makes: Secret
    about: OpenShift's `serving-cert-secret-name`
    name:
      - metadata.annotations[service.beta.openshift.io/serving-cert-secret-name]
      - metadata.annotations[service.alpha.openshift.io/serving-cert-secret-name]
    needsKnownName: true

references:
  - from: [Route.route.openshift.io, Route]
    path: spec
    name: to.name
    to: Service
    port: {number: port.targetPort, name: port.targetPort, ofPod: true}
    rule: orphaned-backend
    controller: openshift
    verb: routes to
  # A Route has one port for all its backends.
  - from: [Route.route.openshift.io, Route]
    path: spec.alternateBackends[]
    name: name
    to: Service
    port: {in: spec, number: port.targetPort, name: port.targetPort, ofPod: true}
    rule: orphaned-backend
    controller: openshift
    verb: routes to
