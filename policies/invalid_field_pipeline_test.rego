package rules.invalid_field_pipeline_test

import data.rules.invalid_field_pipeline

blamed(spec) := {array.slice(result.path, 1, 9) | some result in results} if {
	resource := {"apiVersion": "v1", "kind": "Pipeline", "spec": spec}
	results := invalid_field_pipeline.deny with input.object as resource
}

task(name, after) := {"name": name, "runAfter": after}

test_run_after_names_a_task if {
	blamed({"tasks": [{"name": "a"}, task("b", ["a", "c"])]}) == {["tasks", 1, "runAfter", 1]}
	blamed({"tasks": [{"name": "[unknown]"}, task("b", ["a"])]}) == set()
}

test_a_cycle_is_blamed_once if {
	blamed({"tasks": [task("d", ["a"]), task("a", ["b"]), task("b", ["a"])]}) == {["tasks", 1, "runAfter"]}
	blamed({"tasks": [{"name": "a"}, task("b", ["a"]), task("c", ["a", "b"])]}) == set()
}
