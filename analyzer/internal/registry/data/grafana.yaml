sources:
  - https://github.com/grafana/grafana-operator (api/v1beta1 and controllers/resources)

configuresOnly: ["GrafanaDa*.grafana.integreatly.org", GrafanaFolder.grafana.integreatly.org]

references:
  - from:
      - GrafanaDashboard.grafana.integreatly.org
      - GrafanaAlertRuleGroup.grafana.integreatly.org
      - GrafanaLibraryPanel.grafana.integreatly.org
    path: spec
    name: folderRef
    to: GrafanaFolder.grafana.integreatly.org
    verb: is filed in
  - from: [GrafanaDashboard.grafana.integreatly.org, GrafanaLibraryPanel.grafana.integreatly.org]
    path: spec.configMapRef
    name: name
    key: key
    to: ConfigMap
    verb: reads

producers:
  - from: Grafana.grafana.integreatly.org
    makes: Service
    about: "`N-service`, with port 3000"
    unless: {spec.external: ["*"]}
    formats: ["{name}-service"]
    labels: {app.kubernetes.io/managed-by: grafana-operator}
    spec: {ports: [{name: grafana, port: 3000}]}
    unknownSpecIf: {spec.service.spec: ["*"], spec.config.server.http_port: ["*"]}
  - from: Grafana.grafana.integreatly.org
    makes: Deployment.apps
    about: "`N-deployment`"
    unless: {spec.external: ["*"]}
    formats: ["{name}-deployment"]
    labels: {app: "{producer}"}
  - from: Grafana.grafana.integreatly.org
    makes: ServiceAccount
    about: "`N-sa`"
    unless: {spec.external: ["*"]}
    formats: ["{name}-sa"]
  - from: Grafana.grafana.integreatly.org
    makes: Secret
    about: "`N-admin-credentials`"
    unless: {spec.external: ["*"]}
    formats: ["{name}-admin-credentials"]
