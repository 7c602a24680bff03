package rules.ingress_split_rule_test

import data.rules.ingress_split_rule

blamed(rules) := {result.path[2] | some result in results} if {
	results := ingress_split_rule.warn with input as {"spec": {"rules": rules}}
}

host := {"host": "shop.example.com"}

paths := {"http": {"paths": []}}

test_the_paths_are_blamed_in_either_order if {
	blamed([host, paths]) == {1}
	blamed([paths, host]) == {0}
	blamed([host, paths, host, paths]) == {1, 3}
}

test_whole_rules_and_lone_halves_are_fine if {
	blamed([object.union(host, paths), paths]) == set()
	blamed([host]) == set()
	blamed([paths]) == set()
}
