# METADATA
# title: An image without a tag, or with the tag latest
# custom:
#   id: floating-tag
#   subject: container
package resilience.floating_tag

import data.lib.pods

warn contains result if {
	not pods.stopped
	image := input.container.image
	floats(image)

	result := {
		"msg": sprintf("runs %s, so each new pod may get a different version", [image]),
		"help": "Name a version, or pin the image by its digest.",
		"path": "container.image",
		"missing": true,
	}
}

# A colon before the last slash is that of a registry's port. Capitals and ko:// are for a build tool to replace.
floats(image) if {
	regex.match(`^([^@\s]*/)?[a-z0-9._-]+(:latest)?$`, image)
	not startswith(image, "ko://")
}
