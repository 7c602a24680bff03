# The checks of klint's peers, with the rules that replace them or the reason why none does. The names are those of
# stackrox/kube-linter (pkg/builtinchecks), zegl/kube-score (README_CHECKS.md) and FairwindsOps/polaris (pkg/config/checks).
- rules: [privileged-container]
  kubeLinter: [privileged-container]
  kubeScore: [container-security-context-privileged]
  polaris: [runAsPrivileged, hostProcess]
- rules: [host-namespace]
  kubeLinter: [host-network, host-pid, host-ipc]
  polaris: [hostNetworkSet, hostPIDSet, hostIPCSet]
- rules: [host-path]
  kubeLinter: [docker-sock, sensitive-host-mounts, writable-host-mount]
  polaris: [hostPathSet]
- rules: [host-port]
  polaris: [hostPortSet]
- rules: [added-capability]
  polaris: [dangerousCapabilities]
- rules: [kept-capability]
  kubeLinter: [drop-net-raw-capability]
  polaris: [insecureCapabilities]
- rules: [privilege-escalation]
  kubeLinter: [privilege-escalation-container]
  polaris: [privilegeEscalationAllowed]
- rules: [root-user]
  kubeLinter: [run-as-non-root]
  kubeScore: [container-security-context-user-group-id]
  polaris: [runAsRootAllowed]
- rules: [unconfined-container]
  kubeLinter: [unsafe-proc-mount]
  kubeScore: [container-seccomp-profile]
  polaris: [linuxHardening, procMount]
- rules: [unsafe-sysctl]
  kubeLinter: [unsafe-sysctls]
- rules: [writable-root]
  kubeLinter: [no-read-only-root-fs]
  kubeScore: [container-security-context-readonlyrootfilesystem]
  polaris: [notReadOnlyRootFilesystem]
- rules: [default-account]
  kubeLinter: [default-service-account]
  polaris: [automountServiceAccountToken]
- rules: [literal-secret]
  kubeLinter: [env-var-secret]
  polaris: [sensitiveContainerEnvVar, sensitiveConfigmapContent]
- rules: [admin-binding]
  kubeLinter: [cluster-admin-role-binding]
  polaris: [clusterrolebindingClusterAdmin, rolebindingClusterAdminClusterRole, rolebindingClusterAdminRole]
- rules: [wildcard-role]
  kubeLinter: [wildcard-in-rules]
- rules: [floating-tag]
  kubeLinter: [latest-tag]
  kubeScore: [container-image-tag]
  polaris: [tagNotSpecified]
- rules: [missing-requests]
  kubeLinter: [unset-cpu-requirements]
  kubeScore: [container-resources]
  polaris: [cpuRequestsMissing, memoryRequestsMissing]
- rules: [missing-memory-limit]
  kubeLinter: [unset-memory-requirements]
  kubeScore: [container-resources]
  polaris: [memoryLimitsMissing]
- rules: [missing-readiness]
  kubeLinter: [no-readiness-probe]
  kubeScore: [pod-probes]
  polaris: [readinessProbeMissing]
- rules: [identical-probes]
  kubeScore: [pod-probes-identical]
- rules: [single-replica]
  kubeLinter: [minimum-three-replicas, hpa-minimum-three-replicas]
  kubeScore: [deployment-replicas, horizontalpodautoscaler-replicas]
  polaris: [deploymentMissingReplicas, hpaMinAvailability]
- rules: [unspread-replicas]
  kubeLinter: [no-anti-affinity]
  kubeScore: [deployment-has-host-podantiaffinity, statefulset-has-host-podantiaffinity]
  polaris: [topologySpreadConstraint]
- rules: [missing-budget]
  kubeScore: [deployment-has-poddisruptionbudget, statefulset-has-poddisruptionbudget]
  polaris: [missingPodDisruptionBudget]
- rules: [blocked-eviction]
  kubeLinter: [pdb-max-unavailable, pdb-min-available]
  kubeScore: [poddisruptionbudget-has-policy]
  polaris: [pdbDisruptionsIsZero, pdbMinAvailableGreaterThanHPAMinReplicas]
- rules: [autoscaled-replicas]
  kubeScore: [deployment-targeted-by-hpa-does-not-have-replicas-configured]
- rules: [orphaned-service]
  kubeLinter: [dangling-service]
  kubeScore: [service-targets-pod]
- rules: [orphaned-backend, backend-port]
  kubeLinter: [dangling-ingress]
  kubeScore: [ingress-targets-service]
- rules: [orphaned-monitor]
  kubeLinter: [dangling-servicemonitor]
- rules: [orphaned-selector]
  kubeLinter: [dangling-networkpolicy]
  kubeScore: [networkpolicy-targets-pod]
- rules: [missing-reference, missing-key]
  kubeLinter: [env-value-from]
- rules: [missing-reference]
  kubeLinter: [non-existent-service-account, dangling-horizontalpodautoscaler]
  kubeScore: [horizontalpodautoscaler-has-target, statefulset-has-servicename]
- rules: [named-port]
  kubeLinter: [liveness-port, readiness-port, startup-port]
- rules: [duplicate-env]
  kubeLinter: [duplicate-env-var]
  kubeScore: [environment-variable-key-duplication]
- rules: [server-warning]
  kubeScore: [pod-topology-spread-constraints, container-ports-check]
- rules: [removed-api]
  kubeLinter: [no-extensions-v1beta]
  kubeScore: [stable-version]
- rules: [unsupported-service-type]
  kubeLinter: [exposed-services]
  kubeScore: [service-type]
- rules: [invalid-field, unknown-field]
  kubeLinter: [schema-validation]
- rules: [invalid-field]
  kubeLinter: [mismatching-selector, invalid-target-ports]
  kubeScore:
    - label-values
    - cronjob-restartpolicy
    - deployment-pod-selector-labels-match-template-metadata-labels
    - statefulset-pod-selector-labels-match-template-metadata-labels
- leftOut: It hits over nine in ten workloads.
  kubeScore:
    - container-image-pull-policy
    - container-ephemeral-storage-request-and-limit
    - container-ephemeral-storage-request-equals-limit
  polaris: [pullPolicyNotAlways]
- leftOut: Teams disagree on CPU limits, on requests that equal limits, and on liveness probes.
  kubeLinter: [no-liveness-probe]
  kubeScore:
    - container-resource-requests-equal-limits
    - container-cpu-requests-equal-limits
    - container-memory-requests-equal-limits
  polaris: [cpuLimitsMissing, livenessProbeMissing]
- leftOut: Most operators need that access.
  kubeLinter: [access-to-create-pods, access-to-secrets]
  polaris:
    - clusterrolePodExecAttach
    - clusterrolebindingPodExecAttach
    - rolePodExecAttach
    - rolebindingClusterRolePodExecAttach
    - rolebindingRolePodExecAttach
- leftOut: Other policies, load balancers and charts often supply it out of sight.
  kubeLinter: [non-isolated-pod, dangling-networkpolicypeer-podselector]
  kubeScore: [pod-networkpolicy]
  polaris: [missingNetworkPolicy, tlsSettingsMissing]
- leftOut: Flux and Argo CD run a Job again once it is deleted.
  kubeLinter: [job-ttl-seconds-after-finished]
- leftOut: It is often a deliberate choice.
  kubeLinter:
    - no-rolling-update-strategy
    - pdb-unhealthy-pod-eviction-policy
    - use-namespace
    - no-node-affinity
    - restart-policy
    - scc-deny-privileged-container
  kubeScore: [deployment-strategy, cronjob-has-deadline]
  polaris: [hpaMaxAvailability]
- leftOut: It is a house rule, which a few lines of Rego express.
  kubeLinter:
    - read-secret-from-env-var
    - ssh-port
    - privileged-ports
    - required-label-owner
    - required-annotation-email
    - priority-class-name
    - dnsconfig-options
    - sorted-keys
    - deprecated-service-account-field
  polaris: [priorityClassNotSet, metadataAndInstanceMismatched]
