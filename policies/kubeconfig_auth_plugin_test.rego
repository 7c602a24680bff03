package rules.kubeconfig_auth_plugin_test

import data.rules.kubeconfig_auth_plugin

blamed(user) := {concat(".", array.slice(result.path, 3, 5)) | some result in results} if {
	results := kubeconfig_auth_plugin.deny with input as {"users": [{"name": "ci", "user": user}]}
}

plugin(version, settings) := {"exec": object.union(
	{"apiVersion": concat("/", ["client.authentication.k8s.io", version]), "command": "login"},
	settings,
)}

oidc(config) := {"auth-provider": {"name": "oidc", "config": config}}

test_only_v1_needs_an_interactive_mode if {
	blamed(plugin("v1beta1", {})) == set()
	blamed(plugin("v1", {})) == {"exec"}
	blamed(plugin("v1", {"interactiveMode": "Never"})) == set()
	blamed(plugin("v1", {"interactiveMode": "never"})) == {"exec.interactiveMode"}
}

test_an_old_version_fails_even_beside_a_token if {
	blamed(object.union(plugin("v1alpha1", {}), {"token": "[secret]"})) == {"exec.apiVersion"}
}

test_an_empty_value_is_absent if {
	blamed(plugin("v1beta1", {"command": ""})) == {"exec"}
	blamed(plugin("v1beta1", {"apiVersion": null})) == {"exec"}
	blamed({"exec": null, "auth-provider": null}) == set()
}

test_each_variable_needs_a_name if {
	blamed(plugin("v1beta1", {"env": [{"name": "A", "value": ""}, {"value": "[secret]"}]})) == {"exec.env"}
	blamed(plugin("v1beta1", {"env": [{"name": "A"}, "[unknown]"]})) == set()
	blamed(plugin("v1beta1", {"env": null})) == set()
}

test_oidc_is_the_only_provider if {
	blamed({"auth-provider": {"name": "gcp"}}) == {"auth-provider.name"}
	blamed(oidc({"idp-issuer-url": "[secret]", "client-id": "[secret]"})) == set()
	blamed(oidc({"client-id": "[secret]"})) == {"auth-provider"}
	blamed(oidc("[unknown]")) == set()
}

test_exec_beside_a_provider_is_one_finding if {
	blamed(object.union(plugin("v1beta1", {}), {"auth-provider": {"name": "azure"}})) == {"auth-provider"}
}
