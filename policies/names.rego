# How messages name an object, as the rules in Go do.
package lib.names

# of gives "Ingress shop/web", or "Ingress web" where no namespace is stated.
of(resource) := sprintf("%s %s", [resource.kind, qualified(resource)])

qualified(resource) := concat("/", [part |
	some part in [
		object.get(resource, ["metadata", "namespace"], ""),
		object.get(resource, ["metadata", "name"], "(unnamed)"),
	]
	is_string(part)
	part != ""
])
