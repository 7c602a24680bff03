# METADATA
# title: An annotation or path that the AWS Load Balancer Controller rejects or silently ignores
# custom:
#   id: alb-annotation
#   subject: load-balancer-member
package rules.alb_annotation

import data.lib.alb_documents

# The input is one Ingress or Service that the controller takes.
#
# `annotations` holds the known ones by name, as the controller's parser reads them: each has a
# `value`, or a `problem` if the parser refuses it, or neither if it is a placeholder or overridden.
# `strays` are the keys that the controller does not know. Each of `backends` has the same two for
# a backend Service. A fact that is not known is absent.

deny contains verdict(annotation) if some annotation in input.annotations

deny contains backend_verdict(annotation) if {
	some backend in input.backends
	backend.first
	some annotation in backend.annotations
}

deny contains stray_verdict(input.object, stray) if some stray in input.strays

deny contains stray_verdict(backend.object, stray) if {
	some backend in input.backends
	backend.first
	some stray in backend.strays
}

deny contains result if {
	some target in targets
	some result in target_faults(target)
}

deny contains result if {
	some i, j
	path := input.spec.rules[i].http.paths[j]
	path.pathType in {"Prefix", "Exact"}
	regex.match(`[*?]`, path.path)

	result := {
		"msg": sprintf("%s has a wildcard in the %s path %q, %s", [input.object, path.pathType, path.path, stops]),
		"help": "Remove the wildcard, or set pathType: ImplementationSpecific.",
		"path": ["spec", "rules", i, "http", "paths", j, "path"],
	}
}

deny contains result if {
	some path in resource_backends

	result := {
		"msg": sprintf("%s has a resource backend, %s", [input.object, stops]),
		"help": "Route to a Service, or to an action with the port name use-annotation.",
		"path": path,
	}
}

resource_backends contains ["spec", "defaultBackend", "resource"] if is_object(input.spec.defaultBackend.resource)

resource_backends contains ["spec", "rules", i, "http", "paths", j, "backend", "resource"] if {
	some i, j
	is_object(input.spec.rules[i].http.paths[j].backend.resource)
}

stops := "so the controller will not build its load balancer"

rejected(annotation, why, help) := {
	"msg": sprintf("%s: %s %s, %s", [annotation.owner, annotation.name, why, stops]),
	"help": help,
	"path": annotation.path,
}

ignored(annotation, severity, why, help) := {
	"severity": severity,
	"msg": sprintf("%s: %s has no effect, as %s", [annotation.owner, annotation.name, why]),
	"help": help,
	"path": array.concat(annotation.path, ["@key"]),
}

# One annotation gets one verdict. A value that nothing reads is not judged.
verdict(annotation) := unread(input, annotation) if {
	annotation.text
	not is_read(annotation)
} else := misread(annotation) if {
	annotation.text
	is_read(annotation)
	not lacks_frontend(annotation)
}

lacks_frontend(annotation) if {
	startswith(annotation.name, "frontend-nlb-")
	not input.group.hasFrontend
}

is_read(annotation) if {
	not annotation.family in {"actions.", "conditions.", "transforms."}
	not auto_mode_ignores(annotation)
}

is_read(annotation) if {
	annotation.family == "actions."
	suffix(annotation) in input.routes.actions
}

is_read(annotation) if {
	annotation.family in {"conditions.", "transforms."}
	suffix(annotation) in input.routes.services
}

auto_mode_ignores(annotation) if {
	input.autoMode
	annotation.notInAutoMode
}

suffix(annotation) := trim_prefix(annotation.name, annotation.family)

unread(ingress, annotation) := ignored(annotation, "warning", "EKS Auto Mode does not read it", help) if {
	auto_mode_ignores(annotation)
	help := object.get({"group.name": "Set group.name in the IngressClassParams."}, annotation.name, "Remove it.")
} else := ignored(annotation, "note", "no backend names it", "Remove it: ssl-redirect does that already.") if {
	annotation.name == "actions.ssl-redirect"
	ingress.group.hasRedirect
} else := ignored(annotation, "warning", "no backend names it with the port use-annotation", help) if {
	annotation.family == "actions."
	ingress.routes.known
	not suffix(annotation) in ingress.routes.misspelt
	help := "Give a backend the action's name and the port name use-annotation, or remove the action."
} else := ignored(annotation, "warning", "no backend has that name", "End the key in the name of a backend.") if {
	annotation.family != "actions."
	ingress.routes.known
	count(ingress.routes.misspelt) == 0
}

misread(annotation) := bad_value(annotation) if {
	annotation.problem
} else := rejected(annotation, alb_documents.fault(annotation.family, annotation.value), "Correct the JSON.") if {
	annotation.family in alb_documents.families
	alb_documents.fault(annotation.family, annotation.value)
} else := misplaced(input, annotation)

bad_value(annotation) := ignored(annotation, "warning", "the controller takes it for false", "Write true.") if {
	annotation.name == "create-acm-cert"
} else := rejected(annotation, sprintf("%s %s", [annotation.text, annotation.problem]), help) if {
	help := sprintf("Did you mean %q?", [annotation.meant])
} else := rejected(annotation, sprintf("%s %s", [annotation.text, annotation.problem]), "Give the HTTPS port.") if {
	annotation.name == "ssl-redirect"
} else := rejected(annotation, annotation.problem, "Correct the JSON.") if {
	contains(annotation.problem, "JSON")
} else := rejected(annotation, sprintf("%s %s", [annotation.text, annotation.problem]), "Correct the value.")

# A valid value may still not fit the listeners or the group.
misplaced(ingress, annotation) := redirect_verdict(ingress, annotation) if {
	annotation.name == "ssl-redirect"
	ports := ingress.group.httpsPorts
	not annotation.value in ports
	not listeners_misspelt(ingress)
} else := ignored(annotation, "warning", "the Ingress has no HTTPS port", add_https) if {
	needs_https(annotation)
	count(ingress.listeners.httpsPorts) == 0
	not listeners_misspelt(ingress)
} else := ignored(annotation, "warning", "security-groups decides who may connect", help) if {
	annotation.name in {"inbound-cidrs", "security-group-prefix-lists"}
	ingress.group.hasSecurityGroups
	some source in annotation.value
	not source in {"0.0.0.0/0", "::/0"}
	help := "Put these sources into the security groups, or remove security-groups."
}

add_https := `Add {"HTTPS": 443} to listen-ports.`

listeners_misspelt(ingress) if {
	some name in {"listen-ports", "certificate-arn"}
	misspelt(ingress)[name]
}

# A misspelt key stands for an annotation with no value, so that what follows from its absence gets no finding.
misspelt(owner) := {name: {} |
	some stray in owner.strays
	stray.meant != ""
	name := trim_prefix(stray.meant, "alb.ingress.kubernetes.io/")
	not owner.annotations[name]
}

needs_https(annotation) if {
	annotation.name in {"certificate-arn", "jwt-validation"}
	annotation.value != []
}

needs_https(annotation) if {
	annotation.name == "auth-type"
	annotation.value != "none"
}

redirect_verdict(ingress, annotation) := rejected(annotation, why, add_https) if {
	ingress.annotations["listen-ports"]
	not ingress.group.explicit
	why := sprintf("names the port %d, which is no HTTPS listener", [annotation.value])
} else := {
	# The listener may come from a member or from params that are not in the input.
	"severity": "warning",
	"msg": sprintf("%s: ssl-redirect names the port %d, on which nothing in the input listens for HTTPS", [
		annotation.owner,
		annotation.value,
	]),
	"help": add_https,
	"path": annotation.path,
}

backend_verdict(annotation) := misread(annotation) if {
	annotation.onService
	annotation.text
} else := ignored(annotation, "note", "it is read only on an Ingress", "Remove it: the Ingress has it too.") if {
	not annotation.onService
	annotation.text == input.annotations[annotation.name].text
} else := ignored(annotation, "warning", "it is read only on an Ingress", help) if {
	not annotation.onService
	annotation.text
	help := "Move it to the Ingress that routes to this Service."
}

stray_verdict(owner, stray) := {
	"severity": severity,
	"msg": sprintf("%s has the annotation %q, which the controller does not know and ignores", [owner, stray.key]),
	"help": help,
	"path": array.concat(stray.path, ["@key"]),
} if {
	[severity, help] := advice(stray)
}

advice(stray) := ["warning", sprintf("Did you mean %q?", [stray.meant])] if {
	stray.meant != ""
} else := ["note", sprintf("Did you mean %q?", [stray.alike])] if {
	stray.alike != ""
} else := ["note", "That is fine if a newer version of the controller reads it."]

# A target group takes its settings from the Ingress, and then from the Service.
targets := [object.union(object.remove(backend, ["annotations"]), {"annotations": merged(backend)}) |
	some backend in input.backends
	backend.annotationsKnown
] if {
	input.annotationsKnown
	count(input.backends) > 0
} else := [{"annotations": intended}] if {
	input.annotationsKnown
}

intended := object.union(input.annotations, misspelt(input))

merged(backend) := object.union(object.remove(intended, object.keys(own)), own) if {
	stated := {name: annotation | some name, annotation in backend.annotations; annotation.onService}
	own := object.union(stated, misspelt(backend))
}

target_faults(target) := array.flatten([
	[result | result := slow_check(target.annotations)],
	[result | result := odd_codes(target.annotations)],
	[result | result := missing_provider(target.annotations)],
	[result | result := checked_port(target)],
	[result | some annotation in target.annotations; result := control_port(target, annotation)],
])

# value_or is undefined for an annotation that is set, but has no value to go by.
value_or(annotations, name, usual) := object.get(annotations, name, {"value": usual}).value

slow_check(annotations) := rejected(blamed, why, "Lower the timeout, or raise the interval.") if {
	timeout := value_or(annotations, "healthcheck-timeout-seconds", 5)
	interval := value_or(annotations, "healthcheck-interval-seconds", 15)
	timeout >= interval

	interval_set := object.get(annotations, "healthcheck-interval-seconds", {})
	blamed := object.get(annotations, "healthcheck-timeout-seconds", interval_set)
	why := sprintf("leaves the timeout (%d s) not below the interval (%d s)", [timeout, interval])
}

odd_codes(annotations) := rejected(codes, why, "Use codes of that range.") if {
	codes := annotations["success-codes"]
	protocol := value_or(annotations, "backend-protocol-version", "HTTP1")
	[least, most] := object.get({"GRPC": [0, 99]}, protocol, [200, 499])
	some code in codes.value
	not code in numbers.range(least, most)

	why := sprintf("%s must be from %d to %d for %s", [codes.text, least, most, protocol])
}

missing_provider(annotations) := rejected(auth, sprintf("%s has no %s", [auth.text, name]), "Add it.") if {
	auth := annotations["auth-type"]
	auth.value != "none"
	count(input.listeners.httpsPorts) > 0
	name := concat("-", ["auth-idp", auth.value])
	not annotations[name]
} else := rejected(annotations["jwt-validation"], "cannot go with auth-type", "Keep one of them.") if {
	annotations["auth-type"].value != "none"
	annotations["jwt-validation"].value
	count(input.listeners.httpsPorts) > 0
}

checked_port(target) := rejected(annotation, sprintf("%s %s", [annotation.text, why]), "Give a port number.") if {
	annotation := target.annotations["healthcheck-port"]
	is_string(annotation.value)
	annotation.value != "traffic-port"
	is_array(target.ports)
	why := port_fault(target, annotation.value)
}

port_fault(target, name) := sprintf("is no port of %s", [target.object]) if {
	every port in target.ports {
		not object.get(port, "name", "") in {name, "[unknown]", "[secret]"}
	}
} else := sprintf("has a named targetPort in %s, which the target type ip cannot use", [target.object]) if {
	target.settings.targetType == "ip"
	some port in target.ports
	port.name == name
	regex.match(`^[a-z0-9-]*[a-z][a-z0-9-]*$`, port.targetPort)
}

control_port(target, annotation) := rejected(annotation, "needs the target type ip", "Set target-type: ip.") if {
	annotation.family == "target-control-port."
	annotation.value
	startswith(suffix(annotation), concat("", [target.name, "."]))
	target.settings.targetType == "instance"
	target.settings.targetTypeFrom != "default"
}
