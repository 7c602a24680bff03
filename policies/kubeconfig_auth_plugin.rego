# METADATA
# title: An exec or auth-provider setting of a kubeconfig that current clients reject
# custom:
#   id: kubeconfig-auth-plugin
#   subject: kubeconfig
package rules.kubeconfig_auth_plugin

v1 := "client.authentication.k8s.io/v1"

v1beta1 := "client.authentication.k8s.io/v1beta1"

successors := {
	"gcp": "Install gke-gcloud-auth-plugin, and run `gcloud container clusters get-credentials` again.",
	"azure": "Install kubelogin, and run `kubelogin convert-kubeconfig`.",
}

deny contains result if {
	some i, entry in input.users
	some problem in (exec_problems(entry.user) | provider_problems(entry.user))

	result := {
		"msg": sprintf("clients refuse user %q: %s", [object.get(entry, "name", ""), problem.reason]),
		"help": problem.help,
		"path": array.concat(["users", i, "user"], problem.at),
	}
}

exec_problems(user) := {problem |
	is_object(user.exec)
	some check in ["version", "command", "mode", "env"]
	problem := exec_problem(check, user.exec)
}

exec_problem("version", exec) := {
	"reason": "its exec plugin has no apiVersion",
	"help": sprintf("Add `apiVersion: %s`.", [v1beta1]),
	"at": ["exec"],
} if {
	absent(exec, "apiVersion")
} else := {
	"reason": sprintf("its exec plugin has the apiVersion %q, which they do not speak", [exec.apiVersion]),
	"help": sprintf("Use %s, and a plugin that is recent enough to answer in it.", [v1beta1]),
	"at": ["exec", "apiVersion"],
} if {
	not exec.apiVersion in {v1, v1beta1}
}

exec_problem("command", exec) := {
	"reason": "its exec plugin has no command",
	"help": "Name the program that prints the credentials in `command`.",
	"at": ["exec"],
} if {
	absent(exec, "command")
}

exec_problem("mode", exec) := {
	"reason": "its exec plugin has no interactiveMode, for which v1 has no default",
	"help": "Add `interactiveMode: IfAvailable`, or Never for a plugin that asks nothing.",
	"at": ["exec"],
} if {
	exec.apiVersion == v1
	absent(exec, "interactiveMode")
} else := {
	"reason": sprintf("its exec plugin has the interactiveMode %q", [exec.interactiveMode]),
	"help": "Use Never, IfAvailable or Always.",
	"at": ["exec", "interactiveMode"],
} if {
	not exec.interactiveMode in {"Never", "IfAvailable", "Always", "", null}
}

exec_problem("env", exec) := {
	"reason": "a variable of its exec plugin has no name",
	"help": "Give each entry of env a name and a value.",
	"at": ["exec", "env", unnamed[0]],
} if {
	unnamed := [i | some i, variable in exec.env; absent(variable, "name")]
}

provider_problems(user) := {problem |
	is_object(user["auth-provider"])
	problem := provider_problem(user, user["auth-provider"])
}

provider_problem(user, provider) := {
	"reason": "it has both exec and auth-provider",
	"help": "Remove auth-provider.",
	"at": ["auth-provider"],
} if {
	is_object(user.exec)
} else := {
	"reason": sprintf("they have no auth provider %q", [name]),
	"help": object.get(successors, name, "The only one left is oidc: use an exec plugin instead."),
	"at": ["auth-provider", "name"],
} if {
	name := object.get(provider, "name", "")
	name != "oidc"
} else := {
	"reason": sprintf("its oidc provider has no %s", [concat(" and no ", missing)]),
	"help": "Add it under auth-provider.config.",
	"at": ["auth-provider"],
} if {
	object.get(provider, "config", null) != "[unknown]"
	missing := [key | some key in ["idp-issuer-url", "client-id"]; absent(provider, ["config", key])]
	missing != []
}

absent(settings, key) if object.get(settings, key, "") in {"", null}
