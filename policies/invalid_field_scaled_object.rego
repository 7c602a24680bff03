# METADATA
# title: A ScaledObject that KEDA refuses
# custom:
#   id: invalid-field
#   subject: custom-resource
#   kinds: [ScaledObject]
#   only:
#     group: keda.sh
package rules.invalid_field_scaled_object

import data.lib.operators

# The source is apis/keda/v1alpha1/scaledobject_webhook.go of KEDA.

deny contains result if {
	is_number(minimum)
	is_number(maximum)
	minimum > maximum

	result := operators.refusal(
		"KEDA",
		sprintf("its minReplicaCount, %v, is above its maxReplicaCount, %v", [minimum, maximum]),
		["minReplicaCount"],
		"Lower the minimum, or raise the maximum. The default maximum is 100.",
	)
}

# The webhook makes this check only for the two kinds whose pods it can read.
deny contains result if {
	minimum in {0, null}
	object.get(operators.spec, ["scaleTargetRef", "kind"], "Deployment") in {"Deployment", "StatefulSet"}
	count(operators.spec.triggers) > 0
	every trigger in operators.spec.triggers {
		trigger.type in {"cpu", "memory"}
	}

	result := operators.refusal(
		"KEDA",
		"it may scale to zero, from where cpu and memory triggers alone never scale up again",
		["minReplicaCount"],
		"Set minReplicaCount to 1 or more, or add a trigger of another type.",
	)
}

minimum := object.get(operators.spec, "minReplicaCount", 0)

maximum := object.get(operators.spec, "maxReplicaCount", 100)
