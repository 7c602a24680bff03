rules:
  idiomatic:
    # One folder holds all rules, each in a file that is named for its id.
    directory-package-mismatch:
      level: ignore
    # klint finds a policy's results by their names, as conftest does.
    no-defined-entrypoint:
      level: ignore
  performance:
    # Tests share a function that evaluates the rule on an input.
    with-outside-test-context:
      ignore:
        files: ["*_test.rego"]
