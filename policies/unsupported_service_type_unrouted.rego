# METADATA
# title: A Service that is no backend, of a type that the configuration does not allow
# custom:
#   id: unsupported-service-type
#   subject: unrouted-service
package rules.unsupported_service_type_unrouted

import data.lib.names

deny contains result if {
	not service_type in input.allowedServiceTypes

	result := {
		"msg": sprintf("Service %s is a %s, a type that the configuration does not allow", [name, service_type]),
		"help": sprintf("Give the Service one of the allowed types: %s.", [concat(", ", input.allowedServiceTypes)]),
		"path": "spec.type",
	}
}

name := names.qualified(input.service)

service_type := "ClusterIP" if {
	object.get(input.service, ["spec", "type"], "") in {"", null}
} else := input.service.spec.type
