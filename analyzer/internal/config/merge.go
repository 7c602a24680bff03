package config

import (
	"cmp"
	"slices"
)

// Over returns a file's settings with those of the flags on top: a value replaces, and a list adds.
// given reports whether a flag was written, which tells --complete=false from no flag.
func (s *Settings) Over(file *Settings, given func(flag string) bool) *Settings {
	merged := *file
	merged.Namespace = cmp.Or(s.Namespace, file.Namespace)
	merged.KubernetesVersion = cmp.Or(s.KubernetesVersion, file.KubernetesVersion)
	merged.ClusterName = cmp.Or(s.ClusterName, file.ClusterName)
	merged.FailOn = cmp.Or(s.FailOn, file.FailOn)
	if s.Complete || given != nil && given("complete") {
		merged.Complete = s.Complete
		merged.completeByKey = false
	}
	if s.Combine || given != nil && given("combine") {
		merged.Combine = s.Combine
	}
	if len(s.PolicyNamespaces) > 0 {
		merged.PolicyNamespaces = s.PolicyNamespaces
	}
	merged.Enable, merged.Disable = s.Enable, s.Disable
	merged.CRDs = slices.Concat(file.CRDs, s.CRDs)
	merged.Schemas = slices.Concat(s.Schemas, file.Schemas)
	merged.Values = slices.Concat(file.Values, s.Values)
	merged.VarFiles = slices.Concat(file.VarFiles, s.VarFiles)
	merged.Policies = slices.Concat(file.Policies, s.Policies)
	merged.Data = slices.Concat(file.Data, s.Data)
	merged.Charts = slices.Concat(file.Charts, s.Charts)
	merged.External = slices.Concat(file.External, s.External)
	merged.ServiceTypes = slices.Concat(file.ServiceTypes, s.ServiceTypes)
	return &merged
}
