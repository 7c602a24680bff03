package rules.kubeconfig_insecure_test

import data.rules.kubeconfig_insecure

blamed(cluster) := {result.path[3] | some result in results} if {
	results := kubeconfig_insecure.warn with input as {"clusters": [{"name": "prod", "cluster": cluster}]}
}

unverified(server) := {"server": server, "insecure-skip-tls-verify": true}

test_plain_http_is_one_finding_even_with_the_flag if {
	blamed(unverified("HTTP://api.example.com:8080")) == {"server"}
}

test_the_host_is_compared_whole if {
	every server in ["https://localhost.example.com", "https://127.0.0.1.example.com:6443", "https://[2001:db8::1]"] {
		blamed(unverified(server)) == {"insecure-skip-tls-verify"}
	}
}

test_loopback_is_safe if {
	every server in ["https://LOCALHOST:6443", "http://127.8.0.1/k8s", "https://[::1]:6443", "https://0.0.0.0:4711"] {
		blamed(unverified(server)) == set()
	}
}

test_loopback_has_several_spellings if {
	every server in ["https://[0:0:0:0:0:0:0:1]:6443", "https://[::ffff:127.0.0.1]", "http://localhost?timeout=5s"] {
		blamed(unverified(server)) == set()
	}
}

test_other_rules_keep_their_faults if {
	blamed(unverified("http://api.example.com:99999")) == set()
	blamed(unverified("api.example.com")) == set()
	blamed(unverified("https://https://api.example.com")) == set()
	blamed(object.union(unverified("https://api.example.com"), {"certificate-authority": "ca.crt"})) == set()
}

test_an_unknown_server_may_be_loopback if {
	blamed(unverified("[unknown]")) == set()
}
