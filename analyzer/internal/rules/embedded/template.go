package embedded

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

// templateName is what the parser calls the text in its errors.
const templateName = "text"

var (
	templateErrorLine = lazy.Regexp(`(?s)^template: ` + templateName + `:(\d+): (.*?)( started at ` + templateName + `:(\d+))?$`)
	// shellVariable is filled in by Flux, Kustomize or envsubst before the template is read.
	shellVariable = lazy.Regexp(`\$\{[^}\n]*\}|\$\([\w.]+\)|\0[A-Z0-9_]*\b`)
)

// templateError parses a Go template as it stands, and then with the variables of other tools filled in.
func templateError(text string, parseText func(string) error) *syntaxError {
	if !strings.Contains(text, "{{") {
		return nil
	}
	err := parseText(text)
	if err == nil {
		return nil
	}
	// A variable may stand for a value or for a part of a field's name.
	for _, filling := range []string{"1", "x"} {
		filled := strings.ReplaceAll(shellVariable().ReplaceAllString(text, filling), "$$", "$")
		if filled != text && parseText(filled) == nil {
			return nil
		}
	}
	failure := &syntaxError{reason: err.Error(), mayQuote: true}
	if match := templateErrorLine().FindStringSubmatch(err.Error()); match != nil {
		line, _ := strconv.Atoi(cmp.Or(match[4], match[1]))
		failure.line = min(line, strings.Count(strings.TrimRight(text, "\n"), "\n")+1)
		failure.reason = match[2]
	}
	return failure
}

// checkExternalSecret judges the templates of an ExternalSecret, a ClusterExternalSecret or a PushSecret.
func checkExternalSecret(pass *rule.Pass, o *object.Object) {
	spec := cmp.Or(o.Get("spec", "externalSecretSpec"), o.Get("spec", "pushSecretSpec"), o.Get("spec"))
	template := cmp.Or(spec.Get("target", "template"), spec.Get("template"))
	for key, node := range template.Get("data").Fields() {
		if c := (carrier{o, node, node.Text()}); checkSecretTemplate(pass, c) && isJudgedKey(key) {
			checkFile(pass, c)
		}
	}
	for _, field := range []string{"labels", "annotations"} {
		for _, node := range template.Get("metadata", field).Fields() {
			checkSecretTemplate(pass, carrier{o, node, node.Text()})
		}
	}
	for from := range template.Get("templateFrom").Items() {
		checkSecretTemplate(pass, carrier{o, from.Get("literal"), from.Get("literal").Text()})
	}
}

// checkSecretTemplate reports whether the template is in order.
func checkSecretTemplate(pass *rule.Pass, c carrier) bool {
	err := templateError(c.text, parseSecretTemplate)
	if err != nil {
		help := "Correct the template. Write what is meant for the Secret's reader as {{ `{{ ... }}` }}."
		pass.Report(c.fault(err, "is no template that External Secrets can run", help))
	}
	return err == nil
}

// parseSecretTemplate allows any function, since each release of the operator adds some.
func parseSecretTemplate(text string) error {
	tree := parse.New(templateName)
	tree.Mode = parse.SkipFuncCheck
	defined := map[string]*parse.Tree{}
	if _, err := tree.Parse(text, "", "", defined); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(defined)) {
		if call := undefinedCall(defined[name].Root, defined); call != nil {
			return fmt.Errorf("template: %s:%d: template %q not defined", templateName, call.Line, call.Name)
		}
	}
	return nil
}

func undefinedCall(list *parse.ListNode, defined map[string]*parse.Tree) *parse.TemplateNode {
	if list == nil {
		return nil
	}
	for _, node := range list.Nodes {
		branch := &parse.BranchNode{}
		switch node := node.(type) {
		case *parse.TemplateNode:
			if defined[node.Name] == nil {
				return node
			}
		case *parse.IfNode:
			branch = &node.BranchNode
		case *parse.RangeNode:
			branch = &node.BranchNode
		case *parse.WithNode:
			branch = &node.BranchNode
		}
		if call := cmp.Or(undefinedCall(branch.List, defined), undefinedCall(branch.ElseList, defined)); call != nil {
			return call
		}
	}
	return nil
}
