# METADATA
# title: A container without seccomp, or with AppArmor, SELinux or the masks of /proc turned off
# custom:
#   id: unconfined-container
#   subject: container
package security.unconfined_container

import data.lib.pods

# The first of these that fails is reported.
checks := [
	{"id": "appArmorProfile", "field": "appArmorProfile", "msg": "is not confined by AppArmor"},
	{"id": "seLinuxOptions", "field": "seLinuxOptions", "msg": "chooses an SELinux user, role or type of its own"},
	{"id": "procMount", "field": "procMount", "msg": "sees all of /proc"},
]

failed := [check |
	some check in checks
	input.violations[check.id]
]

warn contains result if {
	pods.confinable
	check := failed[0]

	result := {
		"msg": check.msg,
		"help": sprintf("Remove %s, so that the default holds.", [check.field]),
		"path": ["securityContext", check.field],
	}
}

warn contains result if {
	pods.confinable
	count(failed) == 0
	turns_seccomp_off

	result := {
		"msg": "turns seccomp off, so it may make any system call",
		"help": "Change the type to RuntimeDefault.",
		"path": "securityContext.seccompProfile.type",
	}
}

warn contains result if {
	pods.confinable
	count(failed) == 0
	input.violations.seccompProfile_restricted
	not turns_seccomp_off

	result := {
		"msg": "has no seccomp profile, so it may make any system call",
		"help": "Set securityContext.seccompProfile: {type: RuntimeDefault} on the pod.",
		"path": "securityContext.seccompProfile",
		"missing": true,
	}
}

turns_seccomp_off if input.securityContext.seccompProfile.type == "Unconfined"
