package kinds

var underSpec = []string{"spec", "template"}

var podTemplates = map[GroupKind][]string{
	Pod:                           {},
	{"", "ReplicationController"}: underSpec,
	Deployment:                    underSpec,
	{"apps", "ReplicaSet"}:        underSpec,
	StatefulSet:                   underSpec,
	DaemonSet:                     underSpec,
	Job:                           underSpec,
	{"batch", "CronJob"}:          {"spec", "jobTemplate", "spec", "template"},
	Rollout:                       underSpec,

	{"apps.openshift.io", "DeploymentConfig"}: underSpec,
	{"", "DeploymentConfig"}:                  underSpec,
	{"keda.sh", "ScaledJob"}:                  {"spec", "jobTargetRef", "template"},
	{"apps.kruise.io", "CloneSet"}:            underSpec,
	{"apps.kruise.io", "StatefulSet"}:         underSpec,
	{"apps.kruise.io", "DaemonSet"}:           underSpec,
}

// PodTemplate returns where a workload kind keeps the metadata and spec of its pods.
func (k GroupKind) PodTemplate() (path []string, isWorkload bool) {
	path, isWorkload = podTemplates[k]
	return path, isWorkload
}
