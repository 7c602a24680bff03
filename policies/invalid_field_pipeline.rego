# METADATA
# title: A Pipeline that Tekton refuses
# custom:
#   id: invalid-field
#   subject: custom-resource
#   kinds: [Pipeline]
#   only:
#     group: tekton.dev
package rules.invalid_field_pipeline

import data.lib.operators

# The source is pkg/reconciler/pipeline/dag/dag.go of Tekton Pipelines.

deny contains result if {
	some i, task in operators.spec.tasks
	some j, name in task.runAfter
	not operators.may_name(operators.spec.tasks, name)

	result := operators.refusal(
		"Tekton",
		sprintf("a task runs after %q, which is none of its tasks", [name]),
		["tasks", i, "runAfter", j],
		"Use the name of an entry of spec.tasks, not that of the Task which it refers to.",
	)
}

deny contains result if {
	i := min(in_cycles)

	result := operators.refusal(
		"Tekton",
		sprintf("the task %q runs after itself, by a cycle of runAfter", [operators.spec.tasks[i].name]),
		["tasks", i, "runAfter"],
		"Remove one runAfter of the cycle.",
	)
}

earlier[task.name] contains other if {
	some task in operators.spec.tasks
	operators.known(task.name)
	some other in task.runAfter
}

in_cycles contains i if {
	some i, task in operators.spec.tasks
	task.name in graph.reachable(earlier, earlier[task.name])
}
