sources:
  - https://volsync.readthedocs.io/en/stable/usage/

references:
  - from: [ReplicationSource.volsync.backube]
    path: spec
    name: sourcePVC
    to: PersistentVolumeClaim
    usage: backup
    verb: backs up
  - from: [ReplicationSource.volsync.backube, ReplicationDestination.volsync.backube]
    path: spec.restic
    name: repository
    to: Secret
    verb: finds its repository in

producers:
  - from: Replication*.volsync.backube
    makes: Service
    about: "`volsync-*`"
    formats: ["volsync-${NAME}"]
    labels: {app.kubernetes.io/created-by: volsync}
  - from: Replication*.volsync.backube
    makes: Secret
    about: "`volsync-*`, for the movers that need keys"
    whenAny: {spec.rsync: ["*"], spec.rsyncTLS: ["*"], spec.syncthing: ["*"]}
    formats: ["volsync-${NAME}"]
