package security.host_path_test

import data.security.host_path

results(given) := found if found := host_path.warn with input as given

pod := {"volumes": [{"hostPath": {}}, {"hostPath": {}}]}

test_several_volumes_give_one_result if {
	count(results({"violations": {"hostPathVolumes": "why"}, "pod": pod})) == 1
	count(results({"violations": {}})) == 0
}
