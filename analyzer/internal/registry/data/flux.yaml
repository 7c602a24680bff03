sources:
  - https://fluxcd.io/flux/components/

# What these deploy is followed while loading, which records each source that cannot be read.
configuresOnly: ["*.*.toolkit.fluxcd.io"]
