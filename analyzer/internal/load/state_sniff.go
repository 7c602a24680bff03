package load

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// stateTool is the tool that a file's first bytes point to.
type stateTool uint8

const (
	noTool stateTool = iota
	pulumiTool
	pulumiEvents
	terraformTool
	terraformEvents
)

// rewrite is the help for a file that is cut short or damaged.
func (t stateTool) rewrite() string {
	if t == terraformTool {
		return "Write it again with `terraform state pull` or `terraform show -json`, with no other output mixed in."
	}
	return "Write it again with `pulumi stack export` or `pulumi preview --json`, with no other output mixed in."
}

// sniffTool must be sure, since the file is then read as nothing else, and is at fault if it does not parse.
func sniffTool(head string) stateTool {
	if !strings.HasPrefix(strings.TrimSpace(head), "{") {
		return noTool
	}
	keys := topKeys(head)
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(wanted, func(key string) bool { return keys[key] })
	}
	switch {
	case has("apiVersion"):
		return noTool
	case has("sequence") && has("timestamp") && has("preludeEvent", "diagnosticEvent", "resourcePreEvent",
		"stdoutEvent", "summaryEvent", "cancelEvent", "policyLoadEvent", "progressEvent"):
		return pulumiEvents
	case has("@module") && has("@message") && has("terraform", "tofu"):
		return terraformEvents
	case has("deployment", "checkpoint", "latest", "steps", "resourcePlans") &&
		(strings.Contains(head, `"urn:pulumi:`) || strings.Contains(head, `"magic"`)):
		return pulumiTool
	case has("terraform_version") && has("serial", "format_version"), has("lineage") && has("serial", "resources"),
		has("format_version") && has("planned_values", "resource_changes", "prior_state"), has("encrypted_data") && has("meta"):
		return terraformTool
	}
	return noTool
}

// topKeys lists the keys of a JSON object as far as the text goes. It stops at once for a manifest.
func topKeys(text string) map[string]bool {
	keys := map[string]bool{}
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for _, err := decoder.ReadToken(); err == nil && !keys["apiVersion"] && decoder.PeekKind() == '"'; err = decoder.SkipValue() {
		key, err := decoder.ReadToken()
		if err != nil {
			break
		}
		keys[key.String()] = true
	}
	return keys
}

// isBinaryPlan finds a zip archive with a member named tfplan, which Terraform writes first.
func isBinaryPlan(head string) bool {
	const nameOffset = 30
	return strings.HasPrefix(head, "PK\x03\x04") && strings.Contains(head[min(nameOffset, len(head)):], "tfplan")
}
