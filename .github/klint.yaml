# yaml-language-server: $schema=../docs/klint.schema.json
# For klint's run on its own repository, where many inputs are broken on purpose.
version: 1
ignore:
  - fixtures/*/broken
  - fixtures/demo
  - testdata
  # Each example is a repository of its own. The first has a policy that would judge the others, and the second a path from its own top.
  - fixtures/admission-denied
  - fixtures/unset-variable
