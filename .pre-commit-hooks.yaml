# klint judges what lies between files, and a commit that only deletes can break them. So each hook
# runs once, on every commit, and asks git itself what has changed.
- id: klint
  name: klint
  description: Tells what a commit breaks in Kubernetes manifests, charts, Flux, Argo CD and Terraform. pre-commit builds klint.
  language: golang
  entry: klint pre-commit
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: klint-release
  name: klint
  description: The same, with the binary of the revision's release. If there is none, it is built with your Go.
  language: script
  entry: scripts/hook
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: klint-system
  name: klint
  description: The same, with the klint that is on the PATH.
  language: system
  entry: klint pre-commit
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
