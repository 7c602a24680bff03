sources:
  - https://prometheus-operator.dev/docs/api-reference/api/
  - https://github.com/prometheus-operator/prometheus-operator (pkg/prometheus, pkg/alertmanager and pkg/thanos)

configuresOnly: ["*.monitoring.coreos.com"]

producers:
  - from: Prometheus.monitoring.coreos.com
    makes: Pod
    about: pods that any selector may match
  - from: Prometheus.monitoring.coreos.com
    makes: Service
    about: "`prometheus-operated`"
    formats: [prometheus-operated]
    labels: {operated-prometheus: "true", app.kubernetes.io/managed-by: prometheus-operator}
  - from: PrometheusAgent.monitoring.coreos.com
    makes: Pod
    about: pods that any selector may match
  - from: PrometheusAgent.monitoring.coreos.com
    makes: Service
    about: "`prometheus-agent-operated`"
    formats: [prometheus-agent-operated]
    labels: {operated-prometheus: "true", app.kubernetes.io/managed-by: prometheus-operator}
  - from: Alertmanager.monitoring.coreos.com
    makes: Pod
    about: pods that any selector may match
  - from: Alertmanager.monitoring.coreos.com
    makes: Service
    about: "`alertmanager-operated`"
    formats: [alertmanager-operated]
    labels: {operated-alertmanager: "true", app.kubernetes.io/managed-by: prometheus-operator}
  - from: ThanosRuler.monitoring.coreos.com
    makes: Pod
    about: pods that any selector may match
  - from: ThanosRuler.monitoring.coreos.com
    makes: Service
    about: "`thanos-ruler-operated`"
    formats: [thanos-ruler-operated]
    labels: {operated-thanos-ruler: "true", app.kubernetes.io/managed-by: prometheus-operator}

references:
  - from: [ServiceMonitor.monitoring.coreos.com]
    path: spec
    selector: selector
    namespaceSelector: namespaceSelector
    to: Service
    rule: orphaned-monitor
    usage: monitor
    verb: scrapes
  - from: [PodMonitor.monitoring.coreos.com]
    path: spec
    selector: selector
    namespaceSelector: namespaceSelector
    to: Pod
    rule: orphaned-monitor
    usage: monitor
    verb: scrapes
  - from: [ServiceMonitor.monitoring.coreos.com]
    paths:
      - spec.endpoints[].bearerTokenSecret
      - spec.endpoints[].authorization.credentials
      - spec.endpoints[].basicAuth.username
      - spec.endpoints[].basicAuth.password
    name: name
    key: key
    to: Secret
    verb: logs in with
  - from: [PodMonitor.monitoring.coreos.com]
    paths:
      - spec.podMetricsEndpoints[].bearerTokenSecret
      - spec.podMetricsEndpoints[].authorization.credentials
      - spec.podMetricsEndpoints[].basicAuth.username
      - spec.podMetricsEndpoints[].basicAuth.password
    name: name
    key: key
    to: Secret
    verb: logs in with
