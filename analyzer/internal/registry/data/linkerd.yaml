sources:
  - https://github.com/linkerd/linkerd2 (charts/partials/templates/_proxy.tpl)

injectedPorts: [linkerd-admin, linkerd-proxy]
