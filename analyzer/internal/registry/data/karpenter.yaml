sources:
  - https://karpenter.sh/docs/concepts/nodepools/
  - https://karpenter.sh/docs/concepts/disruption/

kinds:
  - kind: NodePool.karpenter.sh
    clusterScoped: true
  - kind: EC2NodeClass.karpenter.k8s.aws
    clusterScoped: true

annotations:
  - {keys: [karpenter.sh/do-not-disrupt], readOn: [Pod, Node], reader: Karpenter}
