# METADATA
# title: A Rollout that Argo Rollouts refuses
# custom:
#   id: invalid-field
#   subject: custom-resource
#   kinds: [Rollout]
#   only:
#     group: argoproj.io
package rules.invalid_field_rollout

import data.lib.operators

# The source is pkg/apis/rollouts/validation/validation.go of Argo Rollouts.

deny contains result if {
	operators.states(operators.spec.strategy, "canary")
	operators.states(operators.spec.strategy, "blueGreen")

	result := operators.refusal(
		"Argo Rollouts",
		"it has two strategies",
		["strategy", "blueGreen"],
		"Keep either canary or blueGreen.",
	)
}

deny contains result if {
	some name, fields in {"canary": ["stableService", "canaryService"], "blueGreen": ["activeService", "previewService"]}
	strategy := operators.spec.strategy[name]
	operators.has(strategy, fields[0])
	strategy[fields[0]] == strategy[fields[1]]

	result := operators.refusal(
		"Argo Rollouts",
		sprintf("the Service %q is both its %s and its %s", [strategy[fields[0]], fields[0], fields[1]]),
		["strategy", name, fields[1]],
		"Name a second Service here, or remove the field.",
	)
}
