sources:
  - https://docs.flagger.app/usage/how-it-works

configuresOnly: ["*.flagger.app"]

producers:
  - from: Canary.flagger.app
    makes: Service
    about: "`N`, `N-primary` and `N-canary`"
    name: [spec.service.name, spec.targetRef.name]
    formats: ["{name}", "{name}-primary", "{name}-canary"]
  - from: Canary.flagger.app
    makes: Deployment.apps
    about: "`TARGET-primary`"
    name: [spec.targetRef.name]
    formats: ["{name}-primary"]
