sources:
  - https://developer.hashicorp.com/vault/docs/deploy/kubernetes/injector/annotations

annotations:
  - {keys: ["vault.hashicorp.com/agent-*"], readOn: [Pod], reader: Vault's injector}
