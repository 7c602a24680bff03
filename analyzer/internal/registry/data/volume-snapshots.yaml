sources:
  - https://kubernetes.io/docs/concepts/storage/volume-snapshot-classes/

kinds:
  - kind: VolumeSnapshotClass.snapshot.storage.k8s.io
    clusterScoped: true
