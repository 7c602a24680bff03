sources:
  - https://openkruise.io/docs/user-manuals/cloneset

kinds:
  - kind: CloneSet.apps.kruise.io
    podTemplate: spec.template
  - kind: StatefulSet.apps.kruise.io
    podTemplate: spec.template
  - kind: DaemonSet.apps.kruise.io
    podTemplate: spec.template
