# Samples of Kubernetes' fields, in the shapes of k8s.io/api, and of the relabelings of monitoring.coreos.com/v1.
# A value gets one if its name ends in the field's, and its default has the same type. The longest name wins.
# Each sample has two entries, since one hides bad indentation. WORD becomes a word that is the value's own.
annotations: &labels {WORD-a: one, WORD-b: two}
labels: *labels
nodeSelector: *labels
resources: {limits: {memory: 64Mi}, requests: {cpu: 10m}}
securityContext: {runAsNonRoot: true, runAsUser: 1000}
affinity:
  nodeAffinity: &nodeAffinity
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms: [{matchExpressions: [{key: WORD, operator: Exists}]}]
  podAffinity: &podAffinity
    requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: WORD-a}, {topologyKey: WORD-b}]
nodeAffinity: *nodeAffinity
podAffinity: *podAffinity
antiAffinity: *podAffinity
dnsConfig: {nameservers: [192.0.2.1], searches: [WORD.example]}
lifecycle: {postStart: {exec: {command: [WORD-a]}}, preStop: {exec: {command: [WORD-b]}}}
probe: {exec: {command: [WORD]}, periodSeconds: 20}
tolerations: [{key: WORD-a, operator: Exists}, {key: WORD-b, operator: Exists}]
topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: WORD-a, whenUnsatisfiable: DoNotSchedule}
  - {maxSkew: 1, topologyKey: WORD-b, whenUnsatisfiable: DoNotSchedule}
hostAliases: [{ip: 192.0.2.1, hostnames: [WORD-a.example]}, {ip: 192.0.2.2, hostnames: [WORD-b.example]}]
pullSecrets: [{name: WORD-a}, {name: WORD-b}]
env: &env [{name: WORD-a, value: one}, {name: WORD-b, value: two}]
envs: *env
envVars: *env
envFrom: [{configMapRef: {name: WORD-a}}, {secretRef: {name: WORD-b}}]
volumes: [{name: WORD-a, emptyDir: {}}, {name: WORD-b, emptyDir: {}}]
volumeMounts: [{name: WORD-a, mountPath: /WORD-a}, {name: WORD-b, mountPath: /WORD-b}]
containers: [{name: WORD-a, image: "registry.example/a:1"}, {name: WORD-b, image: "registry.example/b:1"}]
args: &words [WORD-a, WORD-b]
command: *words
finalizers: [example.com/WORD-a, example.com/WORD-b]
accessModes: [ReadWriteOnce, ReadOnlyMany]
externalIPs: [192.0.2.1, 192.0.2.2]
sourceRanges: [192.0.2.0/25, 192.0.2.128/25]
ipFamilies: [IPv4, IPv6]
relabelings: [{action: labeldrop, regex: WORD-a}, {action: labeldrop, regex: WORD-b}]
