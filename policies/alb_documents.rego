# What the AWS Load Balancer Controller requires of its JSON annotations, once they are decoded.
# Each field has its Go name. One that was left out is absent, or else empty.
package lib.alb_documents

families := {"actions.", "conditions.", "transforms.", "auth-idp-cognito", "auth-idp-oidc", "jwt-validation"}

# fault is undefined for a valid document, and otherwise completes "the annotation ...".
fault("actions.", document) := action_fault(document)

fault("conditions.", document) := [condition_fault(condition) | some condition in document][0]

fault("transforms.", document) := [transform_fault(transform) | some transform in document][0]

fault("auth-idp-cognito", document) := lacks(document, ["userPoolARN", "userPoolClientID", "userPoolDomain"])

fault("auth-idp-oidc", document) := lacks(document, [
	"issuer", "authorizationEndpoint", "tokenEndpoint",
	"userInfoEndpoint", "secretName",
])

fault("jwt-validation", document) := array.concat(
	[why | why := lacks(document, ["jwksEndpoint", "issuer"])],
	[lacks(claim, ["format", "name", "values"]) | some claim in document.AdditionalClaims],
)[0]

# field takes a name as users write it.
field(document, name) := content if {
	some key, content in document
	lower(key) == lower(name)
	not content in {"", []}
}

lacks(document, names) := sprintf("lacks %s", [missing[0]]) if {
	missing := [name | some name in names; not field(document, name)]
}

action_fault(action) := "lacks redirectConfig.statusCode" if {
	action.Type == "redirect"
	object.get(action, ["RedirectConfig", "StatusCode"], "") == ""
} else := "lacks fixedResponseConfig.statusCode" if {
	action.Type == "fixed-response"
	object.get(action, ["FixedResponseConfig", "StatusCode"], "") == ""
} else := forward_fault(action) if {
	action.Type == "forward"
} else := "needs the type forward, redirect or fixed-response" if {
	not action.Type in {"forward", "redirect", "fixed-response"}
}

# one_choice holds if exactly one is given: the field, or a target group of AWS.
one_choice(document, name) if {
	has_field := name in object.keys(document)
	has_group := count(object.filter(document, {"TargetGroupARN", "TargetGroupName"})) > 0
	has_field != has_group
}

forward_fault(action) := "needs either forwardConfig or a target group's ARN or name" if {
	not one_choice(action, "ForwardConfig")
} else := "needs either serviceName or an ARN or name in each target group" if {
	some group in action.ForwardConfig.TargetGroups
	not one_choice(group, "ServiceName")
} else := "lacks a servicePort" if {
	some group in action.ForwardConfig.TargetGroups
	group.ServiceName
	not group.ServicePort
} else := "needs a weight for each of several target groups" if {
	count(action.ForwardConfig.TargetGroups) > 1
	some group in action.ForwardConfig.TargetGroups
	not group.Weight
}

# The controller drops a condition on any other field.
condition_configs := {
	"host-header": "hostHeaderConfig",
	"path-pattern": "pathPatternConfig",
	"http-header": "httpHeaderConfig",
	"http-request-method": "httpRequestMethodConfig",
	"query-string": "queryStringConfig",
	"source-ip": "sourceIPConfig",
}

condition_fault(condition) := lacks(condition, [name]) if {
	name := condition_configs[condition.Field]
	not field(condition, name)
} else := values_fault(name, field(condition, name)) if {
	name := condition_configs[condition.Field]
}

values_fault(name, config) := sprintf("has both values and regexValues in %s", [name]) if {
	field(config, "values")
	field(config, "regexValues")
} else := sprintf("lacks %s.values", [name]) if {
	not field(config, "values")
	not field(config, "regexValues")
} else := "has a query string without a value" if {
	some pair in config.Values
	pair.Value == ""
}

transform_configs := {"url-rewrite": "urlRewriteConfig", "host-header-rewrite": "hostHeaderRewriteConfig"}

transform_fault(transform) := "needs the type url-rewrite or host-header-rewrite" if {
	not transform_configs[transform.Type]
} else := sprintf("lacks %s.rewrites", [name]) if {
	name := transform_configs[transform.Type]
	not has_rewrites(transform, name)
}

has_rewrites(transform, name) if field(field(transform, name), "rewrites")
