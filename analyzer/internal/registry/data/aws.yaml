sources:
  - https://kubernetes-sigs.github.io/aws-load-balancer-controller/latest/guide/targetgroupbinding/spec/
  - https://kubernetes-sigs.github.io/aws-load-balancer-controller/latest/guide/ingress/ingress_class/
  - https://docs.aws.amazon.com/eks/latest/userguide/auto-configure-alb.html

configuresOnly: ["*.elbv2.k8s.aws", "*.eks.amazonaws.com"]

kinds:
  - kind: IngressClassParams.elbv2.k8s.aws
    clusterScoped: true
  - kind: IngressClassParams.eks.amazonaws.com
    clusterScoped: true

references:
  - from: [TargetGroupBinding.elbv2.k8s.aws, TargetGroupBinding.eks.amazonaws.com]
    path: spec.serviceRef
    name: name
    to: Service
    port: {number: port, name: port}
    rule: orphaned-backend
    controller: target-group-binding
    verb: binds

annotations:
  - {keys: ["alb.ingress.kubernetes.io/*"], readOn: [Ingress.networking.k8s.io, Service], reader: the AWS Load Balancer Controller}
  - {keys: [eks.amazonaws.com/role-arn], readOn: [ServiceAccount], reader: the pod identity webhook of EKS}
