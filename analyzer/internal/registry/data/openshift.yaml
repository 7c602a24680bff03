sources:
  - https://github.com/openshift/api (route/v1 and apps/v1)
  - https://github.com/openshift/service-ca-operator (README.md)
  - https://olm.operatorframework.io/docs/concepts/crds/subscription/

configuresOnly: ["*.route.openshift.io", "*.apps.openshift.io"]
fillingAnnotations: [service.beta.openshift.io/inject-cabundle]

kinds:
  - kind: DeploymentConfig.apps.openshift.io
    podTemplate: spec.template
  # Old manifests give OpenShift's kinds the apiVersion v1.
  - kind: DeploymentConfig
    podTemplate: spec.template

existing:
  - {kind: Namespace, names: ["openshift*"]}
  - kind: CatalogSource.operators.coreos.com
    names: [redhat-operators, certified-operators, community-operators, redhat-marketplace, operatorhubio-catalog]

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
  - from: [Subscription.operators.coreos.com]
    path: spec
    name: source
    namespace: sourceNamespace
    to: CatalogSource.operators.coreos.com
    verb: installs from
