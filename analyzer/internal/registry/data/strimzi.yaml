sources:
  - https://github.com/strimzi/strimzi-kafka-operator (KafkaResources.java, KafkaConnectResources.java, KafkaUserModel.java)

configuresOnly: [KafkaTopic.kafka.strimzi.io, KafkaUser.kafka.strimzi.io, KafkaConnector.kafka.strimzi.io]

references:
  # The operators of topics and users may watch another namespace than that of their Kafka.
  - from: [KafkaTopic.kafka.strimzi.io, KafkaUser.kafka.strimzi.io]
    path: metadata.labels
    name: "[strimzi.io/cluster]"
    anyNamespace: true
    to: Kafka.kafka.strimzi.io
    verb: belongs to
  - from: [KafkaNodePool.kafka.strimzi.io, KafkaRebalance.kafka.strimzi.io]
    path: metadata.labels
    name: "[strimzi.io/cluster]"
    to: Kafka.kafka.strimzi.io
    verb: belongs to
  - from: [KafkaConnector.kafka.strimzi.io]
    path: metadata.labels
    name: "[strimzi.io/cluster]"
    to: KafkaConnect.kafka.strimzi.io
    verb: belongs to

producers:
  - from: Kafka.kafka.strimzi.io
    makes: Service
    about: "`N-kafka-bootstrap` and `N-kafka-brokers`"
    formats: ["{name}-kafka-bootstrap", "{name}-kafka-brokers"]
    labels: {strimzi.io/cluster: "{producer}", strimzi.io/kind: Kafka}
  - from: Kafka.kafka.strimzi.io
    makes: Secret
    about: "`N-cluster-ca-cert` and `N-clients-ca-cert`"
    formats: ["{name}-cluster-ca-cert", "{name}-clients-ca-cert"]
  - from: KafkaConnect.kafka.strimzi.io
    makes: Service
    about: "`N-connect-api`"
    formats: ["{name}-connect-api"]
    labels: {strimzi.io/cluster: "{producer}", strimzi.io/kind: KafkaConnect}
  - from: KafkaUser.kafka.strimzi.io
    makes: Secret
    about: its own name
