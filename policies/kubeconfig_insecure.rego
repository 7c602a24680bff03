# METADATA
# title: A kubeconfig that turns TLS or its verification off, for a server that is not loopback
# custom:
#   id: kubeconfig-insecure
#   subject: kubeconfig
package rules.kubeconfig_insecure

warn contains result if {
	some i, entry in input.clusters
	remote(entry.cluster.server, "http")

	result := {
		"msg": sprintf("cluster %q is reached over plain HTTP, on which clients send no credentials", [name(entry)]),
		"help": "Use the server's https:// address.",
		"path": ["clusters", i, "cluster", "server"],
	}
}

warn contains result if {
	some i, entry in input.clusters
	entry.cluster["insecure-skip-tls-verify"] == true
	remote(entry.cluster.server, "https")

	# Clients refuse the flag beside a CA, which is kubeconfig-credentials.
	every key in ["certificate-authority", "certificate-authority-data"] {
		object.get(entry.cluster, key, "") in {"", null}
	}

	result := {
		"msg": sprintf("cluster %q is not verified, so whoever answers at its address gets the credentials", [name(entry)]),
		"help": "Remove insecure-skip-tls-verify, and give the cluster's CA in certificate-authority-data.",
		"path": ["clusters", i, "cluster", "insecure-skip-tls-verify"],
	}
}

name(entry) := object.get(entry, "name", "")

address := `^(https?)://(\[[^\]]+\]|[^\s/:?#]+)(?::(\d+))?(?:[/?#]\S*)?$`

# An address that is no URL is kubeconfig-server.
remote(server, scheme) if {
	some parts in regex.find_all_string_submatch_n(address, lower(server), 1)
	parts[1] == scheme
	to_number(concat("", ["0", parts[3]])) <= 65535
	not loopback(parts[2])
}

# k3d writes 0.0.0.0, and Docker Desktop its own name.
loopback(host) if host in {"localhost", "0.0.0.0", "kubernetes.docker.internal"}

loopback(host) if regex.match(`^(127(\.\d{1,3}){3}|\[[0:]*:0*1\]|\[::ffff:127\.[\d.]+\])$`, host)
