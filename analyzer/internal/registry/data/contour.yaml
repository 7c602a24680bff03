sources:
  - https://projectcontour.io/docs/main/config/api/

configuresOnly: ["*.projectcontour.io"]

references:
  - from: [HTTPProxy.projectcontour.io]
    path: spec.routes[].services[]
    name: name
    to: Service
    port: {number: port}
    rule: orphaned-backend
    controller: contour
    verb: routes to
  - from: [HTTPProxy.projectcontour.io]
    path: spec.tcpproxy.services[]
    name: name
    to: Service
    port: {number: port}
    rule: orphaned-backend
    controller: contour
    verb: routes to
