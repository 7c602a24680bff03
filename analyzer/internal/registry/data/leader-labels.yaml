sources:
  - https://patroni.readthedocs.io/en/latest/kubernetes.html
  - https://developer.hashicorp.com/vault/docs/configuration/service-registration/kubernetes

# Databases label their own pods with the part that each plays, so that a Service can select the leader.
runtimePodLabels:
  - role
  - spilo-role
  - vault-active
  - vault-sealed
  - vault-initialized
  # These are common spellings that belong to no one program.
  - redis-role
  - isMaster
  - master
  - leader
