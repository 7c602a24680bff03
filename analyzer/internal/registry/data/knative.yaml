sources:
  - https://knative.dev/docs/serving/

configuresOnly: ["*.serving.knative.dev"]

producers:
  - from: Service.serving.knative.dev
    makes: Service
    about: its own name
  - from: Service.serving.knative.dev
    makes: Pod
    about: pods that any selector may match
