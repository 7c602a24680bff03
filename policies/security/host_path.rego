# METADATA
# title: A pod that mounts a path of its node
# custom:
#   id: host-path
#   subject: workload
package security.host_path

import data.lib.pods

warn contains result if {
	not pods.exempt
	input.violations.hostPathVolumes

	result := {
		"msg": sprintf("mounts a path of its node, as %s", [input.violations.hostPathVolumes]),
		"help": "Use an emptyDir, a ConfigMap or a PersistentVolumeClaim.",
		"path": ["pod", "volumes", from_host[0], "hostPath"],
	}
}

from_host := [i |
	some i, volume in input.pod.volumes
	volume.hostPath
]
