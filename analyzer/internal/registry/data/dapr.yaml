sources:
  - https://github.com/dapr/dapr (pkg/injector)

injectedPorts: [dapr-http, dapr-grpc, dapr-metrics]
