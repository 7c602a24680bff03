# yaml-language-server: $schema=../docs/klint.schema.json
# For klint's run on its own repository, where many inputs are broken on purpose.
version: 1
ignore:
  - fixtures/*/broken
  - fixtures/demo
  - testdata
