package lib.alb_documents_test

import data.lib.alb_documents

forward(groups) := {"Type": "forward", "ForwardConfig": {"TargetGroups": groups}}

web := {"ServiceName": "web", "ServicePort": 80}

test_valid_actions if {
	every action in [
		forward([web]),
		forward([object.union(web, {"Weight": 0}), {"TargetGroupARN": "arn", "Weight": 1}]),
		{"Type": "forward", "TargetGroupName": "blue"},
		{"Type": "redirect", "RedirectConfig": {"StatusCode": "HTTP_301"}},
	] {
		not alb_documents.fault("actions.", action)
	}
}

test_invalid_actions if {
	every word, action in {
		"weight": forward([web, web]),
		"servicePort": forward([{"ServiceName": "web"}]),
		"either serviceName": forward([object.union(web, {"TargetGroupARN": "arn"})]),
		"either forwardConfig": {"Type": "forward"},
		"redirectConfig.statusCode": {"Type": "redirect"},
		"fixedResponseConfig.statusCode": {"Type": "fixed-response", "FixedResponseConfig": {"StatusCode": ""}},
		"the type": {"Type": "Forward"},
	} {
		contains(alb_documents.fault("actions.", action), word)
	}
}

header(config) := [{"Field": "http-header", "HTTPHeaderConfig": config}]

test_conditions if {
	not alb_documents.fault("conditions.", header({"RegexValues": ["a"]}))
	not alb_documents.fault("conditions.", [{"Field": "cookie"}])
	alb_documents.fault("conditions.", header({"Values": []})) == "lacks httpHeaderConfig.values"
	contains(alb_documents.fault("conditions.", header({"Values": ["a"], "RegexValues": ["a"]})), "both")
	alb_documents.fault("conditions.", [{"Field": "source-ip"}]) == "lacks sourceIPConfig"
}

test_transforms if {
	not alb_documents.fault("transforms.", [{"Type": "url-rewrite", "URLRewriteConfig": {"Rewrites": [{}]}}])
	alb_documents.fault("transforms.", [{"Type": "url-rewrite"}]) == "lacks urlRewriteConfig.rewrites"
}

test_required_fields if {
	alb_documents.fault("auth-idp-cognito", {"UserPoolARN": "a", "UserPoolClientID": ""}) == "lacks userPoolClientID"
	check := {"JwksEndpoint": "a", "Issuer": "b"}
	not alb_documents.fault("jwt-validation", check)
	alb_documents.fault("jwt-validation", object.union(check, {"AdditionalClaims": [{}]})) == "lacks format"
}
