sources:
  - https://cloudnative-pg.io/documentation/current/applications/
  - https://cloudnative-pg.io/documentation/current/cloudnative-pg.v1/
  - https://github.com/cloudnative-pg/plugin-barman-cloud (the CRD of ObjectStore)

configuresOnly: ["*Backup.postgresql.cnpg.io", Database.postgresql.cnpg.io]

kinds:
  - {kind: ClusterImageCatalog.postgresql.cnpg.io, clusterScoped: true}

references:
  - from:
      - Backup.postgresql.cnpg.io
      - ScheduledBackup.postgresql.cnpg.io
      - Pooler.postgresql.cnpg.io
      - Database.postgresql.cnpg.io
    path: spec.cluster
    name: name
    to: Cluster.postgresql.cnpg.io
    verb: belongs to
  - from: [Cluster.postgresql.cnpg.io]
    paths:
      - spec.superuserSecret
      - spec.bootstrap.initdb.secret
      - spec.bootstrap.recovery.secret
      - spec.managed.roles[].passwordSecret
    name: name
    to: Secret
    verb: takes a password from
  - from: [Cluster.postgresql.cnpg.io]
    path: spec.backup.barmanObjectStore.**
    when: {key: ["*"]}
    name: name
    key: key
    to: Secret
    verb: reaches its backups with
  - from: [Cluster.postgresql.cnpg.io]
    path: spec.plugins[]
    when: {name: [barman-cloud.cloudnative-pg.io]}
    unless: {enabled: ["false"]}
    name: parameters.barmanObjectName
    to: ObjectStore.barmancloud.cnpg.io
    verb: keeps its backups in
  - from: [ObjectStore.barmancloud.cnpg.io]
    path: spec.configuration.**
    when: {key: ["*"]}
    name: name
    key: key
    to: Secret
    verb: logs in with

producers:
  - from: Cluster.postgresql.cnpg.io
    makes: Service
    about: "`N-rw`, `N-ro` and `N-r`"
    formats: ["{name}-rw", "{name}-ro", "{name}-r"]
    labels: {cnpg.io/cluster: "{producer}"}
    spec: {ports: [{name: postgres, port: 5432}]}
  - from: Cluster.postgresql.cnpg.io
    makes: Secret
    about: "`N-ca`, `N-server` and `N-replication`"
    formats: ["{name}-ca", "{name}-server", "{name}-replication"]
  - from: Cluster.postgresql.cnpg.io
    makes: Secret
    about: "`N-app`, with `username`, `password`, `dbname`, `host`, `port`, `uri` and the like, unless it names a Secret of its own"
    unless: {spec.bootstrap.initdb.secret.name: ["*"], spec.bootstrap.recovery.secret.name: ["*"]}
    formats: ["{name}-app"]
    annotations: spec.inheritedMetadata.annotations
    mayAddKeys: true
    keys:
      - names: [username, user, password, dbname, host, port, pgpass, uri, jdbc-uri, fqdn-uri, fqdn-jdbc-uri]
  - from: Cluster.postgresql.cnpg.io
    makes: Secret
    about: "`N-superuser`, likewise"
    unless: {spec.superuserSecret.name: ["*"]}
    formats: ["{name}-superuser"]
    annotations: spec.inheritedMetadata.annotations
    mayAddKeys: true
    keys:
      - names: [username, user, password, dbname, host, port, pgpass, uri, jdbc-uri, fqdn-uri, fqdn-jdbc-uri]
  - from: Pooler.postgresql.cnpg.io
    makes: Service
    about: its own name
    labels: {cnpg.io/poolerName: "{producer}"}
