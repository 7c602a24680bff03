# What the rules of the packs ask of the subjects workload and container.
package lib.pods

unknown := "[unknown]"

# exempt holds where the Namespace's label says that access to the host is meant.
exempt if input.podSecurityLevel == "privileged"

privileged if input.violations.privileged

privileged if input.violations.windowsHostProcess

windows if input.pod.os.name == "windows"

windows if input.pod.nodeSelector["kubernetes.io/os"] == "windows"

# confinable holds for a container of which it makes sense to ask for Linux's restrictions.
confinable if {
	not exempt
	not privileged
	not windows
}

# stopped holds for a workload that is scaled to nothing, and that no autoscaler starts.
stopped if {
	input.replicas == 0
	not input.autoscaled
}

# serving holds for a workload whose pods are meant to keep running.
serving if {
	not input.kind in {"Pod", "Job", "CronJob", "ScaledJob"}
	not stopped
}

replicated if {
	is_number(input.replicas)
	input.replicas > 1
}
