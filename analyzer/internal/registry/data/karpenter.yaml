sources:
  - https://karpenter.sh/docs/concepts/nodepools/

kinds:
  - kind: NodePool.karpenter.sh
    clusterScoped: true
