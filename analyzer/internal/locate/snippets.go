package locate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/traffic/balancer"
)

// identifiers gives each entry a name of its own, made of its stack.
// The function spell joins the words as a language likes them.
func identifiers(entries []*Entry, spell func(words []string) string, reserved string) []string {
	taken := map[string]bool{}
	names := make([]string, len(entries))
	for i, e := range entries {
		words := wordsOf(e.Stack)
		if e.drawn != nil {
			// The resource's own name is taken by the program's variable.
			words = append(wordsOf(e.drawn.resource), "lb")
		}
		if len(words) == 0 || words[0][0] <= '9' || slices.Contains(strings.Fields(reserved), spell(words)) {
			words = slices.Insert(words, 0, "lb")
		}
		if taken[spell(words)] && e.Type == balancer.Network {
			words = append(words, "nlb")
		}
		names[i] = spell(words)
		for number := 2; taken[names[i]]; number++ {
			names[i] = spell(append(slices.Clip(words), strconv.Itoa(number)))
		}
		taken[names[i]] = true
	}
	return names
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') })
}

func hasDrawnStack(e *Entry) bool { return e.drawn != nil }

func snakeCase(words []string) string { return strings.Join(words, "_") }

func camelCase(words []string) string {
	var name strings.Builder
	name.WriteString(words[0])
	for _, word := range words[1:] {
		name.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return name.String()
}

// heading names an entry's members in a comment.
func heading(out *strings.Builder, comment string, e *Entry) {
	if out.Len() > 0 {
		out.WriteString("\n")
	}
	fmt.Fprintf(out, "%s The %s load balancer of\n", comment, e.Type)
	for _, member := range e.Members {
		fmt.Fprintf(out, "%s   %s\n", comment, member)
	}
	if e.drawn != nil {
		fmt.Fprintf(out, "%s `pulumi up` draws another name than the preview did, so take it from the resource %s.\n",
			comment, source.Printable(strconv.Quote(e.drawn.resource)))
	}
}

// writeTags puts a comment in the place of the cluster's tag if that is not known.
func writeTags(out *strings.Builder, e *Entry, comment, format string, quote func(string) string) {
	if e.Tags[e.clusterTag] == "" {
		fmt.Fprintf(out, "    %s Add the tag %s with the cluster's name, or another cluster may match too.\n", comment, e.clusterTag)
	}
	for _, key := range e.tagKeys() {
		fmt.Fprintf(out, "    "+format+"\n", quote(key), quote(e.Tags[key]))
	}
}

func writeTerraform(out *strings.Builder, entries []*Entry) {
	quote := func(text string) string { return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()) }
	var code strings.Builder
	for i, name := range identifiers(entries, snakeCase, "") {
		heading(&code, "#", entries[i])
		fmt.Fprintf(&code, "# Use its arn, arn_suffix, dns_name and zone_id. It is read while planning, so on a\n"+
			"# first run add depends_on for a resource that waits for the load balancer.\n"+
			"data \"aws_lb\" %q {\n  tags = {\n", name)
		writeTags(&code, entries[i], "#", "%s = %s", quote)
		code.WriteString("  }\n}\n")
	}
	out.Write(hclwrite.Format([]byte(code.String())))
}

// quoteJSON gives a string literal of TypeScript and of Python.
func quoteJSON(text string) string {
	quoted, _ := json.Marshal(text) // A string cannot fail.
	return string(quoted)
}

const (
	typeScriptWords = "arguments await aws break case catch class const continue debugger default " +
		"delete do else enum eval export exports extends false " +
		"finally for function if implements import in instanceof interface let new null package private " +
		"protected public pulumi require return " +
		"static super switch this throw true try typeof undefined var void while with yield"
	pythonWords = "False None True and as assert async await aws break class continue def del elif " +
		"else except finally for from global if import " +
		"in is lambda nonlocal not or pass pulumi raise return try while with yield"
)

func writeTypeScript(out *strings.Builder, entries []*Entry) {
	for i, name := range identifiers(entries, camelCase, typeScriptWords) {
		if i == 0 {
			out.WriteString("import * as aws from \"@pulumi/aws\";\n")
		}
		if i == 0 && slices.ContainsFunc(entries, hasDrawnStack) {
			out.WriteString("import * as pulumi from \"@pulumi/pulumi\";\n")
		}
		heading(out, "//", entries[i])
		fmt.Fprintf(out, "// Use its arn, arnSuffix, dnsName and zoneId. If this program makes the Ingress or Service,\n"+
			"// pass { dependsOn: [it] } as a second argument, or the lookup runs before it exists.\n"+
			"const %s = aws.lb.getLoadBalancerOutput({\n  tags: {\n", name)
		writeTags(out, entries[i], "//", "%s: %s,", entries[i].quoting(inTypeScript))
		out.WriteString("  },\n});\n")
	}
}

func writePython(out *strings.Builder, entries []*Entry) {
	for i, name := range identifiers(entries, snakeCase, pythonWords) {
		if i == 0 && slices.ContainsFunc(entries, hasDrawnStack) {
			out.WriteString("import pulumi\n")
		}
		if i == 0 {
			out.WriteString("import pulumi_aws as aws\n")
		}
		heading(out, "#", entries[i])
		fmt.Fprintf(out, "# Use its arn, arn_suffix, dns_name and zone_id. If this program makes the Ingress or Service,\n"+
			"# pass opts=pulumi.InvokeOutputOptions(depends_on=[it]), or the lookup runs before it exists.\n"+
			"%s = aws.lb.get_load_balancer_output(tags={\n", name)
		writeTags(out, entries[i], "#", "%s: %s,", entries[i].quoting(inPython))
		out.WriteString("})\n")
	}
}

func writeShell(out *strings.Builder, entries []*Entry) {
	for _, e := range entries {
		heading(out, "#", e)
		if e.Tags[e.clusterTag] == "" {
			fmt.Fprintf(out, "# Add a filter for the tag %s with the cluster's name, or another cluster may match too.\n", e.clusterTag)
		}
		out.WriteString(
			"aws resourcegroupstaggingapi get-resources \\\n  --resource-type-filters " +
				"elasticloadbalancing:loadbalancer \\\n  --tag-filters \\\n",
		)
		for _, key := range e.tagKeys() {
			fmt.Fprintf(out, "    %s \\\n", quoteShell("Key="+key+",Values="+quoteShorthand(e.Tags[key])))
		}
		out.WriteString("  --query 'ResourceTagMappingList[].ResourceARN' --output text\n")
	}
}

// quoteShorthand is for the AWS CLI's own syntax, in which commas, brackets and quotes have a meaning.
func quoteShorthand(text string) string {
	if !strings.ContainsAny(text, `,=[]{}"'\ `) {
		return text
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}

// quoteShell spells out a word with control characters, which a terminal would obey when it shows or pastes them.
func quoteShell(word string) string {
	if source.Printable(word) == word {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	var escaped strings.Builder
	for _, octet := range []byte(word) {
		if octet < ' ' || octet > '~' || octet == '\'' || octet == '\\' {
			fmt.Fprintf(&escaped, `\%03o`, octet)
		} else {
			escaped.WriteByte(octet)
		}
	}
	return "$'" + escaped.String() + "'"
}
