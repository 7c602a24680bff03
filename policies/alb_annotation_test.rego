package rules.alb_annotation_test

import data.rules.alb_annotation

setting(name, value) := {name: {
	"name": name, "family": name, "owner": "Ingress web", "path": [name],
	"text": json.marshal(value), "value": value, "onService": startswith(name, "healthcheck"),
}}

plain := {
	"object": "Ingress web", "annotations": {}, "annotationsKnown": true, "strays": [], "backends": [],
	"group": {"explicit": false, "httpsPorts": []}, "listeners": {"httpsPorts": []},
	"routes": {"services": ["web"], "actions": [], "misspelt": [], "known": true},
}

judged(member) := {[result.path[0], object.get(result, "severity", "error")] | some result in results} if {
	results := alb_annotation.deny with input as member
}

verdicts(facts) := judged(object.union(plain, facts))

test_a_value_that_the_parser_refuses_is_an_error if {
	refused := object.union(setting("scheme", "public"), {"scheme": {"problem": "must be internal"}})
	verdicts({"annotations": refused}) == {["scheme", "error"]}
	verdicts({"annotations": setting("scheme", "internal")}) == set()
}

test_the_timeout_must_be_below_the_interval if {
	interval := "healthcheck-interval-seconds"
	verdicts({"annotations": setting(interval, 5)}) == {[interval, "error"]}

	timeout := "healthcheck-timeout-seconds"
	verdicts({"annotations": setting(timeout, 15)}) == {[timeout, "error"]}
	verdicts({"annotations": setting(timeout, 14)}) == set()
}

test_the_backend_service_wins if {
	backend := {"annotationsKnown": true, "annotations": setting("healthcheck-interval-seconds", 30)}
	verdicts({"annotations": setting("healthcheck-timeout-seconds", 20), "backends": [backend]}) == set()
}

test_an_unknown_interval_is_not_taken_for_the_default if {
	unknown := {"healthcheck-interval-seconds": {"name": "healthcheck-interval-seconds"}}
	verdicts({"annotations": object.union(setting("healthcheck-timeout-seconds", 20), unknown)}) == set()
}

test_a_redirect_needs_a_listener if {
	redirect := setting("ssl-redirect", 443)
	stated := object.union(redirect, setting("listen-ports", {"80": "HTTP"}))
	verdicts({"annotations": stated}) == {["ssl-redirect", "error"]}
	verdicts({"annotations": stated, "group": {"explicit": true}}) == {["ssl-redirect", "warning"]}
	verdicts({"annotations": redirect}) == {["ssl-redirect", "warning"]}
	verdicts({"annotations": stated, "group": {"httpsPorts": [443]}}) == set()
}

test_an_action_is_judged_only_where_it_is_used if {
	action := object.union(setting("actions.deny", {"Type": "drop"}), {"actions.deny": {"family": "actions."}})
	verdicts({"annotations": action}) == {["actions.deny", "warning"]}
	verdicts({"annotations": action, "routes": {"actions": ["deny"]}}) == {["actions.deny", "error"]}
	verdicts({"annotations": action, "routes": {"misspelt": ["deny"]}}) == set()
	verdicts({"annotations": action, "routes": {"known": false}}) == set()
}

test_only_a_near_miss_makes_an_unknown_key_a_warning if {
	stray := {"key": "k", "meant": "", "alike": "", "path": ["k"]}
	verdicts({"strays": [stray]}) == {["k", "note"]}
	verdicts({"strays": [object.union(stray, {"meant": "scheme"})]}) == {["k", "warning"]}
}
